"""`search`."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from schemas.errors import UsageError
from stream.cli.options import AsJson

if TYPE_CHECKING:
    from stream.search.hits import Hit


def _day_option(text: str) -> Any:
    return Option(formats=["%Y-%m-%d"], metavar="DAY", help=text)


def search(
    words: Annotated[
        list[str] | None, Argument(help="What a picture shows, in any language, or words in a text.")
    ] = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", exists=True, dir_okay=False, help="Find pictures like this one.")
    ] = None,
    within: Annotated[
        Literal["pictures", "text"] | None, Option("--in", help="Where to look for the words. Unset, both.")
    ] = None,
    feed: Annotated[str | None, Option(metavar="NAME", help="Only this feed.")] = None,
    kind: Annotated[Literal["scan", "post", "segment"] | None, Option(help="Only this kind of item.")] = None,
    flagged: Annotated[str | None, Option(metavar="TASK", help="Only items flagged by this task.")] = None,
    since: Annotated[datetime | None, _day_option("Aired or published on this UTC day or later.")] = None,
    until: Annotated[datetime | None, _day_option("Aired or published on this UTC day or earlier.")] = None,
    limit: Annotated[int, Option(min=1, max=10_000, help="The most texts, and the most pictures.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the archive by meaning, by picture, and by OCR or post text."""
    from pydantic import ValidationError

    from schemas.settings import load_settings
    from schemas.values import explain
    from stream.console.trends import flagged_tasks
    from stream.search import pictures, texts
    from stream.search.encoding import encode
    from stream.search.hits import Filters
    from stream.store.database import open_database
    from stream.store.status import feed_counts
    from workers.analysis.analyst import Analyst

    typed = texts.tidy_words(" ".join(words or ()))
    if bool(typed) == bool(picture) or (picture and within == "text"):
        raise UsageError("give either words or --picture FILE")
    try:
        days = {"since": since and since.date(), "until": until and until.date()}
        filters = Filters.model_validate({"feed": feed, "kind": kind, "flagged": flagged} | days)
    except ValidationError as error:
        raise UsageError(f"wrong option {explain(error)}") from None
    settings = load_settings()
    with open_database(settings) as database:
        with database.connection() as connection:
            _require_known("feed", feed, [each.feed for each in feed_counts(connection)])
            _require_known("task", flagged, flagged_tasks(connection))
            hits = texts.containing(connection, typed, filters, limit) if within != "pictures" else []
            look_at_pictures = within != "text" and pictures.has_pictures(connection)
        if look_at_pictures:
            with closing(Analyst(settings.models)) as analyst:
                vector = encode(analyst, settings.models, picture or typed)
            with database.connection() as transaction:
                hits += pictures.nearest(transaction, vector, filters, limit, exact=True)
    (_print_json if as_json else _print_table)(hits)


def _require_known(noun: str, name: str | None, known: list[str]) -> None:
    """A mistyped filter would look like a search that found nothing."""
    from stream.cli.printing import plain

    if name and name not in known:
        others = plain(", ".join(known[:20])) or "none"
        raise UsageError(f"the archive has no {noun} {name!r}; it has {others}")


def _print_json(hits: "list[Hit]") -> None:
    from pydantic_core import to_json

    for hit in hits:
        print(to_json(hit, exclude={"has_picture", "status", "reason"}).decode())


def _print_table(hits: "list[Hit]") -> None:
    from stream.cli.printing import place_of, print_table

    def row(hit: "Hit") -> list[object]:
        aired = hit.aired_at and f"{hit.aired_at.astimezone(UTC):%F %T} UTC"
        place = place_of(hit.source or hit.title or aired or "", hit.kind, hit.part)
        place += "" if hit.second is None else f", second {hit.second:.0f}"
        match = hit.excerpt if hit.similarity is None else f"picture, {hit.similarity:.3f}"
        return [hit.item, hit.feed, place.lstrip(", "), ", ".join(hit.flags), match]

    if hits:
        print_table(["item", "feed", "place", "flagged", "match"], map(row, hits))
    else:
        print("Nothing was found.")
