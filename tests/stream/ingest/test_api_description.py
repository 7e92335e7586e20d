"""Schemathesis sends what the API's own description allows, and what it forbids."""

import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests import web

pytestmark = pytest.mark.services

# A request that fits the description may still be refused, as for a time zone that does not exist.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


def test_every_answer_is_as_described_and_only_accepted_items_are_on_record(site, system):
    client, accepted = web.client(system, "sender"), set()
    description = schemathesis.openapi.from_dict(client.get("/api/openapi.json").json())
    description.app = client.app

    for path in ("/api/files", "/api/posts"):
        for mode in GenerationMode:

            @settings(max_examples=40)
            @given(description[path]["POST"].as_strategy(generation_mode=mode))
            def send(case):
                answer = case.call_and_validate(headers=dict(client.headers), checks=CHECKS)
                accepted.update(each["item"] for each in answer.json().get("items", ()))

            send()
    assert len(accepted) > 20
    assert {item for (item,) in site.sql("SELECT item::text FROM audit.items")} == accepted
