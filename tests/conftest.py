import os
import signal
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

import hypothesis
import psycopg
import pytest
from kafka import KafkaAdminClient
from psycopg import sql
from psycopg.conninfo import make_conninfo
from psycopg.errors import InsufficientPrivilege, ObjectInUse

from deploy import embedded
from stream.kafka.broker import Access
from stream.system import open_archive, open_system
from tests.sites import Site

# Run in the background, a process ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Each run tries the same examples, and a busy machine fails none.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def eval_data():
    folder = os.environ.get("MEDIAWATCH_EVAL_DATA")
    if not folder:
        pytest.skip("needs the public data: set MEDIAWATCH_EVAL_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """One real Postgres and one real Kafka for all tests. MEDIAWATCH_TEST_HOME lends running ones."""
    home = Path(os.environ.get("MEDIAWATCH_TEST_HOME") or tmp_path_factory.mktemp("servers"))
    with (
        embedded.start(home, "postgres", "kafka"),
        embedded.postgres(home) as url,
        embedded.kafka(home) as broker,
    ):
        yield url, broker


@pytest.fixture(scope="session")
def kafka_admin(servers):
    _, broker = servers
    access = Access((broker.address,), broker.mechanism, broker.username, broker.password)
    with closing(KafkaAdminClient(**access.client_options())) as admin:
        yield admin


@pytest.fixture
def site(servers, kafka_admin, tmp_path):
    """A new installation, with a database and topics of its own on the shared servers."""
    url, broker = servers
    name = f"test_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
    settings = {
        "database_url": make_conninfo(url, dbname=name),
        "kafka": broker.address,
        "kafka_username": broker.username,
        "kafka_password": broker.password,
        "kafka_tls": False,
        "topic_prefix": name,
        "partitions": 2,
    }
    with closing(Site(tmp_path, **settings)) as site:
        yield site
    if topics := [topic for topic in kafka_admin.list_topics() if topic.startswith(name)]:
        kafka_admin.delete_topics(topics)
    with psycopg.connect(url, autocommit=True) as connection, suppress(InsufficientPrivilege, ObjectInUse):
        connection.execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))


@pytest.fixture
def system(site):
    """The site, opened in this process."""
    with open_system(site.settings) as system:
        yield system


@pytest.fixture
def archive(site):
    """The site without Kafka, whose topics take longer to make than most tests to run."""
    with open_archive(site.settings) as archive:
        yield archive


@pytest.fixture
def own_site(tmp_path):
    """A new installation with default settings, which starts embedded services of its own."""
    with closing(Site(tmp_path)) as site:
        yield site
