"""The audit trail."""

from typer import Typer

commands = Typer()
