"""The promoted models. Postgres holds them, and each home keeps a copy for its agents and for `analyze`."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from psycopg import Connection

from schemas.errors import ServiceError
from schemas.models import ModelSettings
from schemas.settings import Settings
from stream.store.durable import overwrite
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

Files = Mapping[str, str]
"""The SHA-256 of each file, by its name."""


def live_models(transaction: Connection, settings: Settings) -> ModelSettings:
    """Bring this home's copy up to date. While nothing has changed, that costs one small query."""
    files = _merged(_live_files(transaction))
    if files != _noted(settings) or _missing(settings, files):
        # In turn with promotions, so that a slow process cannot note an older state over a newer one.
        transaction.execute(SQL["take_turn"])
        files = _merged(_live_files(transaction))
        _fetch(transaction, settings, files)
        overwrite(_root(settings) / "live.json", json.dumps(files).encode())
    return _models(settings, files)


def copied_models(settings: Settings) -> ModelSettings:
    """The live models as this home last saw them, with no database."""
    files = _noted(settings)
    if missing := _missing(settings, files):
        raise ServiceError(f"{missing[0]}: is missing; run `mediawatch models` to fetch it again")
    return _models(settings, files)


def models_with(connection: Connection, settings: Settings, task: str, own: Files) -> ModelSettings:
    """The models as they would be if a task had these files."""
    files = _merged({**_live_files(connection), task: own})
    _fetch(connection, settings, files)
    return _models(settings, files)


def _live_files(connection: Connection) -> dict[str, Files]:
    return dict(connection.execute(SQL["live_files"]).fetchall())


def _merged(by_task: Mapping[str, Files]) -> Files:
    return {name: digest for files in by_task.values() for name, digest in files.items()}


def _noted(settings: Settings) -> Files:
    note = _root(settings) / "live.json"
    return json.loads(note.read_bytes()) if note.exists() else {}


def _fetch(connection: Connection, settings: Settings, files: Files) -> None:
    for path in _missing(settings, files):
        if not (row := connection.execute(SQL["content"], [files[path.name]], binary=True).fetchone()):
            raise ServiceError(f"the database has lost the model file {path.name}; roll its task back")
        overwrite(path, row[0])


def _missing(settings: Settings, files: Files) -> list[Path]:
    folder = _folder(settings, files)
    return [path for name in files if not (path := folder / Path(name).name).exists()]


def _models(settings: Settings, files: Files) -> ModelSettings:
    return settings.models.model_copy(update={"trained": _folder(settings, files)})


def _folder(settings: Settings, files: Files) -> Path:
    """Named for what it holds, so nothing ever changes under a batch that is running."""
    return _root(settings) / hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:16]


def _root(settings: Settings) -> Path:
    return settings.models.trained or settings.home / "models"
