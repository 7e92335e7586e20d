"""The Dockerfile, the compose file and the manifests, checked with no Docker engine and no cluster."""

import json
import shutil
import subprocess
from contextlib import closing
from typing import get_args

import kubernetes_validate
import pytest
import yaml
from dockerfile_parse import DockerfileParser
from typer.main import get_command

from deploy.conda import install_packages
from deploy.programs import PINS
from schemas.cache import cache_folder
from schemas.settings import Settings
from schemas.values import Kind
from stream.cli import app
from stream.kafka.topics import LANES
from tests.sites import Site

DEPLOY = PINS.parent
PASSWORDS = "DATABASE_PASSWORD=0a1b\nKAFKA_PASSWORD=2c3d\n"
KEDA_MECHANISMS = {"PLAIN": "plaintext", "SCRAM-SHA-256": "scram_sha256", "SCRAM-SHA-512": "scram_sha512"}

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def checkers(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("checkers")
    pins = {
        path: sha256
        for sha256, path in map(str.split, (PINS / "checkers.sha256").read_text("utf-8").splitlines())
    }
    install_packages(pins, prefix, cache_folder() / "programs/packages")
    return prefix / "bin"


@pytest.fixture(scope="module")
def image():
    with (DEPLOY / "Dockerfile").open("rb") as file:
        yield DockerfileParser(fileobj=file)


@pytest.fixture
def compose(checkers, tmp_path):
    def read(passwords):
        shutil.copy(DEPLOY / "compose.yaml", tmp_path)
        (tmp_path / ".env").write_text(passwords, "utf-8")
        command = [checkers / "docker-compose", "config", "--format=json"]
        return subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)

    return read


@pytest.fixture
def services(compose):
    done = compose(PASSWORDS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="module")
def manifests(checkers):
    built = subprocess.check_output([checkers / "kustomize", "build", DEPLOY / "kubernetes"])
    return list(yaml.safe_load_all(built))


def of_kind(manifests, kind):
    return {each["metadata"]["name"]: each for each in manifests if each["kind"] == kind}


def containers(manifests):
    deployments = of_kind(manifests, "Deployment").items()
    return {name: each["spec"]["template"]["spec"]["containers"][0] for name, each in deployments}


def last_stage(image, instruction):
    steps = image.structure
    start = max(number for number, step in enumerate(steps) if step["instruction"] == "FROM")
    return [step["value"] for step in steps[start:] if step["instruction"] == instruction]


def parsed(arguments):
    """A command line's values, as `mediawatch` reads them. A wrong one raises."""
    name, *rest = arguments
    return get_command(app).commands[name].make_context(name, rest).params


def settings_from(folder, *environments):
    """A misspelt variable would be ignored in silence, so each must name a setting."""
    variables = {key: value for each in environments for key, value in each.items()}
    own = {key.removeprefix("MEDIAWATCH_"): value for key, value in variables.items() if "MEDIAWATCH_" in key}
    own.pop("SETTINGS", None)
    assert {key.split("__")[0].lower() for key in own} <= set(Settings.model_fields)
    with closing(Site(folder, **own)) as site:
        return site.settings


def test_image_runs_a_real_command_as_an_ordinary_user(image):
    [user] = last_stage(image, "USER")
    assert all(int(number) >= 1000 for number in user.split(":"))
    assert json.loads(*last_stage(image, "ENTRYPOINT"))[-1] == "mediawatch"
    assert parsed(json.loads(image.cmd)) == parsed(last_stage(image, "RUN")[-1].split()[1:]) == {}


def test_image_is_built_by_valid_shell_from_files_in_its_context(image):
    context = {
        line[1:] for line in (DEPLOY.parent / ".dockerignore").read_text("utf-8").split() if line[0] == "!"
    }
    for step in image.structure:
        if step["instruction"] == "RUN":
            subprocess.run(["sh", "-n", "-c", step["value"]], check=True)
        elif step["instruction"] == "COPY" and "--from" not in step["value"]:
            assert set(step["value"].split()[:-1]) <= {".", *context}


def test_compose_has_no_default_passwords(compose):
    for line in PASSWORDS.splitlines():
        done = compose(line)
        assert done.returncode
        assert "put it in deploy/.env" in done.stderr


def test_compose_publishes_the_console_alone_and_on_loopback(services, image, tmp_path):
    ports = [(name, p["host_ip"], p["target"]) for name, s in services.items() for p in s.get("ports", ())]
    assert ports == [("mediawatch", "127.0.0.1", settings_from(tmp_path, image.envs).console.port)]


def test_compose_gives_every_agent_the_brokers_login_and_one_home(services, image, tmp_path):
    broker = services["kafka"]["environment"]
    for name in ("mediawatch", *get_args(Kind)):
        settings = settings_from(tmp_path, image.envs, services[name]["environment"])
        login = f'user_{settings.kafka_username}="{settings.kafka_password.get_secret_value()}"'
        assert login in broker["KAFKA_LISTENER_NAME_CLIENTS_PLAIN_SASL_JAAS_CONFIG"]
        assert broker["KAFKA_ADVERTISED_LISTENERS"] == f"CLIENTS://{settings.kafka}"
        assert [(v["source"], v["target"]) for v in services[name]["volumes"]] == [
            ("home", str(settings.home))
        ]


@pytest.mark.parametrize("kind", get_args(Kind))
def test_each_agent_is_probed_at_the_file_that_it_touches(kind, services, manifests):
    container = containers(manifests)[f"{kind}-agent"]
    assert services[kind]["command"] == container["args"]
    call = parsed(container["args"])
    assert call["kind"] == kind
    assert f"find {call['pulse']} " in container["livenessProbe"]["exec"]["command"][-1]
    assert services[kind]["healthcheck"]["test"][-1] == container["livenessProbe"]["exec"]["command"][-1]


def test_probe_passes_only_on_a_fresh_pulse(manifests, tmp_path):
    command = containers(manifests)["post-agent"]["livenessProbe"]["exec"]["command"]
    pulse = tmp_path / "pulse"
    probe = [word.replace("/tmp/pulse", str(pulse)) for word in command]
    assert subprocess.call(probe) != 0
    pulse.touch()
    assert subprocess.call(probe) == 0
    subprocess.run(["touch", "--date=11 minutes ago", pulse], check=True)
    assert subprocess.call(probe) != 0


def test_manifests_fit_the_kubernetes_schemas(manifests):
    native = [each for each in manifests if not each["apiVersion"].startswith("keda.sh/")]
    assert {each["kind"] for each in native} == {
        "ConfigMap",
        "Deployment",
        "PersistentVolumeClaim",
        "Service",
    }
    for each in native:
        kubernetes_validate.validate(each, "1.37", strict=True)


def test_pods_run_as_the_images_user_with_probes(manifests, image):
    for deployment in of_kind(manifests, "Deployment").values():
        pod = deployment["spec"]["template"]["spec"]
        [container] = pod["containers"]
        assert ["{runAsUser}:{runAsGroup}".format(**pod["securityContext"])] == last_stage(image, "USER")
        assert {"startupProbe", "livenessProbe"} <= set(container)
        assert container["image"].startswith("registry.example.org/")


def test_pods_share_no_disk_and_sign_with_the_key_in_their_secret(manifests, image, tmp_path):
    [variables] = of_kind(manifests, "ConfigMap").values()
    settings = settings_from(tmp_path, image.envs, variables["data"])
    for name, deployment in of_kind(manifests, "Deployment").items():
        volumes = {each["name"]: each for each in deployment["spec"]["template"]["spec"]["volumes"]}
        mounted = {
            each["mountPath"]: volumes[each["name"]] for each in containers(manifests)[name]["volumeMounts"]
        }
        assert "secret" in mounted[str(settings.audit.key_file.parent)]
        assert {*mounted[str(settings.home)]} == {
            "name",
            "persistentVolumeClaim" if name == "up" else "emptyDir",
        }


def test_every_input_topic_scales_its_own_agents_up_to_its_partitions(manifests, image, tmp_path):
    [variables] = of_kind(manifests, "ConfigMap").values()
    settings = settings_from(tmp_path, image.envs, variables["data"])
    watched = []
    for scaled in of_kind(manifests, "ScaledObject").values():
        kind = parsed(containers(manifests)[scaled["spec"]["scaleTargetRef"]["name"]]["args"])["kind"]
        assert scaled["spec"]["maxReplicaCount"] + 1 == settings.partitions
        for trigger in scaled["spec"]["triggers"]:
            metadata = trigger["metadata"]
            assert trigger["authenticationRef"]["name"] in of_kind(manifests, "TriggerAuthentication")
            assert all(isinstance(value, str) for value in metadata.values())
            assert metadata["sasl"] == KEDA_MECHANISMS[settings.kafka_mechanism]
            watched.append((kind, metadata["topic"], metadata["consumerGroup"]))
    assert sorted(watched) == sorted((lane.kind, *[f"mediawatch.{lane.name}"] * 2) for lane in LANES)
