"""Several machines on an operator's own servers. A machine is a home here, and all share the media alone."""

import json
from contextlib import ExitStack, closing

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from stream.kafka.topics import progress
from stream.outages import patiently
from stream.system import open_system
from tests.outside_servers import outside_kafka, outside_postgres
from tests.sites import Site, eventually

pytestmark = [pytest.mark.services, pytest.mark.models]

AGENTS, PARTITIONS, POSTS = 3, 6, 120
GROUP = TOPIC = "mediawatch.posts"
PATIENCE_S = 300


@pytest.fixture
def kafka(tmp_path):
    with outside_kafka(tmp_path / "kafka") as kafka:
        yield kafka


@pytest.fixture
def machines(kafka, tmp_path):
    key = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "secret.key").write_bytes(key)
    with outside_postgres(tmp_path / "postgres") as url, ExitStack() as stack:
        shared = kafka.settings | {
            "database_url": url,
            "media": tmp_path / "media",
            "audit__key_file": tmp_path / "secret.key",
            "partitions": PARTITIONS,
            "models__threads": 1,
        }
        yield [
            stack.enter_context(closing(Site(tmp_path, home=tmp_path / f"home-{number}", **shared)))
            for number in range(AGENTS + 1)
        ]


def send_posts(site, first):
    rows = (json.dumps({"text": f"Post {number}"}) for number in range(first, first + POSTS))
    (site.folder / "posts.jsonl").write_text("\n".join(rows), "utf-8")
    site.call("send", "--feed", "busy", "posts.jsonl")


def shares(admin):
    """The partitions of each agent, once they have agreed."""
    group = patiently(lambda: admin.describe_groups([GROUP]), PATIENCE_S)[GROUP]
    return [
        sorted(member["member_assignment"]["assigned_partitions"][0]["partitions"])
        for member in (group["members"] if group["group_state"] == "Stable" else ())
    ]


def finished(system):
    """How many messages of each partition are done, once no other waits."""
    every = patiently(lambda: progress(system.broker, system.settings), PATIENCE_S)
    partitions = [each for each in every if each.topic == TOPIC]
    return not any(each.lag for each in partitions) and [each.done for each in partitions]


def coordinator(admin):
    """The broker that keeps the consumer groups, whose loss the agents feel most."""
    [topic] = admin.describe_topics(["__consumer_offsets"])
    return topic["partitions"][0]["leader_id"]


def test_agents_share_a_feed_and_count_each_post_once_through_the_loss_of_a_broker(kafka, machines):
    sender, *workers = machines
    with open_system(sender.settings) as system:
        agents = [worker.start("agent", "post") for worker in workers]
        with system.broker.connect(KafkaAdminClient) as admin:
            [topic] = admin.describe_topics([TOPIC])
            configs = admin.describe_configs([ConfigResource("topic", TOPIC)])["topic"][TOPIC]
            assert {len(partition["replica_nodes"]) for partition in topic["partitions"]} == {3}
            assert configs["min.insync.replicas"]["value"] == "2"
            held = eventually(lambda: len(held := shares(admin)) == AGENTS and held)
            assert sorted(held) == [[0, 3], [1, 4], [2, 5]]
            doomed = kafka.brokers[coordinator(admin)]

        send_posts(sender, 0)
        assert min(eventually(lambda: finished(system))) > 0

        send_posts(sender, POSTS)
        doomed.kill()
        notes = [json.dumps({"feed": "outside", "text": f"Note {number}"}) for number in range(POSTS)]
        patiently(lambda: system.producer.send(("posts", n, n) for n in (*notes, "junk")), PATIENCE_S)
        send_posts(sender, 2 * POSTS)
        eventually(lambda: finished(system) or any(agent.poll() is not None for agent in agents))
        assert [agent.poll() for agent in agents] == [None] * AGENTS

    books = sender.sql("SELECT feed, status, count(*) FROM audit.items GROUP BY 1, 2 ORDER BY 1")
    assert books == [("busy", "scored", 3 * POSTS), ("outside", "scored", POSTS), ("unknown", "rejected", 1)]
    assert sender.value("SELECT count(*) FROM audit.detections WHERE task = 'sexism'") == 4 * POSTS
    assert sender.value("SELECT count(*) FROM audit.alerts WHERE type = 'messages_lost'") == 0
    eventually(lambda: sender.topic("rejected"))
    sender.call("verify")
    assert not [*sender.folder.glob("home-*/signing.key"), *sender.folder.glob("home-*/postgres")]
