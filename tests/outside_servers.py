"""Real servers that stand for an operator's own: they need TLS and a password, and no keeper runs them."""

import dataclasses
import os
import secrets
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Thread
from urllib.parse import quote

from kafka import KafkaAdminClient
from kafka.admin import UserScramCredentialUpsertion

from deploy import kafka_server, postgres_server
from deploy.children import Child
from deploy.locks import open_lock
from deploy.programs import install_postgres
from deploy.service import HOST, USER, Access, free_ports
from stream.kafka import broker

SCRAM = "SCRAM-SHA-512"
SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"


@dataclasses.dataclass(frozen=True)
class OutsideKafka:
    settings: dict
    """For a site."""
    brokers: dict
    """Each one's process, by its id."""


@contextmanager
def outside_kafka(folder):
    """Three brokers that take SCRAM. As by Kafka's defaults, a topic has one replica unless it asks."""
    access = _new_access(folder, 6)
    (folder / "keystore.pem").write_bytes(
        (folder / "server.key").read_bytes() + (folder / "server.crt").read_bytes()
    )
    nodes = {node: Access(access.password, access.ports[node::3]) for node in range(3)}
    voters = ",".join(f"{node}@{HOST}:{own.ports[1]}" for node, own in nodes.items())
    commands = {node: _broker(folder, node, own, voters) for node, own in nodes.items()}
    servers = tuple(f"{HOST}:{own.ports[0]}" for own in nodes.values())
    with _running(commands.values(), kafka_server.KAFKA) as brokers:
        trust = ssl.create_default_context(cafile=folder / "ca.crt")
        owner = broker.Access(servers, kafka_server.MECHANISM, USER, access.password, trust)
        password = secrets.token_hex(16)
        with KafkaAdminClient(**owner.client_options()) as admin:
            admin.alter_user_scram_credentials([UserScramCredentialUpsertion("client", SCRAM, password)])
        settings = {
            "kafka": ",".join(servers),
            "kafka_username": "client",
            "kafka_password": password,
            "kafka_mechanism": SCRAM,
            "kafka_ca_file": folder / "ca.crt",
        }
        yield OutsideKafka(settings, dict(enumerate(brokers)))


def _broker(folder, node, access, voters):
    own = folder / str(node)
    own.mkdir()
    overrides = f"""
        node.id={node}
        controller.quorum.voters={voters}
        offsets.topic.replication.factor=3
        log.flush.interval.messages={2**63 - 1}
        broker.session.timeout.ms=5000
        listener.security.protocol.map=CLIENTS:SASL_SSL,CONTROLLER:SASL_PLAINTEXT
        listener.name.clients.sasl.enabled.mechanisms=PLAIN,{SCRAM}
        listener.name.clients.{SCRAM.lower()}.sasl.jaas.config={SCRAM_MODULE} required;
        ssl.keystore.type=PEM
        ssl.keystore.location=../keystore.pem
        ssl.truststore.type=PEM
        ssl.truststore.location=../ca.crt
    """
    with open_lock(own / "lock") as lock:
        command = kafka_server.prepare(own, access, lock.descriptor, overrides)
    # Each was formatted as a cluster of its own.
    (own / "data/meta.properties").write_text(f"version=1\ncluster.id=outside\nnode.id={node}\n", "utf-8")
    return command


@contextmanager
def outside_postgres(folder, *options):
    """Its URL, which checks the server's certificate."""
    access = _new_access(folder, 1)
    with open_lock(folder / "lock") as lock:
        command = postgres_server.prepare(folder, access, lock.descriptor)
    data = folder / "data"
    for name in ("server.key", "server.crt"):
        os.chown((folder / name).rename(data / name), data.stat().st_uid, -1)
    (data / "pg_hba.conf").write_text(f"hostssl all all {HOST}/32 scram-sha-256\n")
    command = dataclasses.replace(command, arguments=(*command.arguments, "--ssl=on", *options))
    with _running([command], postgres_server.POSTGRES):
        trust = f"sslmode=verify-full&sslrootcert={quote(str(folder / 'ca.crt'))}"
        yield f"{postgres_server.database_url(access)}?{trust}"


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
def _running(commands, service):
    servers = [command.start() for command in commands]
    try:
        with ThreadPoolExecutor() as waiting:
            list(waiting.map(partial(_await_line, service.ready_line), servers))
        yield servers
    finally:
        for command, server in zip(commands, servers, strict=True):
            server.send_signal(command.abort_signal)
            server.wait()


def _await_line(ready_line, server):
    said = []
    for line in server.stdout:
        said.append(line)
        if ready_line in line:
            return Thread(target=said.extend, args=(server.stdout,), daemon=True).start()
    raise RuntimeError("".join(said))
