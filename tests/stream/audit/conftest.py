import pytest

from stream.system import open_archive
from tests.audit_trail import fill


@pytest.fixture
def archive(site):
    with open_archive(site.settings) as archive:
        yield archive


@pytest.fixture
def trail(archive):
    return fill(archive)
