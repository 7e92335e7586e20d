"""`mediawatch panel`: the catalogue of adverts, and its viewers."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from schemas.errors import UnreadableError, UsageError
from stream.cli.arguments import one_transaction
from stream.cli.erasing import erase
from stream.cli.options import AsJson

commands = Typer(help="Show adverts to consenting viewers.", no_args_is_help=True)


@commands.command()
def add(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Videos, or folders to walk.")],
    name: Annotated[str | None, Option(help="The advert's name. Unset, its file's.")] = None,
) -> None:
    """Add adverts to the catalogue. If one cannot be added, none is."""
    from stream.cli.printing import plain
    from stream.ingest.walking import files_under
    from stream.panel import catalogue

    names = []
    with one_transaction() as transaction:
        for file in files_under(paths):
            try:
                names.append(catalogue.add(transaction, Path(file), name))
            except UnreadableError as error:
                raise UsageError(f"{file}: {error}") from None
    print(plain(f"Added {', '.join(names)}."))


@commands.command()
def adverts(as_json: AsJson = False) -> None:
    """List the catalogue, with each advert's viewings and ratings."""
    from stream.cli.printing import print_table
    from stream.panel import catalogue

    with one_transaction() as transaction:
        listed = catalogue.listing(transaction)
    if as_json:
        for each in listed:
            print(each.model_dump_json())
    else:
        print_table(list(catalogue.Listed.model_fields), [list(dict(each).values()) for each in listed])


@commands.command()
def retire(advert: Annotated[str, Argument(help="Its name in the catalogue.")]) -> None:
    """Stop showing an advert. Its ratings stay, and adding it again brings it back."""
    from stream.panel import catalogue

    with one_transaction() as transaction:
        catalogue.retire(transaction, advert)


@commands.command()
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
    with one_transaction() as transaction:
        invited = [viewers.invite(transaction, storable(feed)) for _ in range(count)]
        for viewer, _ in invited:
            if consent:
                viewers.consent(transaction, viewer, storable(consent))
    for viewer, token in invited:
        link = f"{base}/panel/{token}"
        print(json.dumps({"viewer": viewer, "link": link}) if as_json else f"{viewer}  {link}")


@commands.command()
def withdraw(viewer: Annotated[str, Argument(help="Their pseudonym.")]) -> None:
    """End a viewer's link, and erase their features, series and ratings."""
    erase(viewer=viewer)
