from uuid import uuid4

import pytest


@pytest.fixture(scope="session")
def shared_prefix(kafka_admin):
    """Topics take longer to make than most of these tests to run, and none of them reads one."""
    prefix = f"test_{uuid4().hex}"
    yield prefix
    if topics := [topic for topic in kafka_admin.list_topics() if topic.startswith(prefix)]:
        kafka_admin.delete_topics(topics)


@pytest.fixture
def site(site, shared_prefix):
    site.environment["MEDIAWATCH_TOPIC_PREFIX"] = shared_prefix
    return site
