"""`show`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from schemas.errors import UsageError
from stream.cli.arguments import Subject, item_or_incident, writable


def show(
    subject: Subject,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The JPEG to write.")],
    second: Annotated[int | None, Option(min=0, help="Of a video. Unset, the likeliest smoking.")] = None,
) -> None:
    """Write a page, picture or frame, with a box around the cause if it was flagged for smoking."""
    from schemas.settings import load_settings
    from stream.evidence import picture_of, sight_of, sight_of_incident
    from stream.store.database import open_database
    from stream.store.installation import join_installation
    from workers.analysis.analyst import Analyst

    if writable(output).suffix.lower() not in (".jpg", ".jpeg"):
        raise UsageError(f"{output}: the picture is a JPEG; end its name with .jpg")
    wanted, settings = item_or_incident(subject), load_settings()
    with open_database(settings) as database, database.connection() as connection:
        _, media = join_installation(connection, settings)
        if isinstance(wanted, int):
            sight = sight_of_incident(connection, wanted)
        else:
            sight = sight_of(connection, wanted, second)
    if second is not None and second != sight.second:
        raise UsageError("--second needs the id of a video, not of a page, a post or an incident")
    with closing(Analyst(settings.models)) as analyst:
        output.write_bytes(picture_of(sight, media, analyst, settings.models, boxed=sight.flagged))
    frame = "" if sight.second is None else f"second {sight.second}, "
    print(f"{output}: {frame}{'boxed' if sight.flagged else 'not flagged for smoking, so no box'}")
