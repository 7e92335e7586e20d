import json
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from schemas.messages import parse
from stream.kafka.contracts import CONTRACTS, json_schema

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("topic", CONTRACTS)
def test_the_published_schema_is_valid_and_current(topic):
    jsonschema.Draft202012Validator.check_schema(json_schema(topic))
    published = json.loads((ROOT / f"docs/schemas/{topic}.json").read_text("utf-8"))
    assert published == json_schema(topic), f"run: mediawatch schema {topic} > docs/schemas/{topic}.json"


@pytest.mark.services
def test_the_example_producer_sends_posts_that_fit_the_schema(site, system):
    login = dict(shlex.split(line)[1].split("=", 1) for line in site.call("broker").stdout.splitlines())
    topic = f"{site.settings.topic_prefix}.posts"
    command = [sys.executable, ROOT / "examples/producer.py", login["KAFKA_SERVERS"], topic]
    subprocess.run(command, input="Füst\nFüst\n".encode(), env=login, check=True)
    values = site.topic("posts")
    for value in values:
        jsonschema.validate(json.loads(value), json_schema("posts"))
    items = [system.identifier.item(parse("post", value)) for value in values]
    assert ([item.message.text for item in items], len({item.id for item in items})) == (["Füst", "Füst"], 2)
