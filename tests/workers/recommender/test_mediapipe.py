from zipfile import ZipFile

import pytest

from schemas.errors import ServiceError
from schemas.models import ModelSettings
from workers.learning.trained import digest
from workers.recommender import mediapipe


def test_only_the_pinned_wheel_is_unpacked_and_a_failed_download_is_cleared(tmp_path, monkeypatch, capfd):
    wheel = tmp_path / "mediapipe-0.10.21-py3-none-any.whl"
    with ZipFile(wheel, "w") as archive:
        about = "mediapipe-0.10.21.dist-info"
        archive.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
        for name, module in mediapipe._MEMBERS.items():
            archive.writestr(f"mediapipe/modules/{module}/{name}", name)
    for name, value in {"MEDIAWATCH_CACHE": tmp_path, "PIP_FIND_LINKS": tmp_path, "PIP_NO_INDEX": 1}.items():
        monkeypatch.setenv(name, str(value))

    with pytest.raises(ServiceError, match="could not be downloaded"):
        mediapipe.face_model(mediapipe.MESH, ModelSettings())
    assert not list(tmp_path.rglob("*.tflite"))

    monkeypatch.setattr(mediapipe, "_WHEEL_SHA256", digest(wheel))
    path = mediapipe.face_model(mediapipe.MESH, ModelSettings())
    assert path.read_text() == mediapipe.MESH
    assert not any(each.is_dir() for each in path.parent.iterdir())
    output, errors = capfd.readouterr()
    assert not output
    assert "DO NOT MATCH THE HASHES" in errors
