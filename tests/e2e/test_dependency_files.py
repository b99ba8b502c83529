"""Manifests and locks that the real managers wrote, through the binary, the daemon and a hub."""

import json
import shutil

import pytest

from support.program import FIXTURES, ids

FILES = FIXTURES / "dependency_files"
NAMES = sorted(path.name for path in FILES.iterdir())
LINUX = ["--platform", "linux/amd64", "--python-version", "3.11"]
ADVICE = {
    "uv.lock": 'uv add "numpy<2"',
    "poetry.lock": 'poetry add "numpy<2"',
    "pdm.lock": 'pdm add "numpy<2"',
    "pixi.lock": 'pixi add --pypi "numpy<2"',
    "Pipfile.lock": 'pipenv install "numpy<2"',
    "pylock.toml": "write pylock.toml again",
}


@pytest.mark.parametrize("name", NAMES)
def test_each_format_shows_the_fault_however_it_is_saved(name, ortvet):
    text = (FILES / name).read_text()
    reports = []
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
        (ortvet.cwd / name).write_bytes(text.replace("\n", newline).encode(encoding))
        reports.append(ortvet.check("-r", name, *LINUX)["findings"])
    assert [finding["id"] for finding in reports[0]] == ["ort.numpy-abi"]
    assert reports[0] == reports[1] == reports[2]
    if name in ADVICE:
        fix = reports[0][0]["fixes"][0]
        assert ADVICE[name] in fix["summary"]
        assert fix["commands"] == []


@pytest.mark.parametrize("name", ["uv.lock", "poetry.lock", "pyproject.toml"])
def test_an_extra_brings_a_second_runtime(name, ortvet):
    assert "ort.conflicting-packages" in ids(ortvet.check("-r", FILES / name, "--extra", "gpu", *LINUX))
    assert "has no extra 'npu'; use gpu" in ortvet.refusal("-r", FILES / name, "--extra", "npu", *LINUX)


def test_a_project_is_judged_for_several_platforms_with_its_own_python(ortvet):
    for name in ("pyproject.toml", "uv.lock"):
        shutil.copy(FILES / name, ortvet.cwd)
    platforms = ["--platform", "linux/arm64,win_arm64", "--platform", "musllinux_1_2_x86_64"]
    report = ortvet.check("--project", ".", *platforms, "--ignore", "ort.numpy-abi", env={"PATH": ""})
    assert [(one["python"]["wheel_tag"], one["status"]) for one in report["environments"]] == [
        ("cp311-cp311-manylinux_2_36_aarch64", "ok"),
        ("cp311-cp311-win_arm64", "error"),
        ("cp311-cp311-musllinux_1_2_x86_64", "error"),
    ]
    assert (report["status"], report["summary"]) == ("error", "1 of 3 platforms passes.")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Dockerfile", "its RUN line with --install"),
        ("package.json", "npm packages"),
        ("demo.csproj", "NuGet packages"),
        ("setup.py", "uv pip compile"),
        ("Cargo.toml", "--program"),
        ("other.lock", "a lock under its usual name"),
    ],
)
def test_another_file_gets_one_sentence(name, advice, ortvet):
    (ortvet.cwd / name).write_text("anything")
    assert advice in ortvet.refusal("-r", name, *LINUX)


def test_resolve_says_when_there_is_no_installer(ortvet, python):
    arguments = ["--install", "onnxruntime", "--resolve"]
    assert "needs uv on PATH for another platform" in ortvet.refusal(*arguments, *LINUX, env={"PATH": ""})
    assert "uv on PATH, or pip" in ortvet.refusal(*arguments, "--python", python, env={"PATH": ""})


def test_the_gate_takes_a_file_and_opens_no_path(ortvet, python, serve):
    daemon = serve("--python", python)
    reply = daemon.post(
        "gate?file=pyproject.toml", b'[project]\ndependencies = ["onnx"]\nrequires-python = "<3"'
    )
    assert (reply.status, ids(reply.json)) == (412, ["install.unsupported-target"])

    (ortvet.cwd / "private.txt").write_text("private-name")
    for name, body in [
        ("requirements.txt", f"onnx\n-r {ortvet.cwd}/private.txt"),
        ("environment.yml", "dependencies: [pip: [onnx, -r private.txt]]"),
    ]:
        reply = daemon.post(f"gate?file={name}", body.encode())
        assert (reply.status, "private-name" in reply.text) == (503, False)
    assert "the body is empty" in daemon.post("gate?file=private.txt", b"").json["detail"]
    assert daemon.post("gate?file=uv.lock", **{"Content-Length": "9000000"}).status == 413
    assert daemon.get("gate?install=onnx&resolve=true").status == 400


def test_a_hub_judges_each_file_that_it_is_sent(hub):
    hub.add("one", json.loads((FIXTURES / "healthy.json").read_text()))
    lock = (FILES / "uv.lock").read_text()
    for body, status in [(lock, 412), (lock.replace("2.2.6", "1.26.4"), 200)]:
        assert hub.post("fleet/gate?file=uv.lock", body.encode()).status == status
