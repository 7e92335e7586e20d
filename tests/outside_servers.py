"""Real servers that stand for an operator's own: they need TLS and a password, and no keeper runs them."""

import dataclasses
import os
import secrets
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from deploy import kafka_server, postgres_server
from deploy.children import Child
from deploy.locks import open_lock
from deploy.programs import install_postgres
from deploy.service import HOST, USER, Access, free_ports


@dataclasses.dataclass(frozen=True)
class OutsideServer:
    address: str
    username: str
    password: str
    ca_file: Path


@dataclasses.dataclass(frozen=True)
class OutsideKafka(OutsideServer):
    mechanism: str = kafka_server.MECHANISM
    security_protocol: str = "SASL_SSL"


@dataclasses.dataclass(frozen=True)
class OutsidePostgres(OutsideServer):
    @property
    def url(self):
        """Checks the server's certificate."""
        server = f"postgresql://{self.username}:{self.password}@{self.address}/{postgres_server.DATABASE}"
        return f"{server}?sslmode=verify-full&sslrootcert={quote(str(self.ca_file))}"


@contextmanager
def outside_kafka(folder):
    access = _new_access(folder, 2)
    (folder / "keystore.pem").write_text(
        (folder / "server.key").read_text() + (folder / "server.crt").read_text()
    )
    tls = """
        listener.security.protocol.map=CLIENTS:SASL_SSL,CONTROLLER:SASL_PLAINTEXT
        ssl.keystore.type=PEM
        ssl.keystore.location=keystore.pem
        ssl.truststore.type=PEM
        ssl.truststore.location=ca.crt
    """
    with open_lock(folder / "lock") as lock:
        command = kafka_server.prepare(folder, access, lock.descriptor, tls)
    with _running(command, kafka_server.KAFKA):
        yield OutsideKafka(f"{HOST}:{access.ports[0]}", USER, access.password, folder / "ca.crt")


@contextmanager
def outside_postgres(folder):
    access = _new_access(folder, 1)
    with open_lock(folder / "lock") as lock:
        command = postgres_server.prepare(folder, access, lock.descriptor)
    data = folder / "data"
    for name in ("server.key", "server.crt"):
        os.chown((folder / name).rename(data / name), data.stat().st_uid, -1)
    (data / "pg_hba.conf").write_text(f"hostssl all all {HOST}/32 scram-sha-256\n")
    with _running(
        dataclasses.replace(command, arguments=(*command.arguments, "--ssl=on")), postgres_server.POSTGRES
    ):
        yield OutsidePostgres(f"{HOST}:{access.ports[0]}", USER, access.password, folder / "ca.crt")


def _new_access(folder, port_count):
    """Also makes an authority of its own, and the server's certificate."""
    folder.mkdir(parents=True, exist_ok=True)
    request = "req -x509 -newkey rsa:2048 -noenc -days 2 -config /dev/null"
    authority = "-subj /CN=authority -addext basicConstraints=critical,CA:TRUE -addext keyUsage=keyCertSign"
    server = f"-subj /CN=server -addext subjectAltName=IP:{HOST},DNS:localhost -CA ca.crt -CAkey ca.key"
    for name, options in (("ca", authority), ("server", server)):
        arguments = f"{request} {options} -keyout {name}.key -out {name}.crt".split()
        Child((install_postgres() / "bin/openssl", *arguments), folder).run()
    return Access(secrets.token_hex(16), free_ports(port_count))


@contextmanager
def _running(command, service):
    server = command.start()
    try:
        said = []
        for line in server.stdout:
            said.append(line)
            if service.ready_line in line:
                break
        else:
            raise RuntimeError("".join(said))
        Thread(target=said.extend, args=(server.stdout,), daemon=True).start()
        yield
    finally:
        server.send_signal(command.abort_signal)
        server.wait()
