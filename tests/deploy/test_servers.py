"""What the two servers promise their clients."""

import asyncio
import json
from dataclasses import replace
from urllib.parse import urlsplit

import psycopg
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.errors import KafkaError
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from deploy import embedded
from schemas.limits import MAX_MESSAGE_BYTES
from tests.deploy.running import keeper, listening, processes, server

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("servers") / "home"
    with embedded.start(home, "postgres", "kafka"):
        yield home


@pytest.fixture
def broker(shared_home):
    with embedded.kafka(shared_home) as broker:
        yield broker


@pytest.fixture
def url(shared_home):
    with embedded.postgres(shared_home) as url:
        yield url


def login(broker):
    return {
        "bootstrap_servers": broker.address,
        "security_protocol": "SASL_PLAINTEXT",
        "sasl_mechanism": broker.mechanism,
        "sasl_plain_username": broker.username,
        "sasl_plain_password": broker.password,
    }


def publish(options, topic, values):
    with KafkaAdminClient(**options) as admin:
        admin.create_topics({topic: {"num_partitions": 1, "replication_factor": 1}})
    with KafkaProducer(**options, max_request_size=2 * MAX_MESSAGE_BYTES) as producer:
        for sent in [producer.send(topic, value) for value in values]:
            sent.get(60)


def connect(options):
    async def attempt():
        producer = AIOKafkaProducer(**options)
        try:
            await producer.start()
        finally:
            await producer.stop()

    asyncio.run(attempt())


def test_largest_message_goes_from_kafka_python_to_aiokafka(broker):
    async def receive():
        options = {"group_id": "large", "auto_offset_reset": "earliest", **login(broker)}
        async with AIOKafkaConsumer("large", **options) as consumer:
            return (await consumer.getone()).value

    value = b"x" * MAX_MESSAGE_BYTES
    publish(login(broker), "large", [value])
    assert asyncio.run(receive()) == value


def test_kafka_refuses_a_wrong_password_and_none(broker):
    connect(login(broker))
    with pytest.raises(KafkaError):
        connect(login(replace(broker, password="wrong")))
    with pytest.raises(KafkaError):
        connect({"bootstrap_servers": broker.address})


def test_postgres_refuses_a_wrong_password_and_its_superuser(url):
    for wrong in ({"password": "wrong"}, {"user": "postgres"}):
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(url, **wrong)


def test_owner_adds_pgvector_and_roles_but_is_no_superuser(url):
    with psycopg.connect(url) as connection:
        connection.execute("CREATE EXTENSION vector; CREATE ROLE auditor")
        assert connection.execute("SELECT '[0,3]'::vector <-> '[4,0]', lower('ŐŰ')").fetchone() == (5, "őű")
        assert connection.execute("SHOW is_superuser").fetchone() == ("off",)


@pytest.mark.usefixtures("broker", "url")
def test_servers_listen_on_their_loopback_ports_alone(shared_home):
    saved = [json.loads(path.read_text("utf-8")) for path in shared_home.glob("*/access.json")]
    assert listening(shared_home) == {("127.0.0.1", port) for access in saved for port in access["ports"]}


def test_passwords_are_on_no_command_line_and_in_no_open_file(shared_home, broker, url):
    shown = "".join(f"{process.cmdline()}{process.environ()}" for process in processes(shared_home))
    shown += "".join(log.read_text("utf-8") for log in shared_home.glob("*/server.log"))
    assert broker.password not in shown
    assert urlsplit(url).password not in shown
    private = [shared_home, *shared_home.glob("*"), *shared_home.glob("*/*")]
    assert [path for path in private if path.stat().st_mode & 0o077] == []


def test_two_homes_run_side_by_side(home, broker, url):
    publish(login(broker), "ours", [b"x"])
    with embedded.kafka(home) as other_broker, embedded.postgres(home) as other_url:
        assert other_broker.password != broker.password
        with KafkaAdminClient(**login(other_broker)) as admin:
            assert admin.list_topics() == []
        with psycopg.connect(url) as ours, psycopg.connect(other_url) as other:
            assert ours.info.port != other.info.port


def test_messages_and_offsets_survive_kill_9(home):
    values = [b"%d" % number for number in range(100)]
    options = {"group_id": "kept", "auto_offset_reset": "earliest", "enable_auto_commit": False}
    with embedded.kafka(home) as broker:
        publish(login(broker), "kept", values)
        with KafkaConsumer("kept", **options, **login(broker)) as consumer:
            assert [next(consumer).value for _ in range(40)] == values[:40]
            consumer.commit()
        for victim in (server(home), keeper(home)):
            victim.kill()
    with embedded.kafka(home) as again, KafkaConsumer("kept", **options, **login(again)) as consumer:
        assert again == broker
        assert consumer.committed(TopicPartition("kept", 0)) == 40
        assert [next(consumer).value for _ in range(60)] == values[40:]
