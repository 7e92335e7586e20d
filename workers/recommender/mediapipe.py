"""Google's face models (Apache-2.0), taken from its own MediaPipe wheel.

The wheel is downloaded and never installed: it needs an old numpy, and OpenVINO runs its models as they are.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from filelock import FileLock

from schemas.cache import cache_folder
from schemas.errors import ServiceError, UsageError
from schemas.models import ModelSettings

RELEASE = "mediapipe==0.10.21"
NEAR, FAR = "face_detection_short_range.tflite", "face_detection_full_range_sparse.tflite"
MESH = "face_landmark.tflite"

_MEMBERS = {NEAR: "face_detection", FAR: "face_detection", MESH: "face_landmark"}
_WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
_ONE_WHEEL = "--no-deps --only-binary :all: --platform manylinux_2_28_x86_64 --python-version 3.11"


def face_model(name: str, settings: ModelSettings) -> Path:
    """Where a model's file is. The first call on a machine downloads them."""
    path = (settings.backbones or cache_folder()) / RELEASE.replace("==", "-") / name
    if path.exists():
        return path
    if settings.backbones:
        raise UsageError(f"{path}: is missing; copy it there from the wheel of {RELEASE}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / "lock"):
        if not path.exists():
            _download(path.parent)
    return path


def _download(folder: Path) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        pinned = Path(scratch, "pinned.txt")
        pinned.write_text(f"{RELEASE} --hash=sha256:{_WHEEL_SHA256}")
        # pip, because it honours the machine's mirror settings.
        pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", *_ONE_WHEEL.split()]
        done = subprocess.run([*pip, "-r", pinned, "-d", scratch], capture_output=True, text=True)
        if done.returncode:
            raise ServiceError(f"the face models in {RELEASE} could not be downloaded: {done.stderr[-500:]}")
        with ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name, module in _MEMBERS.items():
                Path(wheel.extract(f"mediapipe/modules/{module}/{name}", scratch)).rename(folder / name)
