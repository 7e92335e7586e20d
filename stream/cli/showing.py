"""`show`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated
from uuid import UUID

from typer import Argument, Option

from schemas.errors import UsageError


def show(
    subject: Annotated[str, Argument(metavar="ITEM", help="The id of an item or of an incident.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The JPEG to write.")],
    second: Annotated[int | None, Option(min=0, help="Of a video. Unset, the likeliest smoking.")] = None,
) -> None:
    """Write a page, picture or frame, with a box around the cause if it was flagged for smoking."""
    from schemas.settings import load_settings
    from stream.evidence import picture_of, sight_of, sight_of_incident
    from stream.store.database import open_database
    from stream.store.installation import join_installation
    from workers.analysis.analyst import Analyst

    if output.is_dir() or not output.parent.is_dir():
        raise UsageError(f"{output}: name a file in a folder that exists")
    if output.suffix.lower() not in (".jpg", ".jpeg"):
        raise UsageError(f"{output}: the picture is a JPEG; end its name with .jpg")
    settings = load_settings()
    with open_database(settings) as database, database.connection() as connection:
        _, media = join_installation(connection, settings)
        if subject.isdecimal() and len(subject) < 19:
            sight = sight_of_incident(connection, int(subject))
        else:
            sight = sight_of(connection, _item(subject), second)
    if second is not None and second != sight.second:
        raise UsageError("--second needs the id of a video, not of a page, a post or an incident")
    with closing(Analyst(settings.models)) as analyst:
        output.write_bytes(picture_of(sight, media, analyst, settings.models, boxed=sight.flagged))
    frame = "" if sight.second is None else f"second {sight.second}, "
    print(f"{output}: {frame}{'boxed' if sight.flagged else 'not flagged for smoking, so no box'}")


def _item(subject: str) -> UUID:
    try:
        return UUID(subject)
    except ValueError:
        raise UsageError(f"{subject} is not the id of an item or of an incident") from None
