"""The web console."""

from collections.abc import Callable

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {}


def address(settings: Settings) -> str:
    """Where others reach the console, with no slash at its end."""
    return settings.console.url or ""


def announce(system: object) -> None:
    """Print the console's address, and the one-time link while there is no account."""
