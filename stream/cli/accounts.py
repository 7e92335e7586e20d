"""Accounts, tokens and search."""

from typer import Typer

commands = Typer()
