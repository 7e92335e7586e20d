"""Turn a failure into one line on standard error and an exit status."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from schemas.errors import ServiceError, UnreadableError, UsageError

SOME_REJECTED, WRONG_CALL, SERVICE_FAILED = 1, 2, 3


@contextmanager
def reporting_failures() -> Iterator[None]:
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    # These retry by themselves and log each try. What they cannot mend reaches us as an exception.
    for library in ("kafka", "aiokafka", "psycopg.pool", "mode.timers"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:
        status, message = _diagnose(error)
        print(f"mediawatch: {message}", file=sys.stderr)
        sys.exit(status)


def _diagnose(error: Exception) -> tuple[int, str]:
    if isinstance(error, UsageError | UnreadableError):
        return WRONG_CALL, str(error)
    if isinstance(error, ServiceError | OSError):
        return SERVICE_FAILED, str(error)

    import psycopg
    from kafka.errors import KafkaError

    if isinstance(error, psycopg.Error):
        return SERVICE_FAILED, f"Postgres failed: {error}"
    if isinstance(error, KafkaError):
        return SERVICE_FAILED, f"Kafka failed: {error}. Check its address, TLS and SASL settings."
    logging.getLogger(__name__).error("an unexpected error", exc_info=error)
    return SERVICE_FAILED, f"stopped by {type(error).__name__}; nothing that was accepted is lost"
