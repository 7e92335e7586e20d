"""An installation under `up`, with servers of its own and a receiver of webhooks."""

import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

from deploy import embedded
from stream.kafka.broker import Access, open_broker
from stream.kafka.topics import progress
from stream.outages import patiently
from tests.chaos.wire import PATIENCE_SECONDS, Wire
from tests.receivers import SECRET, Inbox, receiving
from tests.sites import Site

CHEAP = (sys.executable, "-m", "tests.chaos.cheap")
FOLDER_FEEDS = ("tables", "pages", "films")

SETTINGS = """
feeds.tables = {{ folder = "tables", settle_s = 0, id_column = "id" }}
feeds.pages = {{ folder = "pages", settle_s = 0 }}
feeds.films = {{ folder = "films", settle_s = 0 }}
alerts.receivers.desk = {{ webhook = "{webhook}", secret = "{secret}" }}
audit.reserve_gb = 0.1
"""


@dataclass
class Rig:
    site: Site
    disk: Path
    """Holds the home and the servers' data."""
    database: ConnectionPool
    """Not through the wire."""
    wire: Wire
    broker: Access
    inbox: Inbox
    up: subprocess.Popen | None = None

    def start(self, *arguments):
        with (self.site.folder / "mediawatch.log").open("ab") as log:
            return self.site.start(*arguments, stdout=log, stderr=log)

    def start_up(self):
        self.up = self.start("up")

    def transact(self, step):
        def attempt():
            with self.database.connection() as transaction:
                return step(transaction)

        return patiently(attempt, PATIENCE_SECONDS)

    def sql(self, query, *parameters):
        return self.transact(lambda transaction: transaction.execute(query, parameters or None).fetchall())

    def progress(self, lane=""):
        """Of the partitions whose topic's name ends so."""
        time.sleep(1)  # It is asked in loops, and is dear.
        everything = patiently(lambda: progress(self.broker, self.site.settings), PATIENCE_SECONDS)
        return [each for each in everything if each.topic.endswith(lane)]

    def process_of(self, link):
        """It is sought only among those that were started here."""
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                sockets = process.net_connections("tcp4") if process.name() != "postgres" else []
                if any(each.laddr.port == link.port for each in sockets):
                    return process
        raise LookupError(f"{link.name} has ended")


@contextmanager
def open_rig(folder, disk, settings="", command=Site.command):
    """`settings` are more lines of `mediawatch.toml`."""
    with ExitStack() as stack:
        # A home for each, so that each has the only keeper there.
        for name in ("postgres", "kafka"):
            stack.enter_context(embedded.start(disk / name, name))
        url = stack.enter_context(embedded.postgres(disk / "postgres"))
        kafka = stack.enter_context(embedded.kafka(disk / "kafka"))
        wire = stack.enter_context(closing(Wire(urlsplit(url).port)))
        database = stack.enter_context(ConnectionPool(url, min_size=1, timeout=5, reconnect_timeout=5))
        inbox = stack.enter_context(receiving())
        site = Site(
            folder,
            home=disk / "home",
            database_url=make_conninfo(url, port=wire.server_address[1]),
            kafka=kafka.address,
            kafka_username=kafka.username,
            kafka_password=kafka.password,
            kafka_tls=False,
        )
        stack.callback(site.close)
        for name in (*FOLDER_FEEDS, "temporary"):
            (folder / name).mkdir()
        site.command = command
        site.environment |= {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "TMPDIR": str(folder / "temporary"),
        }
        written = SETTINGS.format(webhook=inbox.url, secret=SECRET) + settings
        (folder / "mediawatch.toml").write_text(written, encoding="utf-8")
        yield Rig(site, disk, database, wire, stack.enter_context(open_broker(site.settings)), inbox)
