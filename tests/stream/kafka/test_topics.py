from dataclasses import replace

import pytest
from kafka.admin import ConfigResource

from schemas.errors import ServiceError
from stream.kafka.broker import open_broker
from stream.kafka.topics import Progress, create_topics


@pytest.mark.services
def test_topics_wait_for_every_listed_broker_and_a_lone_one_writes_through(site, kafka_admin):
    settings, topic = site.settings, f"{site.settings.topic_prefix}.posts"
    with open_broker(settings) as broker:
        with pytest.raises(ServiceError, match=r"replication factor.*start every broker"):
            create_topics(replace(broker, servers=broker.servers * 3), settings)
        create_topics(broker, settings)
    configs = kafka_admin.describe_configs([ConfigResource("topic", topic)])["topic"][topic]
    assert configs["flush.messages"]["value"] == "1"


def test_agents_that_pass_the_end_while_it_is_read_have_no_lag():
    assert Progress("posts", 0, first=0, done=12, end=10).lag == 0
