"""Settings, from `mediawatch.toml` and `MEDIAWATCH_*` variables. Variables win."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, FilePath, PositiveInt, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from schemas.alerts import AlertSettings
from schemas.audit import AuditSettings
from schemas.bucket import BucketSettings
from schemas.console import ConsoleSettings
from schemas.errors import UsageError
from schemas.feeds import FeedSettings
from schemas.models import ModelSettings
from schemas.panel import PanelSettings
from schemas.values import FeedName, Folder, explain

_UNLISTED_FEED = FeedSettings()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MEDIAWATCH_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        use_attribute_docstrings=True,
    )

    home: Folder = Field(default_factory=lambda: user_data_path("mediawatch"))
    """Holds the embedded services' data, the media store and trained models."""
    media: Folder | None = None
    """The media store, which every sender and agent must share. Unset, `media` in the home."""
    bucket: BucketSettings | None = None
    """An S3 bucket to use as the media store, in place of a folder."""
    database_url: SecretStr | None = None
    """An outside PostgreSQL with pgvector, as a libpq URL. Unset, the embedded one."""
    kafka: str | None = None
    """Outside brokers, as `host:port,host:port`. Unset, the embedded one."""
    kafka_username: str | None = None
    """Turns on SASL."""
    kafka_password: SecretStr = SecretStr("")
    """The SASL password."""
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """The SASL mechanism."""
    kafka_tls: bool | None = None
    """Unset, TLS is on when a user name or a CA file is given."""
    kafka_ca_file: FilePath | None = None
    """The authority that signed the brokers' certificates. Unset, the system's."""
    topic_prefix: str = Field("mediawatch", pattern=r"^[A-Za-z0-9._-]{1,100}$")
    """Starts the name of every topic and consumer group."""
    partitions: PositiveInt = 4
    """Partitions of each new topic: the most agents of one kind that can share it."""
    retention_days: PositiveInt = 7
    """How long each new topic keeps a message."""
    models: ModelSettings = ModelSettings()
    feeds: dict[FeedName, FeedSettings] = {}
    alerts: AlertSettings = AlertSettings()
    audit: AuditSettings = AuditSettings()
    console: ConsoleSettings = ConsoleSettings()
    panel: PanelSettings = PanelSettings()

    def feed(self, name: str) -> FeedSettings:
        return self.feeds.get(name, _UNLISTED_FEED)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (InitSettingsSource(settings_cls, _merged(init_settings(), env_settings())),)


def _merged(written: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    """A variable cannot spell `Channel-1`, so `CHANNEL_1` stands for it, and not for another feed."""
    spelt = {re.sub(r"\W", "_", name.lower()): name for name in written}
    merged = dict(written)
    for variable, value in variables.items():
        name = variable if variable in written else spelt.get(re.sub(r"\W", "_", variable), variable)
        old = written.get(name)
        merged[name] = _merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def load_settings() -> Settings:
    """Read the file that `MEDIAWATCH_SETTINGS` names, or else `mediawatch.toml` in the working folder."""
    named = os.environ.get("MEDIAWATCH_SETTINGS")
    path = Path(named or "mediawatch.toml")
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if named or path.exists() else {}
    except UnicodeDecodeError:
        raise UsageError(f"{path}: is not UTF-8; save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{path}: {error}") from None
    try:
        settings = Settings(**written)
    except (ValidationError, SettingsError) as error:
        fault = explain(error) if isinstance(error, ValidationError) else error
        raise UsageError(f"wrong setting in {path} or a MEDIAWATCH_ variable: {fault}") from None
    models = settings.models.model_copy(
        update={"trained": settings.models.trained or settings.home / "models"}
    )
    return settings.model_copy(update={"models": models})
