import pytest

from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.encoders.backbones import CLIP, folder


def test_a_chosen_folder_is_used_instead_of_a_download(tmp_path):
    (tmp_path / CLIP.name).mkdir(parents=True)
    for name in CLIP.files:
        (tmp_path / CLIP.name / name).touch()
    assert folder(CLIP, ModelSettings(backbones=tmp_path)) == tmp_path / CLIP.name


def test_a_chosen_folder_without_the_backbone_says_how_to_fill_it(tmp_path):
    with pytest.raises(UsageError, match=f"hf download {CLIP.name} --revision {CLIP.revision}"):
        folder(CLIP, ModelSettings(backbones=tmp_path))
