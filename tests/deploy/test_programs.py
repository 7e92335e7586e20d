import hashlib
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from deploy import programs
from deploy.conda import install_packages
from deploy.maven import fetch_jars
from schemas.errors import ServiceError

pytestmark = pytest.mark.services


def test_client_programs_run():
    assert b"(PostgreSQL) 18." in subprocess.check_output([programs.program("pg_dump"), "--version"])


def test_installs_at_once_finish_an_interrupted_one(tmp_path, monkeypatch):
    real = programs.install_postgres()
    half_done = tmp_path / "a cache/programs" / real.name
    (half_done / "bin").mkdir(parents=True)
    (half_done / "bin/psql").write_text("cut short")
    half_done.with_name("packages").symlink_to(real.with_name("packages"))  # spares the download
    monkeypatch.setenv("MEDIAWATCH_CACHE", str(tmp_path / "a cache"))
    command = [sys.executable, "-c", "from deploy.programs import program; program('psql')"]
    installs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [(install.communicate()[0], install.returncode) for install in installs] == [(b"", 0)] * 2
    assert b"(PostgreSQL)" in subprocess.check_output([half_done / "bin/psql", "--version"])


def test_package_with_another_hash_is_refused(tmp_path):
    listing = (programs.PINS / "postgres.sha256").read_text().split()
    path = next(word for word in listing if "/pgvector-" in word)
    with pytest.raises(ServiceError, match=r"(?i)hash|sha-?256"):
        install_packages({path: hashlib.sha256().hexdigest()}, tmp_path / "prefix", tmp_path / "downloads")
    assert not list(tmp_path.glob("prefix/lib/*"))


def test_jar_with_another_hash_is_refused(tmp_path):
    name = (programs.PINS / "kafka.sha256").read_text().split()[1]
    downloads = tmp_path / "downloads"
    subprocess.run(["cp", "-r", programs.install_kafka().jars.with_name("maven"), downloads], check=True)
    with pytest.raises(ServiceError, match="not the pinned"):
        fetch_jars(
            {name: hashlib.sha256().hexdigest()}, programs.install_java(), tmp_path / "jars", downloads
        )


def test_jars_are_asked_of_the_proxy_and_its_refusal_is_reported(tmp_path, monkeypatch):
    def refuse(proxy):
        with proxy, proxy.accept()[0] as connection:
            return connection.recv(1000)

    java = programs.install_java()
    proxy = socket.create_server(("127.0.0.1", 0))
    proxy.settimeout(60)
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
    monkeypatch.setenv("no_proxy", "localhost, .invalid")
    with ThreadPoolExecutor() as pool:
        request = pool.submit(refuse, proxy)
        with pytest.raises(ServiceError, match="Maven failed"):
            fetch_jars({}, java, tmp_path / "jars", tmp_path / "downloads")
        assert request.result().startswith(b"CONNECT ")
