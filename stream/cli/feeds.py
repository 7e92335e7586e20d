"""`retry`, and what outside producers need: `broker` and `schema`."""

import json
import shlex
from contextlib import closing
from typing import Annotated
from uuid import UUID

from typer import Argument, Exit, Option

from schemas.errors import UsageError
from stream.failures import SOME_REJECTED


def retry(
    items: Annotated[
        list[UUID] | None, Argument(metavar="[ITEM]...", help="Unset, all that were rejected.")
    ] = None,
    feed: Annotated[str | None, Option(metavar="NAME", help="Only those of this feed.")] = None,
    pending: Annotated[
        bool, Option("--pending", help="Send pending items again instead, after Kafka has lost messages.")
    ] = False,
    wait: Annotated[bool, Option(help="Wait for the results, starting agents if none run.")] = True,
) -> None:
    """Run rejected items again."""
    from schemas.settings import load_settings
    from stream.cli.printing import progress_bars
    from stream.ingest.retrying import pending_items, rejected_items, run_again, wait_for
    from stream.ingest.staffing import Staff
    from stream.system import open_system

    with open_system(load_settings()) as system:
        with system.database.connection() as connection:
            found = (pending_items if pending else rejected_items)(connection, feed)
        if strangers := set(items or ()).difference(found):
            raise UsageError(f"{min(strangers)} is not a {'pending' if pending else 'rejected'} item")
        rerun = run_again(system, items or found)
        print(f"Sent {len(rerun.attempts):,} again.")
        if rerun.skipped:
            print(f"{rerun.skipped:,} cannot run again, as they are not stored; send them anew.")
        rejected = 0
        if wait and rerun.attempts:
            with closing(Staff(system)) as staff, progress_bars("Scoring") as (show,):
                rejected = wait_for(staff, rerun, show)
            print(f"{len(rerun.attempts) - rejected:,} scored, {rejected:,} rejected (see audit.items).")
    raise Exit(SOME_REJECTED if rejected or rerun.skipped else 0)


def broker() -> None:
    """Print Kafka's address and password as shell variables, for your own producers and consumers."""
    from schemas.settings import load_settings
    from stream.kafka.broker import open_broker

    with open_broker(load_settings()) as access:
        variables = {
            "KAFKA_SERVERS": ",".join(access.servers),
            "KAFKA_PROTOCOL": access.client_options()["security_protocol"],
            "KAFKA_USERNAME": access.username or "",
            "KAFKA_PASSWORD": access.password,
        }
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(str(value))}")


def schema(topic: Annotated[str, Argument(metavar="TOPIC", help="Such as posts or alerts.")]) -> None:
    """Print the JSON Schema of a topic's messages."""
    from stream.kafka.contracts import CONTRACTS, json_schema

    if (name := topic.rpartition(".")[2]) not in CONTRACTS:
        raise UsageError(f"{topic}: give one of {', '.join(CONTRACTS)}")
    print(json.dumps(json_schema(name), indent=2))
