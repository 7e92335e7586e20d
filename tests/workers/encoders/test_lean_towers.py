import pytest
import torch

from schemas.models import ModelSettings
from workers.encoders.backbones import CLIP, SIGLIP
from workers.encoders.calibration import calibration_pixels
from workers.encoders.lean_towers import LeanClip, LeanSiglip
from workers.encoders.towers import ImageTower, load_model


@pytest.mark.models
@pytest.mark.parametrize(("backbone", "lean"), [(CLIP, LeanClip), (SIGLIP, LeanSiglip)])
@torch.no_grad()
def test_before_rounding_a_lean_tower_answers_as_open_clip(backbone, lean):
    model, pixels = load_model(backbone, ModelSettings()), torch.from_numpy(calibration_pixels()[:1])
    expected = ImageTower(model)(pixels)
    torch.testing.assert_close(lean(model)(pixels), expected, atol=2e-3, rtol=0)
