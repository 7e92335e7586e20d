"""The options that `run`, `analyze` and `send` share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from schemas.errors import UnreadableError, UsageError

if TYPE_CHECKING:
    from schemas.settings import Settings
    from stream.ingest.files import Reading

AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else on standard output.")]
KindName = Literal["scan", "post", "segment", "webcam"]


@dataclass(frozen=True)
class FilesCall:
    settings: "Settings"
    files: list[str]
    reading: "Reading"
    as_json: bool


def _table_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Tables of posts")


def takes_files(command: Callable[[FilesCall], None]) -> Callable[..., None]:
    def with_options(
        paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, or folders to walk.")],
        feed: Annotated[str, Option(metavar="NAME", help="The feed that they count under.")] = "files",
        kind: Annotated[KindName | None, Option("--as", help="Their kind. Unset, content decides.")] = None,
        at: Annotated[
            str | None,
            Option(metavar="TIME", help="When they aired or were published: 2026-03-01, 2026-03-01T20:15Z."),
        ] = None,
        time_zone: Annotated[
            str | None, Option(metavar="ZONE", help="For times that name no zone, such as Europe/Rome.")
        ] = None,
        title: Annotated[str | None, Option(metavar="TEXT", help="The magazine or programme.")] = None,
        meta: Annotated[
            list[str] | None, Option(metavar="KEY=VALUE", help="Anything else to keep with them. Repeatable.")
        ] = None,
        text_column: Annotated[str, _table_option("NAME", "The column of each post's text.")] = "text",
        time_column: Annotated[str | None, _table_option("NAME", "The column of its time.")] = None,
        author_column: Annotated[str | None, _table_option("NAME", "The column of its author.")] = None,
        id_column: Annotated[str | None, _table_option("NAME", "The column of its own id.")] = None,
        time_format: Annotated[str | None, _table_option("FORMAT", "Such as '%d/%m/%Y %H:%M'.")] = None,
        encoding: Annotated[str, _table_option("NAME", "Such as utf-16 or cp1250.")] = "utf-8-sig",
        as_json: AsJson = False,
    ) -> None:
        from pydantic import ValidationError

        from schemas.messages import Origin
        from schemas.settings import load_settings
        from schemas.values import explain
        from stream.ingest.files import Reading
        from stream.ingest.walking import files_under
        from workers.media.posts import Columns
        from workers.media.times import read_time

        try:
            columns = Columns.model_validate(
                {"text": text_column, "time": time_column, "author": author_column, "id": id_column}
                | {"time_zone": time_zone, "time_format": time_format, "encoding": encoding}
            )
            aired_at = None if at is None else read_time(at, columns.time_zone, None)
            origin = Origin(feed=feed, at=aired_at, title=title, meta=dict(map(_key_and_value, meta or ())))
        except ValidationError as error:
            raise UsageError(f"wrong option {explain(error)}") from None
        except UnreadableError as error:
            raise UsageError(f"--at: {error}") from None
        command(FilesCall(load_settings(), files_under(paths), Reading(origin, kind, columns), as_json))

    with_options.__name__, with_options.__doc__ = command.__name__, command.__doc__
    return with_options


def _key_and_value(pair: str) -> tuple[str, str]:
    key, equals, value = pair.partition("=")
    if not (key and equals):
        raise UsageError(f"--meta {pair}: write it as KEY=VALUE")
    return key, value
