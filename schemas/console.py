"""The `[console]` table of `mediawatch.toml`."""

from pydantic import Field

from schemas.values import Frozen


class ConsoleSettings(Frozen):
    host: str = "127.0.0.1"
    """The address that it listens on."""
    port: int | None = Field(None, ge=1, le=65_535)
    """Unset, a free one that the home keeps."""
    url: str | None = None
    """The address at which others reach it, for links in alerts and to viewers."""
