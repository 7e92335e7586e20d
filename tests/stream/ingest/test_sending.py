import pytest

from schemas.errors import ServiceError
from schemas.messages import Origin
from stream.ingest.files import Reading
from stream.ingest.streamed import send_files
from stream.system import open_archive
from tests import samples


@pytest.mark.services
def test_a_file_is_refused_before_it_is_copied_to_a_full_disk(site):
    site.environment["MEDIAWATCH_AUDIT__RESERVE_GB"] = "1e9"
    picture = str(samples.write_picture(site.folder / "a.png"))
    with open_archive(site.settings) as archive, pytest.raises(ServiceError, match="intake has stopped"):
        list(send_files(archive, [picture], Reading(Origin(feed="f")), lambda *_: None))
    assert [file.name for file in (site.settings.home / "media").iterdir()] == ["store-id"]
