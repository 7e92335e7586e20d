"""Wait for Postgres and Kafka to come back."""

import logging
from collections.abc import Callable
from typing import TypeVar

import psycopg
from kafka.errors import KafkaError
from psycopg.errors import IdleInTransactionSessionTimeout, TransactionTimeout
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_delay,
    stop_never,
    wait_exponential,
    wait_random,
)

Answer = TypeVar("Answer")

OUTAGES = (psycopg.OperationalError, IdleInTransactionSessionTimeout, TransactionTimeout, KafkaError)

log = logging.getLogger(__name__)


def patiently(action: Callable[[], Answer], seconds: float | None = 45) -> Answer:
    """Repeat an action that is safe to repeat until it works, or until `seconds` have passed."""
    retrying = Retrying(
        retry=retry_if_exception_type(OUTAGES),
        wait=wait_exponential(multiplier=0.2, max=5) + wait_random(0, 0.2),
        stop=stop_never if seconds is None else stop_after_delay(seconds),
        before_sleep=_warn,
        reraise=True,
    )
    return retrying(action)


def _warn(state: RetryCallState) -> None:
    log.warning("waiting for a service: %s", state.outcome and state.outcome.exception())
