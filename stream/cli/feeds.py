"""`retry`."""

from typer import Typer

commands = Typer()
