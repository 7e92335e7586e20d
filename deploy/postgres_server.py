"""PostgreSQL with pgvector: one database, owned by a role that is no superuser."""

import os
import shutil
import signal
from pathlib import Path

from deploy.children import NOBODY, Child
from deploy.programs import install_postgres
from deploy.service import HOST, USER, Access, Service, publish

DATABASE = "mediawatch"


def database_url(access: Access) -> str:
    return f"postgresql://{USER}:{access.password}@{HOST}:{access.ports[0]}/{DATABASE}"


def prepare(folder: Path, access: Access, lock: int) -> Child:
    data = folder / "data"
    if not data.exists():
        _create_cluster(data, lock)
    _hand_over(data)
    (data / "postmaster.pid").unlink(missing_ok=True)  # its process is gone, and another may have the number
    # Set on each start, so that a lost access.json loses no data. The superuser has no password, so no login.
    _run_sql(data, lock, f"ALTER ROLE {USER} PASSWORD '{access.password}'")
    settings = (f"--listen_addresses={HOST}", f"--port={access.ports[0]}", "--unix_socket_directories=")
    return _command("postgres", data, *settings)


def _create_cluster(data: Path, lock: int) -> None:
    draft = data.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    _hand_over(draft)
    options = ("--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=builtin")
    # A failed statement or its detail can quote content, which erasure could not reach in a log.
    quiet = ("--set=log_min_error_statement=panic", "--set=log_error_verbosity=terse")
    _command("initdb", draft, *options, *quiet, "--auth=reject", "--set=jit=off").run(lock)
    (draft / "pg_hba.conf").write_text(f"host all all {HOST}/32 scram-sha-256\n", "utf-8")
    _run_sql(
        draft, lock, f"CREATE ROLE {USER} LOGIN CREATEDB CREATEROLE\nCREATE DATABASE {DATABASE} OWNER {USER}"
    )
    publish(draft, data)


def _run_sql(data: Path, lock: int, lines: str) -> None:
    _command("postgres", data, "--single", "--exit_on_error=on", "postgres").run(lock, stdin=f"{lines}\n")


def _command(name: str, data: Path, *options: str) -> Child:
    arguments = (str(install_postgres() / "bin" / name), *options)
    return Child(arguments, data, {"PGDATA": "."}, as_nobody=os.geteuid() == 0, abort_signal=signal.SIGQUIT)


def _hand_over(data: Path) -> None:
    """PostgreSQL refuses to run as root, and wants its data to be its own and closed."""
    data.chmod(0o700)
    if os.geteuid() == 0 and data.stat().st_uid != NOBODY:
        for path in (*data.rglob("*"), data):
            os.lchown(path, NOBODY, NOBODY)


POSTGRES = Service("postgres", 1, install_postgres, prepare, "ready to accept connections", signal.SIGINT)
