"""`--resolve` and real locks against uv itself, on sets of real apps."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from lab.recipe import tomllib
from support import project_managers
from support.environments import UV, call
from support.program import ids

pytestmark = pytest.mark.full

SETS = tomllib.loads((Path(__file__).parent / "app_sets.toml").read_text())["set"]
# Our tag, and uv's name for it.
PLATFORMS = {
    "manylinux_2_35_x86_64": "x86_64-manylinux_2_35",
    "musllinux_1_2_x86_64": "x86_64-unknown-linux-musl",
    "win_amd64": "x86_64-pc-windows-msvc",
    "macosx_14_0_arm64": "aarch64-apple-darwin",
}
NOT_FROM_WHEELS = {"install.no-wheel", "install.source-fallback", "install.dependency-conflict"}
RUNTIME = re.compile(r"onnxruntime(-(gpu|openvino|directml|silicon|training|training-cpu|rocm|coreml))?==")
each_set = pytest.mark.parametrize(
    "one", SETS, ids=lambda one: "+".join([*one["requirements"], one["python"]])
)


def uv(*arguments, **options):
    variables = project_managers.variables("uv") | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.run([UV, *arguments], env=variables, capture_output=True, text=True, **options)


def compiled(requirements, python, platform, *flags):
    """The pins that uv finds from wheels alone, or None."""
    target = ["--python-platform", PLATFORMS[platform], "--python-version", f"{python}.99"]
    done = uv("pip", "compile", "-", "--only-binary", ":all:", *target, *flags, input=requirements)
    assert done.returncode == 0 or "No solution found" in done.stderr, done.stderr
    return set(re.findall(r"^[\w.-]+==\S+", done.stdout, re.M)) if done.returncode == 0 else None


def assert_agrees(report, platform, pins):
    found = {finding["id"] for finding in report["findings"] if finding["environment"] == platform}
    assert bool(found & NOT_FROM_WHEELS) == (pins is None), (platform, report["findings"])
    if pins is not None:
        environment = next(one for one in report["environments"] if one["id"] == platform)
        assert {one["requirement"] for one in environment["install"]} == pins
        assert ("ort.conflicting-packages" in found) == (len(list(filter(RUNTIME.match, pins))) > 1)
        assert environment["status"] != "unknown"


def on_every_platform(ortvet, python, *arguments):
    target = ["--platform", ",".join(PLATFORMS), "--python-version", python]
    return ortvet.check(*arguments, *target, env=project_managers.variables("uv"))


@each_set
def test_resolve_agrees_with_uv(one, ortvet):
    requirements = "\n".join(one["requirements"])
    (ortvet.cwd / "requirements.txt").write_text(requirements)
    report = on_every_platform(ortvet, one["python"], "-r", "requirements.txt", "--resolve")
    for platform in PLATFORMS:
        assert_agrees(report, platform, compiled(requirements, one["python"], platform))


@each_set
def test_a_lock_agrees_with_uv(one, ortvet):
    """uv is asked about the locked releases, since a lock cannot go back to a release that has a wheel."""
    # With `environments`, uv locks for a Python that is not installed.
    (ortvet.cwd / "pyproject.toml").write_text(
        '[project]\nname = "demo"\nversion = "0"\nrequires-python = ">=3.8"\n'
        f"dependencies = {json.dumps(one['requirements'])}\n"
        f"[tool.uv]\nenvironments = [\"python_version == '{one['python']}'\"]\n"
    )
    done = uv("lock", "--no-build", cwd=ortvet.cwd)
    if "No solution found" in done.stderr:
        pytest.skip("uv makes no lock for this set")
    assert done.returncode == 0, done.stderr
    exported = uv("export", "--frozen", "--no-hashes", cwd=ortvet.cwd, check=True).stdout
    uv("export", "--frozen", "--output-file", "pylock.toml", cwd=ortvet.cwd, check=True)
    reports = [on_every_platform(ortvet, one["python"], "-r", name) for name in ("uv.lock", "pylock.toml")]
    for platform in PLATFORMS:
        pins = compiled(exported, one["python"], platform, "--no-deps")
        for report in reports:
            assert_agrees(report, platform, pins)


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_resolve_in_a_real_environment(installer, ortvet):
    call(sys.executable, "-m", "venv", ortvet.cwd / "env")
    variables = project_managers.variables(installer)

    def resolved(requirements, **more):
        return ortvet.check("--python", "env", "--install", requirements, "--resolve", env=variables | more)

    healthy = resolved("magika")
    assert (healthy["status"], healthy["summary"].split()[0]) == ("ok", installer)
    assert ids(resolved("magika onnxruntime-openvino")) == ["ort.conflicting-packages"]
    assert ids(resolved("magika==0.6.1 onnxruntime==1.17.3 numpy==2.2.6")) == ["ort.numpy-abi"]

    lacking = resolved("onnxruntime-directml")
    assert (ids(lacking), "onnxruntime-directml" in lacking["summary"]) == (["install.no-wheel"], True)
    conflict = resolved("magika==0.6.1 onnxruntime==1.16.3")
    assert (ids(conflict), "onnxruntime" in conflict["summary"]) == (["install.dependency-conflict"], True)

    # The installer would run this file, if it were given the directory.
    (ortvet.cwd / "mine").mkdir()
    (ortvet.cwd / "mine/setup.py").write_text(f"open({str(ortvet.cwd / 'built')!r}, 'w')")
    assert resolved("./mine numpy")["status"] == "unknown"
    assert not (ortvet.cwd / "built").exists()

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/simple"
        offline = resolved(f"magika --index-url {index}", UV_HTTP_RETRIES="0", PIP_RETRIES="1")
    assert offline["summary"] == f"{installer} could not reach the package index."
    assert "secret" not in json.dumps(offline)
