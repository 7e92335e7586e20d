"""Fetch exact jars with Maven itself, which honours the mirrors and proxies in ~/.m2/settings.xml."""

import hashlib
import shutil
import ssl
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from rich.console import Console
from rich.progress import Progress

from deploy.children import Child
from schemas.errors import ServiceError

PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
_STORE_PASSWORD = "public"  # Java insists on one, though the store holds only public certificates


def fetch_jars(pins: dict[str, str], java: Path, jars: Path, downloads: Path) -> None:
    """`pins` maps "group:artifact:version" to its SHA-256. Finished downloads are kept for the next try."""
    jars.mkdir()
    items = "".join(f"<artifactItem>{xml_coordinates(name)}</artifactItem>" for name in pins)
    configuration = f"<configuration><artifactItems>{items}</artifactItems></configuration>"
    project = f"<build><plugins><plugin>{xml_coordinates(PLUGIN)}{configuration}</plugin></plugins></build>"
    run_maven(java, downloads, project, "copy", f"-DoutputDirectory={jars}", expected=len(pins))
    for name, pinned in pins.items():
        _, artifact, version = name.split(":")
        found = hashlib.sha256((jars / f"{artifact}-{version}.jar").read_bytes()).hexdigest()
        if found != pinned:
            shutil.rmtree(downloads)
            raise ServiceError(f"{name} has the SHA-256 {found}, not the pinned {pinned}")


def run_maven(java: Path, folder: Path, project: str, goal: str, *options: str, expected: int | None) -> None:
    """Run a goal of the dependency plugin in `folder`, with a progress bar over the `expected` jars."""
    folder.mkdir(parents=True, exist_ok=True)
    identity = f"<modelVersion>4.0.0</modelVersion>{xml_coordinates('mediawatch:jars:1')}"
    (folder / "pom.xml").write_text(f"<project>{identity}{project}</project>", "utf-8")
    _write_trust_store(java, folder)
    trust = f"-Djavax.net.ssl.trustStore=trusted.p12 -Djavax.net.ssl.trustStorePassword={_STORE_PASSWORD}"
    maven = Child(
        (
            *(java / "bin/mvn", "--batch-mode", "--strict-checksums", "--update-snapshots"),
            *("-Dmaven.repo.local=repository", f"{PLUGIN}:{goal}", *options),
        ),
        folder,
        {
            "JAVA_HOME": str(java / "lib/jvm"),
            "MAVEN_OPTS": f"{trust} {_proxy_options()} -XX:TieredStopAtLevel=1",
        },
    )
    errors = []
    with maven.start() as process, Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Jars", total=expected)
        for line in process.stdout or ():
            progress.advance(task, "Configured Artifact" in line)
            if not line.startswith(("[INFO]", "[WARNING]", "WARNING")):
                errors.append(line.strip())
    if process.returncode:
        raise ServiceError(f"Maven failed: {' '.join(errors)[:1000]}")


def xml_coordinates(name: str) -> str:
    group, artifact, version = name.split(":")
    return f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"


def _proxy_options() -> str:
    """Java does not read HTTPS_PROXY and NO_PROXY."""
    proxies = getproxies()
    if "https" not in proxies:
        return ""
    proxy = urlsplit(f"//{proxies['https'].split('://')[-1]}")
    direct = "|".join(f"*{host}" for host in proxies.get("no", "").replace(",", " ").split())
    return (
        f"-Dhttps.proxyHost={proxy.hostname} -Dhttps.proxyPort={proxy.port or 80} "
        f"-Dhttp.nonProxyHosts={direct} -Daether.connector.http.useSystemProperties=true"
    )


def _write_trust_store(java: Path, folder: Path) -> None:
    """Java reads neither the machine's certificates nor SSL_CERT_FILE, so hand them over in its format."""
    machine = ssl.get_default_verify_paths()
    files = [Path(machine.cafile or java / "ssl/cacert.pem")]
    files += Path(machine.capath).glob("*.[0-9]") if machine.capath else []
    certificates = "\n".join(
        file.read_text(errors="replace", encoding="utf-8") for file in files if file.exists()
    )
    export = ("pkcs12", "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-out", "trusted.p12")
    Child((java / "bin/openssl", *export, "-passout", f"pass:{_STORE_PASSWORD}"), folder).run(
        stdin=certificates
    )
