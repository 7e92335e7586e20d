"""`python -m deploy.repin` rewrites pins/ with the newest builds of the versions named here."""

import asyncio
import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import BuildString, GenericVirtualPackage, PackageName, Version, solve

from deploy.conda import CHANNEL
from deploy.maven import run_maven, xml_coordinates
from deploy.programs import PINS, install_java

ENVIRONMENTS = {
    "postgres": ("postgresql 18.*", "pgvector"),
    "java": ("openjdk 25.*", "maven 3.*", "openssl >=3.2"),
    "ffmpeg": ("ffmpeg 9.*",),
    "checkers": ("docker-compose", "kustomize"),  # for the tests
    "seaweedfs": ("seaweedfs",),
}
JARS = ("org.apache.kafka:kafka_2.13:4.2.2", "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5")
OLDEST_MACHINE = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def solve_packages(specs: tuple[str, ...]) -> dict[str, str]:
    machine = [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
        for name, version in OLDEST_MACHINE.items()
    ]
    records = asyncio.run(solve([CHANNEL], specs, platforms=["linux-64", "noarch"], virtual_packages=machine))
    return {f"{record.subdir}/{record.file_name}": (record.sha256 or b"").hex() for record in records}


def resolve_jars(folder: Path) -> dict[str, str]:
    dependencies = "".join(f"<dependency>{xml_coordinates(name)}</dependency>" for name in JARS)
    options = ("-DincludeScope=runtime", "-DoutputDirectory=jars", "-Dmdep.useRepositoryLayout")
    project = f"<dependencies>{dependencies}</dependencies>"
    run_maven(install_java(), folder, project, "copy-dependencies", *options, expected=None)
    pins = {}
    for jar in (folder / "jars").rglob("*.jar"):
        *group, artifact, version = jar.parent.relative_to(folder / "jars").parts
        pins[f"{'.'.join(group)}:{artifact}:{version}"] = hashlib.sha256(jar.read_bytes()).hexdigest()
    return pins


def write_pins(name: str, pins: dict[str, str]) -> None:
    (PINS / f"{name}.sha256").write_text("".join(f"{pins[path]}  {path}\n" for path in sorted(pins)), "utf-8")


if __name__ == "__main__":
    for environment, wanted in ENVIRONMENTS.items():
        write_pins(environment, solve_packages(wanted))
    with TemporaryDirectory() as scratch:
        write_pins("kafka", resolve_jars(Path(scratch)))
