import shutil
import socket
import subprocess
import sys

import pytest

from deploy.programs import install_postgres
from schemas.cache import cache_folder

pytestmark = pytest.mark.services


@pytest.mark.models
def test_download_runs_every_model_and_names_the_folders_to_copy(own_site):
    from huggingface_hub.constants import HF_HUB_CACHE

    folders = [line.rsplit(" (", 1)[0].strip() for line in own_site.call("download").stdout.splitlines()[1:]]
    assert folders == [str(cache_folder()), HF_HUB_CACHE]


def test_programs_of_a_copied_cache_work_with_no_network(tmp_path):
    original = install_postgres()
    copy = tmp_path / "copy/programs" / original.name
    shutil.copytree(original, copy, symlinks=True)
    copy.with_name("packages").symlink_to(original.with_name("packages"))  # spares copying a gigabyte
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{nowhere.getsockname()[1]}"
        offline = {"MEDIAWATCH_CACHE": str(tmp_path / "copy"), "https_proxy": proxy, "HTTPS_PROXY": proxy}
        install = [sys.executable, "-c", "from deploy.programs import install_postgres; install_postgres()"]
        subprocess.run(install, env=offline, check=True)
    assert (copy / "installed").read_text("utf-8") == str(copy)
    assert b"(PostgreSQL)" in subprocess.check_output([copy / "bin/psql", "--version"])
