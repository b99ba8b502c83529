"""Which environment a project has, and when ortvet takes it. The projects' files are constructed, and the
interpreters are real. tests/lab/test_projects.py asks the real managers."""

import base64
import hashlib
import json
import os
import shutil
import sys
import venv

import pytest

from support.environments import site_packages
from support.program import ids

PYPROJECT = '[project]\nname = "My_App"\nversion = "1"\ndependencies = ["numpy"]\n'
UV_LOCK = """version = 1
requires-python = ">=3.9"
[[package]]
name = "my-app"
version = "1"
source = { virtual = "." }
dependencies = [{ name = "numpy" }]
[[package]]
name = "numpy"
version = "%s"
source = { registry = "https://bob:secret@index.example/simple" }
wheels = [{ url = "https://bob:secret@index.example/numpy-%s-py3-none-any.whl" }]
"""
UV = {"pyproject.toml": PYPROJECT, "uv.lock": UV_LOCK % ("1.26.4", "1.26.4")}
POETRY = {"pyproject.toml": PYPROJECT + "[tool.poetry]\n"}
SERIES = "{}.{}".format(*sys.version_info)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_environment(prefix, runtime=None):
    venv.create(prefix, symlinks=True)
    python = prefix / "bin/python"
    if runtime is not None:
        write(site_packages(python), {"onnxruntime/__init__.py": runtime})
    return python


def short_hash(path):
    return base64.urlsafe_b64encode(hashlib.sha256(str(path).encode()).digest()).decode()[:8]


def only(report):
    [environment] = report["environments"]
    return environment


@pytest.mark.parametrize(
    ("manager", "files", "prefix", "env"),
    [
        ("uv", UV, "{app}/.venv", {}),
        ("uv", UV, "{app}/other", {"UV_PROJECT_ENVIRONMENT": "other"}),
        ("poetry", POETRY, "{app}/.venv", {}),
        ("poetry", POETRY, "{home}/.cache/pypoetry/virtualenvs/my-app-{hash}-py{series}", {}),
        (
            "poetry",
            POETRY | {"poetry.toml": "\ufeff[virtualenvs]\r\npath = '~/all'"},
            "{home}/all/my-app-{hash}-py{series}",
            {},
        ),
        ("pdm", {"pyproject.toml": PYPROJECT, ".pdm-python": "../far/bin/python\n"}, "{home}/far", {}),
        ("pixi", {"pixi.toml": '[workspace]\nplatforms = ["linux-64"]\n'}, "{app}/.pixi/envs/default", {}),
        ("pipenv", {"Pipfile": "[packages]\n"}, "{home}/.local/share/virtualenvs/my_app-{pipfile}", {}),
        ("pipenv", {"Pipfile": "[packages]\n", ".venv": "mine\n"}, "{home}/w/mine", {"WORKON_HOME": "~/w"}),
        ("pipenv", {"pyproject.toml": PYPROJECT + "\n[tool.pipenv]\n", ".venv": "mine\n"}, "{app}/mine", {}),
        (
            "pipenv",
            {
                "pyproject.toml": PYPROJECT,
                "pylock.toml": 'lock-version = "1.0"\ncreated-by = "pipenv"\n',
                ".venv": "../far\n",
            },
            "{home}/far",
            {},
        ),
        ("pip", {"pyproject.toml": PYPROJECT, ".venv": "../far\n"}, "{home}/far", {}),
        (
            "conda",
            {"environment.yml": "name: 'ml' # ours\ndependencies: [numpy]\n"},
            "{home}/miniforge3/envs/ml",
            {},
        ),
        ("conda", {"environment.yml": "prefix: ~/there\ndependencies: [numpy]\n"}, "{home}/there", {}),
        ("pip", {"requirements.txt": "numpy\n"}, "{app}/py311", {}),
        ("pip", UV, "{app}/venv", {}),
        ("pip", {}, "{app}/.venv", {}),
    ],
)
def test_each_manager_has_its_own_place_for_the_environment(ortvet, manager, files, prefix, env):
    app = ortvet.home / "my app"
    write(app, files)
    names = {"hash": short_hash(app), "pipfile": short_hash(app / "Pipfile"), "series": SERIES}
    python = make_environment(app / prefix.format(app=app, home=ortvet.home, **names))
    found = only(ortvet.check("--project", app, "--no-run", env=env))
    assert (found["path"], found["chosen_because"]) == (str(python), "named_project")
    assert (found["project"]["directory"], found["project"]["manager"]) == (str(app), manager)


def test_a_member_of_a_uv_workspace_has_the_environment_of_the_workspace(ortvet):
    workspace = '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/out"]\n'
    members = {f"libs/{name}/pyproject.toml": PYPROJECT for name in ("in", "out")}
    write(ortvet.cwd, {"pyproject.toml": workspace, **members})
    python = make_environment(ortvet.cwd / ".venv")
    assert only(ortvet.check("--project", "libs/in", "--no-run"))["path"] == str(python)
    assert not only(ortvet.check("--project", "libs/out", "--no-run"))["project"]["has_environment"]


def test_a_custom_node_of_comfyui_has_the_embedded_python(ortvet):
    files = ["ComfyUI/main.py", "ComfyUI/requirements.txt", "ComfyUI/custom_nodes/a/requirements.txt"]
    write(ortvet.cwd, dict.fromkeys(files, "numpy\n"))
    python = make_environment(ortvet.cwd / "python_embeded")
    assert only(ortvet.check("--project", ".", "--no-run"))["path"] == str(python)
    ortvet.cwd /= "ComfyUI/custom_nodes/a"
    assert only(ortvet.check("--no-run"))["path"] == str(python)


def test_what_is_no_project_is_refused(ortvet):
    assert "nowhere does not exist" in ortvet.refusal("--project", "nowhere")
    assert "has no pyproject.toml" in ortvet.refusal("--project", ".")
    write(ortvet.cwd, UV | {"src/app.py": ""})
    assert f"inside the project {ortvet.cwd}" in ortvet.refusal("--project", "src")


def test_a_project_without_an_environment_names_its_sync_command(ortvet):
    write(ortvet.cwd, UV)
    report = ortvet.check()
    assert ids(report) == ["ort.not-installed"]
    assert report["summary"] == f"The uv project in {ortvet.cwd} has no environment yet."
    assert "`uv sync`" in report["plan"][0]["summary"]
    assert only(ortvet.check("--install", "numpy", "--no-run"))["chosen_because"] == "shell"


def test_the_order_of_the_defaults(ortvet, python):
    write(ortvet.cwd, UV | {"src/app.py": ""})
    own = make_environment(ortvet.cwd / ".venv")
    ortvet.cwd /= "src"

    def chosen(**env):
        found = only(ortvet.check("--no-run", env={"PATH": python.parent, "ORTVET_DISCOVER": "false", **env}))
        return found["path"], found["chosen_because"]

    assert chosen() == (str(own), "surrounding_project")
    assert chosen(VIRTUAL_ENV=python.parents[1]) == (str(python), "activated")
    assert chosen(CONDA_PREFIX=python.parents[1], CONDA_DEFAULT_ENV="base")[0] == str(own)
    for name in ("text", "markdown"):
        assert "because the working directory is in" in ortvet.run("--no-run", "--format", name).stdout
    write(site_packages(python), {"onnxruntime/__init__.py": ""})
    assert chosen() == (str(python), "shell_with_runtime")


def test_a_named_environment_knows_its_project(ortvet):
    app = ortvet.home / "app"
    write(app, {"requirements.txt": "# ours\n-r more.txt\nnumpy<2\n", "more.txt": "\n\nonnx\n"})
    python = make_environment(app / ".venv")
    project = ortvet.snapshot("--python", python, "--no-run")["facts"]["environments"][0]["project"]
    lines = [(one["text"], one["line"]) for one in project["manifest"]["requirements"]]
    assert (project["manifest_file"], lines) == ("requirements.txt", [("onnx", 0), ("numpy<2", 3)])


@pytest.mark.parametrize("writable", ["", ".venv", "pyproject.toml", "uv.lock"])
def test_a_project_that_was_found_unasked_must_be_trusted(ortvet, writable):
    mark = ortvet.home / "ran"
    write(ortvet.cwd, UV)
    make_environment(ortvet.cwd / ".venv", f"open({str(mark)!r}, 'w')")
    (ortvet.cwd / writable).chmod(0o777)
    assert (ortvet.check()["status"], mark.exists()) == ("unknown", False)
    ortvet.check("--project", ".")
    assert mark.exists()


def test_the_working_directory_is_used_only_if_it_is_trusted(ortvet):
    write(ortvet.cwd, UV | {"onnxruntime.py": ""})
    make_environment(ortvet.cwd / ".venv", "")
    assert only(ortvet.check())["context"]["cwd"] == str(ortvet.cwd)
    (ortvet.cwd / "onnxruntime.py").chmod(0o666)
    assert only(ortvet.check())["context"]["cwd"] == "/"


def test_no_install_into_a_global_python_is_offered_inside_a_project(ortvet):
    write(ortvet.cwd, UV)
    make_environment(ortvet.cwd / ".venv")
    layer = ortvet.home / "layer"
    packages = ("onnxruntime-1.16.3", "numpy-2.2.6")
    write(layer, {"onnxruntime/__init__.py": "", **{f"{name}.dist-info/METADATA": "" for name in packages}})
    report = ortvet.check("--no-run", env={"PYTHONPATH": layer})
    assert (ids(report), only(report)["surrounding_project"]) == (["ort.numpy-abi"], str(ortvet.cwd))
    assert not any(fix["commands"] for fix in report["plan"] + report["findings"][0]["fixes"])
    assert f"ortvet --project {ortvet.cwd}" in report["plan"][0]["summary"]
    assert ortvet.check("--no-run", "--python", "python3", env={"PYTHONPATH": layer})["plan"][0]["commands"]


def test_a_log_is_confirmed_in_the_python_that_wrote_it(ortvet, python, fake_runtime):
    fake_runtime("")
    write(ortvet.cwd, UV)
    own = make_environment(ortvet.cwd / ".venv")
    error = "ModuleNotFoundError: No module named 'onnxruntime'\n"
    report = ortvet.explain(error, env={"PATH": python.parent})
    assert (report["findings"][0]["confirmation"], only(report)["path"]) == ("confirmed", str(own))

    third = site_packages(make_environment(ortvet.home / "third"))
    report = ortvet.explain(
        f'  File "{third}/app.py", line 1, in <module>\n{error}', env={"PATH": python.parent}
    )
    assert report["findings"][0]["confirmation"] == "not_checkable"
    assert str(third) in report["findings"][0]["evidence"][-1]


def test_a_snapshot_of_a_project_is_small_stable_and_private(ortvet):
    app = ortvet.home / "app"
    names = [f"lib{number}" for number in range(500)]
    entry = '[[package]]\nname = "{0}"\nversion = "1"\nfiles = [{{ file = "{0}-1-py3-none-any.whl" }}]\n'
    lock = "".join(entry.format(name) for name in [*names, "numpy"]) + '[metadata]\nlock-version = "2.1"\n'
    manifest = PYPROJECT.replace('"numpy"', '"numpy", "lib0 @ https://bob:secret@index.example/lib0.zip"')
    write(app, {"pyproject.toml": manifest, "poetry.lock": lock})
    make_environment(ortvet.home / f".cache/pypoetry/virtualenvs/my-app-{short_hash(app)}-py{SERIES}")
    first, second = (ortvet.snapshot("--project", app, "--no-run", "--anonymous")["facts"] for _ in range(2))
    assert first == second
    assert [one["name"] for one in first["environments"][0]["project"]["locked"]] == ["lib0", "numpy"]
    for private in ("secret", "index.example", str(ortvet.home), short_hash(app)):
        assert private not in json.dumps(first)


@pytest.mark.skipif(os.getuid() != 0, reason="needs a second user")
def test_another_users_file_is_not_copied_into_a_snapshot(ortvet):
    write(ortvet.cwd, {"requirements.txt": "-r ../home/token\n", "../home/token": "hunter2\n"})
    make_environment(ortvet.cwd / ".venv")
    os.chown(ortvet.cwd, 65534, 65534)
    said = ortvet.run("snapshot", "--project", ".", "--no-run").stdout
    assert "hunter2" not in said
    assert "belongs to another user" in said


def test_a_malformed_lock_is_a_note(ortvet):
    write(ortvet.cwd, UV | {"uv.lock": "<<<<<<< HEAD\n"})
    make_environment(ortvet.cwd / ".venv")
    [note] = [one for one in ortvet.check("--no-run")["findings"] if one["id"] == "install.not-judged"]
    assert note["severity"] == "info"
    assert "uv.lock: line 1" in note["title"]


def test_the_daemon_follows_a_configured_project(ortvet, serve):
    app = ortvet.home / "app"
    write(app, UV)
    write(ortvet.home, {"ortvet.toml": 'discover = false\n[[environment]]\nproject = "app"\n'})
    daemon = serve("--config", ortvet.home / "ortvet.toml")

    def project():
        return daemon.get("snapshots/latest").json["facts"]["environments"][0]["project"]

    assert not project()["has_environment"]
    make_environment(app / ".venv")
    assert (project()["has_environment"], project()["locked"][0]["version"]) == (True, "1.26.4")
    before = ortvet.home / "before.json"
    before.write_text(daemon.get("snapshots/latest").text)
    write(app, {"uv.lock": UV_LOCK % ("2.2.6", "2.2.6")})
    assert project()["locked"][0]["version"] == "2.2.6"
    assert "locked numpy 1.26.4 to 2.2.6" in ortvet.run("diff", before, "--project", app).stdout
    shutil.rmtree(app / ".venv")
    assert not project()["has_environment"]
