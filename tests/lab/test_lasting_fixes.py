"""Fixes in real projects, with the real managers and real apps."""

import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from lab.recipe import HERE, tomllib
from support.kept import kept
from support.managed_project import ManagedProject, entries
from support.program import ids

PROJECTS = tomllib.loads((HERE / "broken_projects.toml").read_text())
# scripts/test runs this one too.
QUICK = ("numpy-2-with-an-old-runtime", "uv")


def download_model(directory):
    """One real model, in the layout that both fastembed and chromadb read."""
    snapshot_download(
        "Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "*.txt", "onnx/model.onnx"], local_dir=directory
    )
    for path in [*directory.glob("*.json"), directory / "vocab.txt"]:
        shutil.copy(path, directory / "onnx")


def models():
    return kept("minilm", download_model)


class Broken:
    def __init__(self, name, style, ortvet):
        self.case, self.ortvet = PROJECTS[name], ortvet
        self.provider = self.case.get("provider", "CPU")
        # A space, so that every command is shown to be quoted.
        self.project = project = ManagedProject(
            ortvet.home / "my-service" if style in ("pixi", "conda") else ortvet.home / "my service", style
        )
        for requirements in filter(None, [self.case.get("first"), self.case["requirements"]]):
            project.write(requirements, self.case.get("pythons", ">=3.11,<3.13"))
            if not project.python.exists():
                project.make_environment()
            project.lock()
            project.sync()
        ortvet.cwd = project.directory

    def app(self, project=None):
        return (project or self.project).run(
            HERE / "programs/run_app.py",
            self.case["app"],
            self.provider,
            models() if self.case["app"] in ("fastembed", "chromadb") else "",
        )

    def assert_works(self, when, project=None):
        done = self.app(project)
        assert done.returncode == 0, f"{when}\n{done.stderr}"

    def goal(self):
        return ["--require", self.provider.lower(), "--probe-timeout", 240]

    def check(self):
        return self.ortvet.check(*self.goal(), env=self.project.variables)

    def fix(self, *flags, **variables):
        return self.ortvet.run("fix", *self.goal(), *flags, env=self.project.variables | variables)


def comments(path: Path):
    return re.findall(r"#.*", path.read_text())


@pytest.mark.parametrize(
    ("name", "style"),
    [
        pytest.param(name, style, marks=[] if (name, style) == QUICK else pytest.mark.full)
        for name, case in PROJECTS.items()
        for style in case["styles"]
    ],
)
def test_one_fix_lasts(name, style, ortvet):
    broken = Broken(name, style, ortvet)
    project = broken.project
    assert broken.app().returncode != 0
    assert ids(broken.check())[0] == broken.case["finding"]
    before = comments(project.manifest)

    done = broken.fix("--apply", "--edit-project", "--yes")
    assert (done.returncode, done.stdout[:2]) == (0, "OK"), done.stderr + done.stdout
    text = project.manifest.read_text()
    print(done.stderr, text)
    assert comments(project.manifest) == before
    assert [
        one for one in broken.case.get("kept", []) if one not in text and entries([one]) not in text
    ] == []
    broken.assert_works("after the fix")
    project.sync()
    broken.assert_works("after a sync")
    project.upgrade()
    broken.assert_works("after an upgrade")
    assert ids(broken.check()) == []
    broken.assert_works("in a new environment", project.fresh_copy(ortvet.home / "copy"))


@pytest.mark.full
@pytest.mark.parametrize("style", ["uv", "poetry", "pip"])
def test_without_the_flag_no_file_changes_and_the_printed_step_lasts(style, ortvet):
    broken = Broken("numpy-2-with-an-old-runtime", style, ortvet)
    project = broken.project
    before = project.files()
    done = broken.fix("--apply", "--yes")
    assert (done.returncode, project.files() == before) == (0, True), done.stderr
    broken.assert_works("after the fix")
    warning = done.stderr.partition("This fix will not last")[2].partition("\n\n")[0]
    assert "numpy<2" in warning, done.stderr
    if style == "pip":
        return
    assert ids(broken.check()) == ["project.lock-broken"]
    project.call("sh", "-ec", warning.partition("run:\n")[2])
    project.upgrade()
    broken.assert_works("after an upgrade")


@pytest.mark.full
@pytest.mark.parametrize("style", ["uv", "poetry", "pdm"])
def test_the_files_are_restored_if_the_manager_fails(style, ortvet):
    broken = Broken("the-app-overwrites-the-runtime", style, ortvet)
    project = broken.project
    # This requirement has no solution, so the manager fails after ortvet's own edits.
    project.manifest.write_text(
        project.manifest.read_text().replace('"fastembed",', '"fastembed", "tokenizers>=999",')
    )
    before, packages = project.files(), sorted(project.prefix.glob("lib/*/site-packages/*.dist-info"))
    done = broken.fix("--apply", "--edit-project", "--yes")
    assert (done.returncode, "The project's files are as they were" in done.stderr) == (1, True), done.stderr
    assert project.files() == before
    assert sorted(project.prefix.glob("lib/*/site-packages/*.dist-info")) == packages


@pytest.mark.full
def test_a_swap_outside_a_project_survives_the_apps_upgrade_and_can_be_undone(ortvet):
    broken = Broken("the-app-brings-the-cpu-wheel", "pip", ortvet)
    project = broken.project
    project.manifest.unlink()
    frozen = project.run("-m", "pip", "freeze").stdout
    done = broken.fix("--apply", "--yes")
    assert done.returncode == 0, done.stderr
    project.call(project.python, "-m", "pip", "check")
    project.call(project.python, "-m", "pip", "install", "--upgrade", "fastembed")
    broken.assert_works("after the app's upgrade")
    project.call("sh", "-ec", done.stderr.partition("To go back:")[2])
    assert project.run("-m", "pip", "freeze").stdout == frozen
    broken.provider = "CPU"
    broken.assert_works("after the undo")


@pytest.mark.full
@pytest.mark.parametrize("style", ["uv", "poetry", "pip"])
def test_a_project_can_return_to_the_cpu_wheel(style, ortvet):
    """Only the CPU wheel has the Azure provider."""
    broken = Broken("the-app-overwrites-the-runtime", style, ortvet)
    for provider in ("OpenVINO", "Azure"):
        broken.provider = provider
        done = broken.fix("--apply", "--edit-project", "--yes")
        print(done.stderr, done.stdout)
    broken.provider = "CPU"
    copy = broken.project.fresh_copy(ortvet.home / "copy")
    broken.assert_works("in a new environment", copy)
    assert [
        path.name.partition("-")[0] for path in copy.prefix.glob("lib/*/site-packages/onnxruntime*-info")
    ] == ["onnxruntime"]
