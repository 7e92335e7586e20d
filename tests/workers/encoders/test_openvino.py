import os
import platform
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image

from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.encoders.openvino import load_int8
from workers.picture import Picture

COINS = files("skimage.data") / "coins.png"
EMBED_COINS = f"""
import sys
from PIL import Image
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.picture import Picture
encoders, coins = Encoders(ModelSettings(backend="openvino")), Image.open({str(COINS)!r}).convert("RGB")
vector = encoders.clip.embed([Picture(coins)])[0]
"""


def output_of(program, **variables):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | variables, stdout=-1, text=True, check=True).stdout


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAWATCH_CACHE", str(tmp_path))
    return []


def load_negation(builds, recipe="a recipe"):
    def build():
        from openvino import Model, opset13

        builds.append(recipe)
        time.sleep(0.2)
        number = opset13.parameter([1], np.float32)
        return Model([opset13.negative(number)], [number])

    return load_int8("negation", recipe, build, ModelSettings())(np.float32([2]))[0].tolist()


def test_those_who_ask_at_once_share_one_build(builds):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load_negation, [builds] * 4)) == [[-2]] * 4
    assert len(builds) == 1


def test_a_new_recipe_is_built_anew(builds):
    for recipe in ("one", "two", "one"):
        load_negation(builds, recipe)
    assert builds == ["one", "two"]


def test_a_build_that_was_cut_short_is_made_again(builds, tmp_path):
    load_negation(builds)
    (model,) = tmp_path.glob("int8/*/model.xml")
    model.write_text("<net")
    model.parent.rename(model.parent.with_suffix(".partial"))
    assert load_negation(builds) == [-2]
    assert len(builds) == 2


def test_a_read_only_cache_still_serves(builds, tmp_path, monkeypatch):
    load_negation(builds)
    (compiled,) = tmp_path.glob("int8/*/compiled-*/")
    shutil.rmtree(compiled)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write whatever the mode says
    assert load_negation(builds) == [-2]
    assert not compiled.exists()


def test_telemetry_is_off_whatever_the_environment_says():
    program = """
import workers.encoders, openvino_telemetry, huggingface_hub.constants as hub
print(openvino_telemetry.Telemetry.opted_out_by_env(), hub.HF_HUB_DISABLE_TELEMETRY)
"""
    assert output_of(program, OPENVINO_TELEMETRY_OPTOUT="0", HF_HUB_DISABLE_TELEMETRY="0") == "True True\n"


@pytest.mark.models
def test_serving_int8_does_not_import_torch():
    encoders = Encoders(ModelSettings(backend="openvino"))
    for encoder in (encoders.clip, encoders.siglip):
        encoder.embed([Picture(Image.new("RGB", (9, 9)))])
    program = (
        EMBED_COINS
        + """
encoders.siglip.leaving_out_each(*encoders.siglip.patches([Picture(coins)]))
print('torch' in sys.modules)
"""
    )
    assert output_of(program) == "False\n"


@pytest.mark.models
@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 saturates")
def test_a_cpu_without_vnni_gives_right_answers():
    program = EMBED_COINS + "print(encoders.clip.recipe['precision']['weight_bits'], *vector)"
    bits, *capped = map(float, output_of(program, ONEDNN_MAX_CPU_ISA="AVX2").split())
    exact = Encoders(ModelSettings(backend="torch")).clip.embed([Picture(Image.open(COINS).convert("RGB"))])
    assert bits == 7
    assert exact[0] @ capped > 0.97
