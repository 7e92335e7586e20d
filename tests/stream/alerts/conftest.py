import pytest

from stream.system import open_archive


@pytest.fixture
def archive(site):
    """The site without Kafka, whose topics take longer to make than most tests to run."""
    with open_archive(site.settings) as archive:
        yield archive
