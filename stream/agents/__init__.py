"""The Faust agents. `loop` takes and acknowledges batches, `batch` handles one, and `process` runs both."""

from pathlib import Path

from schemas.settings import Settings
from schemas.values import Kind


def run_agent(settings: Settings, kind: Kind, pulse: Path | None = None, *, alone: bool = True) -> None:
    """Run until SIGTERM. `alone`, it sweeps the outbox, which under `up` the alert sender does.

    Faust is imported here, so that a supervisor need not load it.
    """
    from stream.agents.process import serve

    serve(settings, kind, pulse, alone)
