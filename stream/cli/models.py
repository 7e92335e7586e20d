"""`models` and `rescore`."""

from typer import Typer

commands = Typer()
