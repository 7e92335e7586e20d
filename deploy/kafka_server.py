"""Apache Kafka as a single KRaft node. Its settings are in kafka.properties."""

import secrets
import shutil
import signal
from pathlib import Path
from string import Template

from deploy.children import Child
from deploy.programs import install_kafka
from deploy.service import HOST, USER, Access, Service, publish, write_private
from schemas.limits import MAX_MESSAGE_BYTES

MECHANISM = "PLAIN"
_JAVA_OPTIONS = (
    *("-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError"),
    *("-XX:-UsePerfData", "-XX:+DisableAttachMechanism"),
    *("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"),
    *(
        "-Djava.net.preferIPv4Stack=true",
        "-Djava.io.tmpdir=scratch",
        "-Dlog4j2.configurationFile=log.properties",
    ),
)


def prepare(folder: Path, access: Access, lock: int, overrides: str = "") -> Child:
    """`overrides` are lines of properties that win over ours."""
    settings = _settings(access) + overrides
    write_private(folder / "server.properties", settings)
    shutil.copyfile(Path(__file__).with_name("kafka-log.properties"), folder / "log.properties")
    shutil.rmtree(folder / "scratch", ignore_errors=True)  # a killed server leaves unpacked libraries there
    (folder / "scratch").mkdir()
    if not (folder / "data").exists():
        _format(folder, settings, lock)
    return _java(folder, "kafka.Kafka", "server.properties")


def _settings(access: Access) -> str:
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    account = f'username="{USER}" password="{access.password}" user_{USER}="{access.password}"'
    return Template(Path(__file__).with_name("kafka.properties").read_text("utf-8")).substitute(
        host=HOST,
        port=access.ports[0],
        controller_port=access.ports[1],
        login=f"{module} required {account};",
        message_bytes=MAX_MESSAGE_BYTES + 2**20,  # room for keys, headers and the batch around a message
    )


def _format(folder: Path, settings: str, lock: int) -> None:
    write_private(folder / "scratch/format.properties", f"{settings}\nlog.dirs=scratch/data\n")
    options = ("--config=scratch/format.properties", f"--cluster-id={secrets.token_urlsafe(16)}")
    _java(folder, "kafka.tools.StorageTool", "format", *options).run(lock)
    publish(folder / "scratch/data", folder / "data")


def _java(folder: Path, *arguments: str) -> Child:
    programs = install_kafka()
    return Child((programs.java, *_JAVA_OPTIONS, "-cp", programs.jars / "*", *arguments), folder)


KAFKA = Service("kafka", 2, install_kafka, prepare, "Kafka Server started", signal.SIGTERM)
