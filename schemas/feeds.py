"""The settings of one feed: a `[feeds.NAME]` table of `mediawatch.toml`."""

from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    Field,
    IPvAnyNetwork,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)

from schemas.audit import Retention
from schemas.models import Thresholds
from schemas.values import Folder, Frozen, Label

OcrChoice = Literal["adverts", "all", "none"]
SourceName = Literal["folder", "video", "rss", "mastodon"]


def _checked_address(secret: SecretStr, *, is_web: bool) -> SecretStr:
    """No message here may quote the address."""
    address = secret.get_secret_value().strip()
    try:
        parts = urlsplit(address)
        _ = parts.port
    except ValueError:
        raise ValueError("not a valid address; in a password, write / ? # as %2F %3F %23") from None
    if not address.isprintable():
        raise ValueError("holds a line break or another character that cannot be seen; type it again")
    if is_web and parts.scheme not in ("http", "https"):
        raise ValueError("must start with https:// or http://")
    if is_web and not parts.hostname:
        raise ValueError("names no host")
    if not (parts.scheme and parts.netloc):
        raise ValueError("must be an address such as https://host/live.m3u8; for files, use `folder`")
    return SecretStr(address)


StreamAddress = Annotated[SecretStr, AfterValidator(lambda secret: _checked_address(secret, is_web=False))]
WebAddress = Annotated[SecretStr, AfterValidator(lambda secret: _checked_address(secret, is_web=True))]


class FileOptions(Frozen):
    """How to read a folder's or an upload's files."""

    kind: Literal["scan", "post", "segment"] | None = None
    """What the files are. Unset, content decides."""
    time_zone: ZoneInfo | None = None
    """The zone of times that name none, such as `Europe/Rome`."""
    text_column: str = "text"
    """In a table, the column of each post's text."""
    time_column: str | None = None
    """The column of its time."""
    author_column: str | None = None
    """The column of its author."""
    id_column: str | None = None
    """The column of its own id."""
    time_format: str | None = None
    """The form of times in a table, such as `%d/%m/%Y %H:%M`."""
    encoding: str = "utf-8-sig"
    """The encoding of texts and tables."""


_ONLY_FOR: dict[str, tuple[SourceName, ...]] = {
    **dict.fromkeys(("pattern", "settle_s", *FileOptions.model_fields), ("folder",)),
    **dict.fromkeys(("height", "segment_s", "clock"), ("video",)),
    **dict.fromkeys(("tag", "local", "token"), ("mastodon",)),
    "every_s": ("folder", "rss", "mastodon"),
}


class FeedSettings(FileOptions):
    folder: Folder | None = None
    """A folder to watch, with its subfolders."""
    video: StreamAddress | None = None
    """A live stream: HLS, RTSP, or any other address that ffmpeg reads."""
    rss: WebAddress | None = None
    """An RSS or Atom feed."""
    mastodon: WebAddress | None = None
    """A Mastodon server, such as `https://mastodon.example`."""

    title: Label | None = None
    """The magazine or programme, for each of its items."""
    meta: dict[Label, Label] = Field({}, max_length=50)
    """Anything else to keep with each of its items."""
    ocr: OcrChoice = "adverts"
    """Which pages OCR reads. The pictures of posts are read unless this is `none`."""
    thresholds: Thresholds = Thresholds()
    """For this feed, in place of any other."""
    retention: Retention = Retention()
    backlog: PositiveInt = 2_000
    """The feed pauses while this many of its pages, posts, segments or minutes of video wait for an agent."""
    every_s: float | None = Field(None, gt=0, le=86_400)
    """Seconds between two looks. Unset, 2 for a small folder, 30 for Mastodon and 300 for RSS."""
    private_networks: tuple[IPvAnyNetwork, ...] = ()
    """Private networks that its links and redirects may lead to, such as `10.1.2.0/24`."""

    pattern: str | None = None
    """Folder: how file names give title and date, such as `{title}_{date:%Y-%m-%d}`."""
    settle_s: float = Field(10, ge=0, le=86_400)
    """Folder: how long a file must stay unchanged before it counts as whole."""

    height: PositiveInt = 720
    """Video: of an HLS stream's variants, the best one no taller than this is taken."""
    segment_s: float = Field(6, ge=1, le=60)
    """Video: the length to cut at, to the next keyframe. HLS keeps its own segments."""
    clock: Literal["stream", "arrival"] = "stream"
    """Video: `arrival` ignores the dates in an HLS playlist, for a stream that states wrong ones."""

    tag: Annotated[str, Field(pattern=r"^#?[^\s#/?]+$")] | None = None
    """Mastodon: the hashtag to follow. Unset, the public timeline."""
    local: bool = False
    """Mastodon: only the server's own posts."""
    token: SecretStr | None = None
    """Mastodon: an access token with the scope `read:statuses`, for a server that wants one."""

    @property
    def source(self) -> SourceName | None:
        """None for a feed whose items are sent to it."""
        return next((name for name in get_args(SourceName) if getattr(self, name)), None)

    @field_validator("folder", mode="before")
    @classmethod
    def _is_not_blank(cls, folder: object) -> object:
        if isinstance(folder, str) and not folder.strip():
            raise ValueError("is empty; name the folder to watch")
        return folder

    @model_validator(mode="after")
    def _fits_its_source(self) -> Self:
        if sum(bool(getattr(self, name)) for name in get_args(SourceName)) > 1:
            raise ValueError("give only one of folder, video, rss and mastodon")
        for name, sources in _ONLY_FOR.items():
            if self.source not in sources and getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} needs {' or '.join(sources)} beside it")
        return self
