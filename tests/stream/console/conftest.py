from uuid import uuid4

import pytest

from tests.sites import Site


@pytest.fixture(scope="session")
def shared_prefix(servers, tmp_path_factory):
    """Topics take longer to make than most of these tests to run, and none of them reads one."""
    prefix, (_, broker) = f"test_{uuid4().hex}", servers
    yield prefix
    login = {"kafka_username": broker.username, "kafka_password": broker.password, "kafka_tls": False}
    Site(tmp_path_factory.getbasetemp(), kafka=broker.address, topic_prefix=prefix, **login).delete_topics()


@pytest.fixture
def site(site, shared_prefix):
    site.environment["MEDIAWATCH_TOPIC_PREFIX"] = shared_prefix
    return site
