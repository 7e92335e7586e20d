import pytest

from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.media.pages import read_page
from workers.smoking import smoking_detector


@pytest.fixture(scope="session")
def encoders():
    return Encoders(ModelSettings())


@pytest.fixture(scope="session")
def cascade(encoders):
    return smoking_detector(encoders, ModelSettings())


@pytest.fixture(scope="session")
def portraits(eval_data):
    """The paths of some pictures with smoking, and of some without."""
    folder = eval_data / "smoking/mendeley-smoker-detection/train"
    return [sorted(folder.glob(f"{name}_*.jpg"))[:8] for name in ("smoking", "notsmoking")]


@pytest.fixture(scope="session")
def smoker(portraits):
    return read_page(portraits[0][0]).image


@pytest.fixture(scope="session")
def bystander(portraits):
    return read_page(portraits[1][0]).image
