"""`mediawatch panel`: the catalogue of adverts, and its viewers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from schemas.errors import UnreadableError, UsageError
from stream.cli.options import AsJson

if TYPE_CHECKING:
    from psycopg import Connection

commands = Typer()
panel = Typer(help="Show adverts to consenting viewers.", no_args_is_help=True)
commands.add_typer(panel, name="panel", rich_help_panel="Advert panel")


@panel.command()
def add(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Videos, or folders to walk.")],
    name: Annotated[str | None, Option(help="The advert's name. Unset, its file's.")] = None,
) -> None:
    """Add adverts to the catalogue. If one cannot be added, none is."""
    from stream.cli.printing import plain
    from stream.ingest.walking import files_under
    from stream.panel import catalogue

    names = []
    with _transaction() as transaction:
        for file in files_under(paths):
            try:
                names.append(catalogue.add(transaction, Path(file), name))
            except UnreadableError as error:
                raise UsageError(f"{file}: {error}") from None
    print(plain(f"Added {', '.join(names)}."))


@panel.command()
def adverts(as_json: AsJson = False) -> None:
    """List the catalogue, with each advert's viewings and ratings."""
    from stream.cli.printing import print_table
    from stream.panel import catalogue

    with _transaction() as transaction:
        listed = catalogue.listing(transaction)
    if as_json:
        for each in listed:
            print(each.model_dump_json())
    else:
        print_table(list(catalogue.Listed.model_fields), [list(dict(each).values()) for each in listed])


@panel.command()
def retire(advert: Annotated[str, Argument(help="Its name in the catalogue.")]) -> None:
    """Stop showing an advert. Its ratings stay, and adding it again brings it back."""
    from stream.panel import catalogue

    with _transaction() as transaction:
        catalogue.retire(transaction, advert)


@panel.command()
def invite(
    count: Annotated[int, Option(min=1, max=10_000, help="How many viewers.")] = 1,
    feed: Annotated[str, Option(metavar="NAME", help="The feed that their samples count under.")] = "panel",
    consent: Annotated[
        str | None,
        Option(metavar="NOTE", help="Record a consent given elsewhere, such as 'form 12'. Name nobody."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make viewers, and print each one's pseudonym and link. A link cannot be shown again."""
    from schemas.settings import load_settings
    from schemas.values import storable
    from stream import console
    from stream.panel import viewers

    if not 0 < len(feed) <= 200:
        raise UsageError("--feed: give a name of 1 to 200 characters")
    if consent is not None and not consent.strip():
        raise UsageError("--consent: say where the consent is on record, such as 'form 12'")
    base = console.address(load_settings())
    with _transaction() as transaction:
        invited = [viewers.invite(transaction, storable(feed)) for _ in range(count)]
        for viewer, _ in invited:
            if consent:
                viewers.consent(transaction, viewer, storable(consent))
    for viewer, token in invited:
        link = f"{base}/panel/{token}"
        print(json.dumps({"viewer": viewer, "link": link}) if as_json else f"{viewer}  {link}")


@panel.command()
def withdraw(viewer: Annotated[str, Argument(help="Their pseudonym.")]) -> None:
    """End a viewer's link, and erase their features, series and ratings."""
    import getpass

    from schemas.settings import load_settings
    from stream.panel import withdrawal
    from stream.system import open_archive

    with open_archive(load_settings()) as archive:
        erased = withdrawal.withdraw(archive, viewer, by=getpass.getuser())
    print(f"{viewer} has withdrawn. Erased their viewings and {len(erased.items):,} items.")
    if erased.held:
        print(f"{len(erased.held):,} items are under a hold. Run this again once it is released.")
        raise Exit(1)


@contextmanager
def _transaction() -> Iterator["Connection"]:
    from schemas.settings import load_settings
    from stream.store.database import open_database

    with open_database(load_settings()) as database, database.connection() as transaction:
        yield transaction
