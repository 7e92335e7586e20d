"""The ways to tell someone of alerts."""

import logging
from bisect import bisect
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import Protocol

import httpx
from standardwebhooks import Webhook

from schemas.alerts import Alert, Receiver
from schemas.errors import UsageError

TIMEOUT_SECONDS = 15
LISTED = 20
SPARE_CHARACTERS = 100
"""For a message's title and its last line."""


class Courier(Protocol):
    most: int
    """How many alerts go in one message."""
    pause_s: float
    """The least time between two messages."""

    def deliver(self, alerts: Sequence[Alert]) -> str | None:
        """Blocks. Returns why it failed, if it did, in words that hold no address or secret."""
        ...


def courier_for(name: str, receiver: Receiver) -> Courier:
    if receiver.webhook and receiver.secret:
        return WebhookCourier(receiver.webhook.get_secret_value(), receiver.secret.get_secret_value().strip())
    assert receiver.apprise
    try:
        return AppriseCourier(receiver.apprise.get_secret_value(), receiver.digest_seconds)
    except UsageError as error:
        raise UsageError(f"wrong setting alerts.receivers.{name}.{error}") from None


class WebhookCourier:
    most = 1
    pause_s = 0.0

    def __init__(self, url: str, secret: str) -> None:
        self._url, self._signer = url, Webhook(secret)
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS)

    def deliver(self, alerts: Sequence[Alert]) -> str | None:
        [alert] = alerts
        body, now = alert.model_dump_json(exclude_none=True), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": str(alert.id),
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(str(alert.id), now, body),
        }
        try:
            # Streamed, so that the answer's body is never read, however long it is.
            with self._client.stream("POST", self._url, content=body, headers=headers) as answer:
                return None if answer.is_success else f"it answered {answer.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            return f"it could not be reached: {type(error).__name__}"


class AppriseCourier:
    most = 10_000

    def __init__(self, url: str, digest_seconds: float) -> None:
        from apprise import Apprise

        logging.getLogger("apprise").setLevel(logging.CRITICAL)  # Its warnings may quote the URL.
        self.pause_s = digest_seconds
        self._apprise = Apprise()
        if not self._apprise.add(url):
            raise UsageError("apprise: not a URL that Apprise knows")

    def deliver(self, alerts: Sequence[Alert]) -> str | None:
        title = "mediawatch: " + ("1 alert" if len(alerts) == 1 else f"{len(alerts):,} alerts")
        # A chat refuses a message over its length, and the next digest would be no shorter.
        room = min(service.body_maxlen for service in self._apprise) - SPARE_CHARACTERS
        lines = [f"{alert.summary}\n{alert.link}\n\n" for alert in alerts[:LISTED]]
        listed = max(1, bisect(list(accumulate(map(len, lines))), room))
        more = f"And {len(alerts) - listed:,} more, in audit.alerts." if alerts[listed:] else ""
        sent = self._apprise.notify(("".join(lines[:listed]) + more).strip(), title, body_format="text")
        return None if sent else "Apprise could not send it; try the URL with `apprise -vv`"
