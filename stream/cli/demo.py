"""`demo`."""

import os
import shlex
import sys

QUERY = (
    "SELECT task, count(*) AS answers, count(*) FILTER (WHERE flagged) AS flagged "
    "FROM audit.detections GROUP BY task ORDER BY task"
)


def demo() -> None:
    """Make a small synthetic feed, run it through the system, and show how to query the results."""
    from schemas.messages import Origin
    from schemas.settings import load_settings
    from stream.cli.files import score_streamed
    from stream.cli.options import FilesCall
    from stream.cli.querying import sql
    from stream.demo.feed import write_feed
    from stream.ingest.files import Reading
    from stream.ingest.walking import files_under
    from stream.system import open_system

    settings = load_settings()
    print("The demo's feed is synthetic. A first run downloads programs and models, which takes minutes.")
    with open_system(settings):
        folder = settings.home / "synthetic-demo"
        write_feed(folder)
        print(f"\nStreaming {folder} through Kafka into Postgres:\n")
        reading = Reading(Origin(feed=folder.name))
        score_streamed(FilesCall(settings, files_under([os.path.relpath(folder)]), reading, as_json=False))
        command = f"MEDIAWATCH_HOME={shlex.quote(str(settings.home))} {shlex.quote(sys.argv[0])}"
        print(f'\nQuery the record like this:\n\n  {command} sql "{QUERY}"\n')
        sql(QUERY)
        print(f"\nOpen the console on these results with:\n\n  {command} up")
