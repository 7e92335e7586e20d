"""Alerts, and the settings that raise and deliver them."""

import re
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field, SecretStr, field_validator, model_validator

from schemas.feeds import WebAddress
from schemas.values import FeedName, Frozen, SearchTask

TOPIC = "topic"
"""The receiver that stands for the alerts topic."""

_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}={0,2})?")

Flag = Literal["advert", "sexism", "smoking", "tobacco_term"]
Trouble = Literal["feed_silent", "lag_growing", "kafka_down", "messages_lost", "disk_filling", "log_unsealed"]


class Alert(Frozen):
    """A value on the alerts topic, and the body of a webhook. It holds none of the item's content."""

    version: Literal[1] = 1
    id: UUID
    """The same however often it is delivered."""
    type: Flag | SearchTask | Trouble
    summary: str
    raised_at: AwareDatetime
    link: str
    """The evidence, in the console."""
    feed: str | None = None
    item: UUID | None = None
    score: float | None = None
    at: AwareDatetime | None = None
    """When it aired or was published."""
    incident: int | None = None
    smoking_s: float | None = None
    """The incident's seconds so far."""


class Rule(Frozen):
    feeds: tuple[FeedName, ...] | None = None
    """Unset, all."""
    tasks: tuple[Literal[Flag, "search"] | SearchTask, ...] = ("sexism", "smoking", "tobacco_term", "search")
    """Whose flags raise an alert. `search:NAME` is a saved detector, and `search` is all of them."""
    min_score: float = Field(0, ge=0, le=1)
    """Flags with a lower score raise none."""
    min_seconds: float = Field(0, ge=0)
    """An incident raises its alert once it has this many seconds of smoking."""
    troubles: bool = True
    """Whether its receivers also hear of its feeds falling silent, and of troubles of the whole system."""
    to: tuple[str, ...] | None = None
    """Names of receivers. Unset, all. The alerts topic always gets the alert."""

    def covers(self, feed: str | None) -> bool:
        return feed is None or self.feeds is None or feed in self.feeds


class Receiver(Frozen):
    webhook: WebAddress | None = None
    """A URL that takes each alert as a signed POST."""
    secret: SecretStr | None = None
    """Signs the webhooks: `whsec_` and 24 to 64 random bytes in base64."""
    apprise: SecretStr | None = None
    """An Apprise URL, for mail or chat."""
    digest_seconds: float = Field(60, ge=0)
    """Mail and chat get at most one message in this time, which lists all alerts since the last."""

    @field_validator("secret")
    @classmethod
    def _is_base64(cls, secret: SecretStr | None) -> SecretStr | None:
        """The signer would drop any other character, and sign with what is left."""
        if secret is not None and not _SECRET.fullmatch(secret.get_secret_value().strip()):
            raise ValueError("must be 24 bytes or more in base64; make one with `openssl rand -base64 32`")
        return secret

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.webhook) == bool(self.apprise) or bool(self.webhook) != bool(self.secret):
            raise ValueError("give either webhook and secret, or apprise")
        return self


class AlertSettings(Frozen):
    rules: dict[str, Rule] = {"default": Rule()}
    """Each `[alerts.rules.NAME]`. Unset, one rule with the defaults."""
    receivers: dict[Annotated[str, Field(min_length=1)], Receiver] = {}
    """Each `[alerts.receivers.NAME]`."""
    lag_seconds: float = Field(120, gt=0)
    """Lag that does not shrink, or a Kafka that does not answer, raises an alert after this long."""

    def receivers_of(self, rule: Rule) -> set[str]:
        return {TOPIC, *(self.receivers if rule.to is None else rule.to)}

    @model_validator(mode="after")
    def _names_known_receivers(self) -> Self:
        if TOPIC in self.receivers:
            raise ValueError(f"the name {TOPIC} stands for the alerts topic; give the receiver another")
        for name, rule in self.rules.items():
            if unknown := self.receivers_of(rule) - {TOPIC, *self.receivers}:
                raise ValueError(f"rule {name} names {min(unknown)}, which is no receiver")
        return self
