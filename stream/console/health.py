"""Probes."""

from fastapi import APIRouter

from stream.console.access import Anyone, TheSystem
from stream.kafka.topics import lag

router = APIRouter()


@router.get("/health/live")
async def live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
def ready(_: Anyone, system: TheSystem) -> dict[str, bool]:
    """Checking the token has asked Postgres already."""
    lag(system.broker, system.settings)
    return {"ready": True}
