"""The `mediawatch` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import signal

from typer import Typer

from stream.cli import (
    accounts,
    backups,
    demo,
    downloading,
    erasing,
    evaluating,
    feeds,
    files,
    learning,
    models,
    operating,
    panel,
    querying,
    reports,
    search,
    showing,
    verifying,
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
    "Operate": (operating.up, operating.agent, operating.status, accounts.console, feeds.retry),
    "Set up": (downloading.download, feeds.broker, feeds.schema, querying.connection),
    "Look": (querying.sql, search.search, showing.show, reports.report),
    "Audit": (verifying.verify, verifying.checkpoint, verifying.export),
    "Keep and erase": (erasing.erase, erasing.hold, backups.backup, backups.restore),
    "Learn": (evaluating.evaluate, learning.train),
}.items():
    for command in commands:
        app.command(rich_help_panel=heading)(command)
app.add_typer(accounts.account_commands, name="accounts", rich_help_panel="Set up")
app.add_typer(accounts.token_commands, name="tokens", rich_help_panel="Set up")
app.add_typer(models.commands)
app.add_typer(panel.commands, name="panel", rich_help_panel="Advert panel")


def main() -> None:
    # SIGTERM then unwinds as Ctrl-C does, and services stop cleanly.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with reporting_failures():
        app()
