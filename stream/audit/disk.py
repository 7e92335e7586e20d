"""How long the disks will last. Intake stops short of a full one, on which Postgres and Kafka would fail."""

import shutil
import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from psycopg import Connection

from schemas.errors import ServiceError
from schemas.settings import Settings
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

GB = 10**9
_FARTHEST_DAYS = 3_650


@dataclass(frozen=True)
class Forecast:
    folder: Path
    free_bytes: int
    total_bytes: int
    bytes_per_day: float | None
    """None until the disk has been watched for half an hour."""
    full_at: datetime | None
    """When intake will stop, if within ten years."""
    stopped: bool

    def __str__(self) -> str:
        room = f"Disk of {self.folder}: {self.free_bytes / GB:,.1f} of {self.total_bytes / GB:,.0f} GB free"
        if self.stopped:
            return f"{room}. Intake has stopped."
        if self.bytes_per_day is None:
            return f"{room}. A forecast of when it is full needs half an hour of use."
        if not self.full_at:
            return f"{room}, and not filling."
        return (
            f"{room}. At {self.bytes_per_day / GB:,.1f} GB a day it is full on {self.full_at:%F %H:%M} UTC."
        )


def lack_of_room(settings: Settings, needed_bytes: int = 0) -> str | None:
    """Why intake must wait, if it must."""
    for folder in _folders(settings):
        free, reserve = shutil.disk_usage(folder).free, settings.audit.reserve_gb
        if free - needed_bytes < reserve * GB:
            return (
                f"the disk of {folder} has {free / GB:,.1f} GB free, and {reserve:g} GB must stay free "
                "(audit.reserve_gb); make room, or set a feed's retention"
            )
    return None


def require_room(settings: Settings, needed_bytes: int = 0) -> None:
    if why := lack_of_room(settings, needed_bytes):
        raise ServiceError(f"intake has stopped: {why}")


def forecast(transaction: Connection, settings: Settings) -> list[Forecast]:
    sample_disks(transaction, settings)
    forecasts = []
    for folder in _folders(settings):
        usage = shutil.disk_usage(folder)
        total, free = usage.total, usage.free
        [(rate,)] = transaction.execute(SQL["bytes_per_day"], {"disk": _name(folder), "free": free})
        room = max(0.0, free - settings.audit.reserve_gb * GB)
        filling = rate is not None and room < rate * _FARTHEST_DAYS
        full_at = datetime.now(UTC) + timedelta(days=room / rate) if filling else None
        forecasts.append(Forecast(folder, free, total, rate, full_at, stopped=not room))
    return forecasts


def sample_disks(transaction: Connection, settings: Settings) -> None:
    for folder in _folders(settings):
        transaction.execute(SQL["sample"], {"disk": _name(folder), "free": shutil.disk_usage(folder).free})


def _folders(settings: Settings) -> list[Path]:
    """One for each disk that this machine fills."""
    used = [settings.home / "media", settings.home, settings.media]
    return list({folder.stat().st_dev: folder for folder in used if folder and folder.exists()}.values())


def _name(folder: Path) -> str:
    return f"{socket.gethostname()}:{folder}"
