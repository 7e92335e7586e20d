import logging
import tempfile
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from tests.chaos.faults import KINDS
from tests.chaos.run import run_chaos


def chaos(
    disk: Annotated[Path, typer.Argument(help="A small, empty file system, which is filled on purpose.")],
    posts: int = 100_000,
    rounds: Annotated[int, typer.Option(help="How often each kind of fault strikes.")] = 3,
    seed: int = 0,
    only: Annotated[list[str] | None, typer.Option(help=f"Repeatable. Of {', '.join(KINDS)}.")] = None,
):
    """Send traffic through faults in a seeded order, and check the books."""
    logging.disable()  # The senders' own waiting is no news.
    faults = (only or KINDS) * rounds
    Random(seed).shuffle(faults)
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    print(f"The log is {folder / 'mediawatch.log'}", flush=True)
    run_chaos(folder, disk.resolve(), faults, posts, seed)


typer.run(chaos)
