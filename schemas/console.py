"""The `[console]` table of `mediawatch.toml`, and the roles of those who use it."""

from typing import Literal

from pydantic import Field

from schemas.values import Frozen

AccountRole = Literal["admin", "reviewer", "auditor"]
Role = Literal["admin", "reviewer", "auditor", "sender"]
"""Only a token can be a `sender`, which may hand in items and read nothing."""


class ConsoleSettings(Frozen):
    host: str = "127.0.0.1"
    """The address that it listens on."""
    port: int | None = Field(None, ge=1, le=65_535)
    """Unset, a free one that the home keeps."""
    url: str | None = Field(None, pattern=r"^https?://[^/?#\s]+/?$")
    """The address at which others reach it, with no path. With `https`, its cookie travels only over TLS."""
    proxies: tuple[str, ...] = ("127.0.0.1",)
    """The addresses or networks of reverse proxies, whose `X-Forwarded-For` header is believed."""
    login_hours: float = Field(12, gt=0, le=24 * 90)
    """How long a login lasts."""
    sample_share: float = Field(0.1, ge=0, le=1)
    """The share of the review queue that is drawn at random from what was not flagged."""
