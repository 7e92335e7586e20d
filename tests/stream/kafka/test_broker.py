import socket
import threading
from dataclasses import replace

import pytest
from kafka import KafkaAdminClient

from stream.kafka.broker import open_broker

pytestmark = pytest.mark.services


def test_a_server_that_never_answers_is_passed_over_and_leaves_no_thread(site):
    with open_broker(site.settings) as broker, socket.create_server(("127.0.0.1", 0)) as listener:
        silent, threads = f"127.0.0.1:{listener.getsockname()[1]}", set(threading.enumerate())

        def unlucky(**options):
            draw = {"bootstrap_servers": silent, "bootstrap_timeout_ms": 100}
            return KafkaAdminClient(**options | (draw if silent in options["bootstrap_servers"] else {}))

        with replace(broker, servers=(silent, *broker.servers)).connect(unlucky) as admin:
            assert admin.describe_cluster()["brokers"]
        assert not [each for each in set(threading.enumerate()) - threads if "kafka" in each.name]
