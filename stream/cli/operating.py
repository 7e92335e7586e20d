"""`up`, `agent` and `status`."""

import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stream.cli.options import AsJson, KindName


def up() -> None:
    """Run the services, agents, feeds, alerts and console until stopped."""
    from schemas.settings import load_settings
    from stream.console import announce
    from stream.duties import duties
    from stream.supervisor import Supervisor
    from stream.system import open_system

    settings = load_settings()
    planned = duties(settings)
    with (
        suppress(KeyboardInterrupt),
        open_system(settings, unattended=True) as system,
        closing(Supervisor()) as supervisor,
    ):
        for name, duty in planned.items():
            supervisor.add(name, duty)
        announce(system)
        print(f"mediawatch is up, with its data in {settings.home}. Ctrl-C stops it.", file=sys.stderr)
        while True:
            time.sleep(0.5)
            supervisor.tend()


def agent(
    kind: Annotated[KindName, Argument(metavar="KIND", help="scan, post, segment or webcam.")],
    pulse: Annotated[
        Path | None, Option(metavar="FILE", help="Touch this file while the agent is alive, for a probe.")
    ] = None,
) -> None:
    """Run one agent until stopped. Agents of a kind share its topic."""
    from schemas.settings import load_settings
    from stream.agents import run_agent

    settings = load_settings()
    print(f"Starting a {kind} agent. Ctrl-C stops it.", file=sys.stderr)
    run_agent(settings, kind, pulse)


def status(as_json: AsJson = False) -> None:
    """Show each feed's counts and health, each topic's lag, which agents run, and when the disk fills."""
    from pydantic_core import to_json

    from schemas.settings import load_settings
    from stream.audit.disk import forecast
    from stream.cli.printing import plain, print_table
    from stream.kafka.topics import lag
    from stream.store.presence import running_agents
    from stream.store.status import feed_counts, feed_health
    from stream.system import open_system

    settings = load_settings()
    with open_system(settings) as system, system.database.connection() as connection:
        feeds, health = feed_counts(connection), feed_health(connection, settings)
        agents, disks = sorted(running_agents(connection)), forecast(connection, settings)
        behind = lag(system.broker, settings)
    if as_json:
        report = {"feeds": feeds, "health": health, "lag": behind, "agents": agents, "disks": disks}
        print(to_json(report).decode())
        return
    print_table(
        ["feed", "received", "scored", "rejected", "pending", "last received (UTC)"],
        [[f.feed, f.received, f.scored, f.rejected, f.pending, f"{f.last_received_at:%F %T}"] for f in feeds],
    )
    for feed in feeds:
        if feed.oldest_pending:
            oldest = f"{feed.feed}: {feed.oldest_pending} ({feed.oldest_pending_source})"
            print(plain(f"{oldest} has been pending since {feed.oldest_pending_since:%F %T} UTC"))
    if health:
        print()
        print_table(
            ["watched feed", "status", "last heard (UTC)", "why"],
            [[h.feed, h.status, h.heard_at and f"{h.heard_at:%F %T}", h.paused or h.error] for h in health],
        )
    print()
    print_table(["topic", "lag"], behind.items())
    print(f"\nAgents running: {', '.join(agents) or 'none; `mediawatch up` starts them'}.")
    print(*disks, sep="\n")
