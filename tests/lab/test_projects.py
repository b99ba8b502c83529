"""Real apps, installed as projects by the real managers."""

import json
import os
import subprocess

import pytest

from support import project_managers
from support.environments import base_python, call, install, virtual_environment
from support.program import ids

pytestmark = pytest.mark.full

# The requirement, the module that it gives, and the manager. poetry and pipenv use their caches.
APPS = [
    ("fastembed", "fastembed", "uv"),
    ("rembg[cpu]", "rembg", "uv"),
    ("chromadb", "chromadb", "uv"),
    ("faster-whisper", "faster_whisper", "uv"),
    ("onnx-asr[cpu]", "onnx_asr", "uv"),
    ("magika", "magika", "poetry"),
    ("piper-tts", "piper", "poetry"),
    ("flashrank", "flashrank", "poetry"),
    ("markitdown", "markitdown", "pdm"),
    ("kokoro-onnx", "kokoro_onnx", "pdm"),
    ("nudenet", "nudenet", "pdm"),
    ("light-embed", "light_embed", "pixi"),
    ("ddddocr", "ddddocr", "pixi"),
    ("openwakeword", "openwakeword", "pipenv"),
    ("onnxruntime-extensions onnxruntime", "onnxruntime_extensions", "pipenv"),
    ("rapidocr-onnxruntime", "rapidocr_onnxruntime", "pip"),
    ("magika", "magika", "conda"),
]


class Project:
    def __init__(self, ortvet, manager):
        self.ortvet, self.manager, self.path = ortvet, manager, ortvet.cwd
        places = {
            "POETRY_VIRTUALENVS_PATH": str(ortvet.home / "poetry"),
            "WORKON_HOME": str(ortvet.home / "pipenv"),
            "CONDA_ENVS_DIRS": str(ortvet.home / "conda"),
        }
        self.env = project_managers.variables("pip" if manager == "conda" else manager) | places
        ortvet.env |= places | {"PATH": self.env["PATH"]}

    def call(self, *command):
        return call(*command, env=self.env, cwd=self.path)

    def create(self, *requirements):
        """Returns the command that starts the project's Python."""
        python, manager = base_python("3.11"), self.manager
        head = '[project]\nname = "demo"\nversion = "1"\nrequires-python = "==3.11.*"\n'
        head += f"dependencies = {json.dumps(requirements)}\n"
        pyproject = self.path / "pyproject.toml"
        if manager == "uv":
            pyproject.write_text(head)
            self.call("uv", "sync", "--python", python)
        elif manager == "poetry":
            pyproject.write_text(head + "[tool.poetry]\npackage-mode = false\n")
            self.call("poetry", "env", "use", python)
            self.call("poetry", "install")
        elif manager == "pdm":
            pyproject.write_text(head + "[tool.pdm]\ndistribution = false\n")
            self.call("pdm", "venv", "create", python)
            self.call("pdm", "install")
        elif manager == "pixi":
            (self.path / "no-mapping.json").write_text("{}")
            workspace = '[workspace]\nchannels = ["conda-forge"]\nplatforms = ["linux-64"]\n'
            workspace += 'conda-pypi-map = { conda-forge = "no-mapping.json" }\n'
            (self.path / "pixi.toml").write_text(workspace + '[dependencies]\npython = "3.11.*"\n')
            self.call("pixi", "add", "--pypi", *requirements)
        elif manager == "pipenv":
            self.call("pipenv", "install", "--python", python, *requirements)
        elif manager == "conda":
            conda = ["python=3.11", "pip", {"pip": requirements}]
            file = {"name": "demo", "channels": ["conda-forge"], "dependencies": conda}
            (self.path / "environment.yml").write_text(json.dumps(file, indent=1))
            micromamba = call("sh", "-c", "command -v micromamba").strip()
            self.call(micromamba, "create", "--yes", "--file", "environment.yml")
            return [micromamba, "run", "--name", "demo", "python"]
        else:
            (self.path / "requirements.txt").write_text("\n".join(requirements))
            return [virtual_environment(self.path / ".venv", "3.11", *requirements)]
        return [manager, "run", "python"]


@pytest.mark.parametrize(("requirements", "module", "manager"), APPS)
def test_a_healthy_app_gets_no_alarm(ortvet, requirements, module, manager):
    project = Project(ortvet, manager)
    python = project.create(*requirements.split())
    code = f"import sys, onnxruntime, {module}; print(sys.prefix)"
    prefix = project.call(*python, "-c", code).splitlines()[-1]

    for flags in ([], ["--project", ".", "--require", "cpu", "--strict"]):
        report = ortvet.check(*flags)
        [environment] = report["environments"]
        assert (report["status"], ids(report)) == ("ok", [])
        assert "install.not-judged" not in ids(report, "info")
        assert environment["path"] == os.path.realpath(prefix) + "/bin/python"
        assert environment["project"]["manager"] == manager
    facts = ortvet.snapshot("--python", prefix)["facts"]["environments"][0]["project"]
    assert manager in ("pip", "conda") or "onnxruntime" in [one["name"] for one in facts["locked"]]


@pytest.mark.parametrize("manager", ["uv", "poetry"])
def test_a_fix_that_the_next_sync_undoes(ortvet, manager):
    project = Project(ortvet, manager)
    run = project.create("onnxruntime==1.16.3", "numpy")
    command = [*run, "-c", "import onnxruntime as ort; ort.OrtValue.ortvalue_from_shape_and_type([1], 'f')"]

    def log():
        return subprocess.run(command, env=project.env, cwd=project.path, capture_output=True).stderr

    assert ids(ortvet.check()) == ["ort.numpy-abi"]
    assert ortvet.explain(log())["findings"][0]["confirmation"] == "confirmed"
    python = ortvet.check()["environments"][0]["path"]
    install(project.path / python, "numpy<2")
    assert ids(ortvet.check()) == ["project.lock-broken"]
    project.call(manager, "sync")
    assert ids(ortvet.check()) == ["ort.numpy-abi"]


def test_a_runtime_that_was_swapped_by_hand(ortvet):
    project = Project(ortvet, "uv")
    project.create("magika")
    project.call("uv", "pip", "uninstall", "onnxruntime")
    project.call("uv", "pip", "install", "onnxruntime-openvino")
    assert ids(ortvet.check("--require", "openvino")) == ["project.lock-broken"]
    project.call("uv", "sync")
    assert ids(ortvet.check("--require", "openvino")) == ["ep.not-in-build"]


def test_a_runtime_from_an_extra_is_no_alarm(ortvet):
    project = Project(ortvet, "uv")
    project.create("numpy")
    project.call("uv", "add", "--optional", "intel", "onnxruntime-openvino")
    assert ids(ortvet.check("--require", "openvino")) == []


@pytest.mark.parametrize(
    ("app", "then", "flags", "code"),
    [
        ("fastembed", "onnxruntime-openvino==1.24.1", ["--require", "openvino"], "v != '1.24.1'"),
        ("rembg[cpu]", "onnxruntime==1.16.3", [], "tuple(map(int, v.split('.'))) >= (1, 23, 2)"),
    ],
)
def test_the_fix_keeps_to_what_the_app_requires(ortvet, app, then, flags, code):
    python = virtual_environment(ortvet.home / "env", "3.11", app)
    install(python, then)
    done = ortvet.run("fix", "--apply", "--yes", "--python", python, *flags, env=os.environ)
    assert done.returncode == 0, done.stderr
    assert ids(ortvet.check("--python", python, *flags)) == []
    module = app.split("[")[0]
    call(python, "-c", f"import {module}; from onnxruntime import __version__ as v; assert {code}")
