import pytest

from tests.audit_trail import fill


@pytest.fixture
def trail(archive):
    return fill(archive)
