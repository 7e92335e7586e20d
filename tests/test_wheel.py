import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["importlinter"]["root_packages"]
FOR_CONTAINERS = re.compile(r"deploy/(\.|Dockerfile|compose\.yaml|kubernetes/|mediawatch\.toml)")
NOT_IMPORTED = {"aiokafka", "click", "itsdangerous", "packaging", "pip", "python-multipart"}
"""pyproject.toml says why each is there."""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from no more than Docker is given."""
    source = tmp_path_factory.mktemp("source")
    for line in (ROOT / ".dockerignore").read_text().split():
        if line.startswith("!"):
            copy = shutil.copytree if (ROOT / line[1:]).is_dir() else shutil.copy
            copy(ROOT / line[1:], source / line[1:])
    (source / "deploy/.env").write_text("DATABASE_PASSWORD=secret")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "--target=wheel"], cwd=source, check=True)
    with ZipFile(*source.glob("dist/*.whl")) as built:
        yield built


def files():
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def distribution(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_wheel_holds_every_migration_head_prompt_template_and_query_and_nothing_else(wheel):
    held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    wanted = {str(path.relative_to(ROOT)) for path in files()}
    assert held == {name for name in wanted if not FOR_CONTAINERS.match(name)}
    assert {".sql", ".safetensors", ".toml", ".html", ".sha256"} <= {Path(name).suffix for name in held}


def test_dependencies_are_those_that_the_code_imports():
    modules = {
        name.split(".")[0] for path in files() if path.suffix == ".py" for name in imported_modules(path)
    }
    providers = packages_distributions()
    imported = {distribution(providers[name][0]) for name in modules - {*sys.stdlib_module_names, *PACKAGES}}
    assert imported | NOT_IMPORTED == set(map(distribution, PROJECT["project"]["dependencies"]))
