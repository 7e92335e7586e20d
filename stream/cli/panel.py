"""The advert panel."""

from typer import Typer

commands = Typer()
