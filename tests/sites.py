"""One installation of mediawatch, driven as its users drive it."""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir, closing
from pathlib import Path
from unittest import mock

import psycopg
from kafka import KafkaConsumer, TopicPartition

from schemas.settings import load_settings
from stream.kafka.broker import open_broker
from stream.store.database import database_url

COMMAND = str(Path(sys.executable).with_name("mediawatch"))


class Site:
    command = (COMMAND,)

    def __init__(self, folder, **settings):
        self.folder = folder
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith("MEDIAWATCH_") or k.endswith("CACHE")
        }
        own = {f"MEDIAWATCH_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = inherited | {"MEDIAWATCH_HOME": str(folder / "home")} | own
        self._started = []

    @property
    def settings(self):
        with mock.patch.dict(os.environ, self.environment, clear=True), chdir(self.folder):
            return load_settings()

    def start(self, *arguments, **options):
        """A command in the background. It is stopped when the test ends."""
        command = [*self.command, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **options)
        self._started.append(process)
        return process

    def call(self, *arguments, status=0):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        assert process.returncode == status, errors
        return subprocess.CompletedProcess(arguments, status, output, errors)

    def lines(self, *arguments, status=0):
        """What a command prints with --json."""
        output = self.call(*arguments, "--json", status=status).stdout
        return [json.loads(line) for line in output.split("\n") if line]

    def sql(self, query, *parameters):
        """Rows, as the database's owner."""
        with database_url(self.settings) as url, psycopg.connect(url) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def value(self, query, *parameters):
        [(value,)] = self.sql(query, *parameters)
        return value

    def topic(self, name):
        """Every value on a topic so far."""
        topic = f"{self.settings.topic_prefix}.{name}"
        with (
            open_broker(self.settings) as broker,
            closing(KafkaConsumer(**broker.client_options())) as consumer,
        ):
            partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            consumer.assign(partitions)
            consumer.seek_to_beginning()
            ends, values = consumer.end_offsets(partitions), []
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                values += [record.value for records in consumer.poll(500).values() for record in records]
            return values

    def close(self):
        for process in self._started:
            process.terminate()
        for process in self._started:
            process.communicate()


def eventually(condition, seconds=300):
    """The first true value of `condition()`. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.2)
    return value
