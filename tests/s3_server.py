"""A real S3 server, SeaweedFS, on loopback."""

import json
import secrets
import subprocess
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

from deploy.programs import install_seaweedfs
from deploy.service import HOST, free_ports
from schemas.bucket import BucketSettings
from tests.sites import eventually

_PORTS = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]


@contextmanager
def s3_bucket(folder):
    ports, secret = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True)), secrets.token_hex()
    user = {"name": "test", "credentials": [{"accessKey": "test", "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    options = ports | {
        "dir": ".",
        "ip": HOST,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    command = [install_seaweedfs(), "server", *(f"-{name}={value}" for name, value in options.items())]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            eventually(lambda: server.poll() is not None or _status(ports["s3.port"], "GET", "/"))
            assert _status(ports["filer.port"], "POST", "/buckets/media/") == 201
            endpoint = f"http://{HOST}:{ports['s3.port']}"
            yield BucketSettings(
                url="s3://media", endpoint=endpoint, access_key_id="test", secret_access_key=secret
            )
        finally:
            server.kill()


def _status(port, method, path):
    with suppress(ConnectionError), closing(HTTPConnection(HOST, port)) as connection:
        connection.request(method, path)
        return connection.getresponse().status
