"""The `mediawatch` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import signal

from typer import Typer

from stream.cli import (
    accounts,
    audit,
    demo,
    downloading,
    evaluating,
    feeds,
    files,
    learning,
    models,
    operating,
    panel,
    querying,
    reports,
    showing,
)
from stream.failures import reporting_failures

app = Typer(
    help="Find adverts, sexism and smoking in scans, posts and video, and keep a record for audit.",
    epilog="Exit status: 0 all scored, 1 some rejected, 2 wrong call or setting, 3 a service failed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for heading, commands in {
    "Score files": (files.run, files.analyze, files.send, demo.demo),
    "Operate": (operating.up, operating.agent, operating.status),
    "Audit": (querying.sql, showing.show),
    "Learn": (evaluating.evaluate, learning.train),
}.items():
    for command in commands:
        app.command(rich_help_panel=heading)(command)
for area in (downloading, feeds, accounts, reports, audit, models, panel):
    app.add_typer(area.commands)


def main() -> None:
    # SIGTERM then unwinds as Ctrl-C does, and services stop cleanly.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with reporting_failures():
        app()
