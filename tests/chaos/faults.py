"""Each fault strikes while traffic flows. It returns once its cause is over, not once all has recovered."""

import os
import shutil
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from random import Random
from subprocess import Popen

import psutil
from kafka import KafkaAdminClient, TopicPartition

from stream.kafka.topics import FILE_LANES
from tests.chaos.rig import Rig
from tests.chaos.traffic import Traffic
from tests.chaos.wire import PATIENCE_SECONDS, SEAL
from tests.deploy import running
from tests.sites import eventually

AGENTS = [f"{kind} agent" for kind in FILE_LANES]
LARGEST_DISK_BYTES = 4 * 2**30


@dataclass
class Faults:
    rig: Rig
    traffic: Traffic
    chance: Random
    guest: Popen | None = None

    def kill_an_agent(self):
        self._at_work(self.chance.choice(AGENTS)).kill()

    def kill_the_feeds(self):
        self._at_work("feeds").kill()

    def kill_the_console(self):
        self._at_work("console").kill()

    def kill_the_alert_sender(self):
        self._at_work("alert sender", b"UPDATE").kill()

    def kill_the_sealer(self):
        with self.rig.wire.holding_commit("", SEAL) as link:
            self.rig.process_of(link).kill()

    def kill_kafka(self):
        self._at_work("post agent")
        running.server(self.rig.disk / "kafka").kill()

    def kill_postgres(self):
        self._at_work("post agent")
        running.server(self.rig.disk / "postgres").kill()

    def kill_up(self):
        self._at_work("post agent")
        orphans = psutil.Process(self.rig.up.pid).children(recursive=True)
        self.rig.up.kill()
        eventually(lambda: not any(map(_is_alive, orphans)))
        self.rig.start_up()

    def freeze_an_agent(self):
        """With its locks in hand, until another has taken its partitions and done its work."""
        lane = FILE_LANES[self.chance.choice(["post", "webcam"])]
        with self.rig.wire.holding_commit(f"{lane.kind} agent") as link, _frozen(self.rig.process_of(link)):
            other = self.rig.start("agent", lane.kind)
            eventually(lambda: not any(each.lag for each in self.rig.progress(lane.name)), PATIENCE_SECONDS)
        self.traffic.produce(100)
        _stop(other)

    def swap_an_agent(self):
        """One joins and stays through the faults that follow, and the one before it leaves."""
        self._at_work("post agent")
        if self.guest:
            _stop(self.guest)
        self.guest = self.rig.start("agent", "post")

    def cut_before_a_commit_arrives(self):
        with self.rig.wire.holding_commit(self.chance.choice([*AGENTS, "feeds", "console"])) as link:
            link.cut()

    def cut_before_a_commit_is_answered(self):
        with self.rig.wire.holding_commit(self.chance.choice([*AGENTS, "feeds", "console"])) as link:
            link.cut(link.client)

    def take_postgres_away(self):
        self._at_work("post agent")
        with _frozen(running.keeper(self.rig.disk / "postgres")):
            running.server(self.rig.disk / "postgres").kill()
            time.sleep(130)

    def take_the_media_store_away(self):
        self._at_work("feeds")
        store = self.rig.disk / "home/media"
        away = store.rename(store.with_name("unmounted"))
        time.sleep(5)
        away.rename(store)

    def fill_the_disk(self):
        disk = self.rig.disk
        assert disk.is_mount(), "only a file system of the run's own may be filled"
        assert shutil.disk_usage(disk).total <= LARGEST_DISK_BYTES, "and only a small one"
        self._at_work("post agent")
        with (disk / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(100):  # What the servers free is taken too.
                with suppress(OSError):
                    os.posix_fallocate(
                        ballast.fileno(), ballast.seek(0, os.SEEK_END), shutil.disk_usage(disk).free
                    )
                time.sleep(0.2)
        (disk / "ballast").unlink()

    def crash_a_decoder(self):
        self.traffic.post_poison("segfault")

    def hang_a_decoder(self):
        self.traffic.post_poison("hang")

    def expire_unread_messages(self):
        """The operator hears of it, and does what the alert says."""

        def reports():
            return {each["id"] for each in self.rig.inbox.bodies if ".scans[" in each["summary"]}

        def unread():
            return {TopicPartition(p.topic, p.partition): p.end for p in self.rig.progress("scans") if p.lag}

        with _frozen(self._at_work("scan agent")):
            earlier = reports()
            self.traffic.drop_page()
            eventually(unread, PATIENCE_SECONDS)
            with closing(KafkaAdminClient(**self.rig.broker.client_options())) as admin:
                admin.delete_records(unread())
            eventually(lambda: reports() - earlier, PATIENCE_SECONDS)
            self.rig.site.call("retry", "--pending", "--feed", "pages", "--no-wait")

    def _at_work(self, name, verb=b"INSERT"):
        """The process of this name, a moment after it has committed something."""
        with self.rig.wire.holding_commit(name, verb) as link:
            process = self.rig.process_of(link)
        time.sleep(self.chance.random() ** 2)
        return process


KINDS = [name for name, member in vars(Faults).items() if callable(member) and not name.startswith("_")]


@contextmanager
def _frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def _stop(agent):
    agent.terminate()
    agent.wait()


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
