"""The daemon and the probes on a real environment that changes under them."""

import subprocess

import pytest

from support.environments import call, site_packages, virtual_environment
from support.models import model
from support.program import ids, states


@pytest.fixture
def python(ortvet):
    return virtual_environment(ortvet.cwd / ".venv", "3.11", "onnxruntime==1.31.1", "onnx==1.21.0")


def curl_gate(daemon):
    command = ["curl", "--silent", "--fail-with-body", f"{daemon.url}/api/v1/gate?require=cpu"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "named", [True, pytest.param(False, marks=pytest.mark.full)], ids=["named", "discovered"]
)
def test_the_gate_sees_an_uninstall_at_once_and_history_survives_a_restart(serve, python, named):
    where = ["--python", python] if named else []
    daemon = serve(*where)
    passed = curl_gate(daemon)
    assert passed.returncode == 0, passed.stdout

    call(python, "-m", "pip", "uninstall", "--yes", "onnxruntime")
    failed = curl_gate(daemon)
    assert failed.returncode == 22
    assert '"id": "ort.not-installed"' in failed.stdout
    history = daemon.history()
    first = daemon.get(f"snapshots/{history[-1]['id']}").json
    assert daemon.stop() == 0

    daemon = serve(*where)
    assert curl_gate(daemon).returncode == 22
    assert [(row["id"], row["facts_hash"]) for row in daemon.history()] == [
        (row["id"], row["facts_hash"]) for row in history
    ]
    assert daemon.get(f"snapshots/{history[-1]['id']}").json == first
    assert any(
        one["runtime"] and one["runtime"]["version"] == "1.31.1" for one in first["facts"]["environments"]
    )


@pytest.mark.full
def test_the_gate_sees_a_shadowing_file_and_a_damaged_library(ortvet, serve, python):
    daemon = serve("--python", python)
    assert daemon.get("gate").status == 200
    (ortvet.cwd / "onnxruntime.py").touch()
    assert ids(daemon.get("gate").json) == ["ort.shadowed-import"]
    (ortvet.cwd / "onnxruntime.py").unlink()
    assert daemon.get("gate").status == 200
    next(site_packages(python).glob("onnxruntime/capi/onnxruntime_pybind11_state*.so")).write_bytes(b"")
    assert ids(daemon.get("gate").json) == ["ort.broken-install"]


def test_probing_writes_nothing_and_gives_the_same_facts_twice(ortvet, python):
    def files():
        return {path: path.lstat().st_mtime_ns for path in ortvet.home.parent.rglob("*")}

    before = files()
    first, second = (ortvet.snapshot("--python", python) for _ in range(2))
    assert files() == before
    assert first["facts"] == second["facts"]


@pytest.mark.full
def test_a_healthy_report_fits_one_screen(ortvet, python):
    assert states(ortvet.check("--python", python))["CPU"] == "verified"
    lines = ortvet.run("--python", python, env={"ORT_DISABLE_TELEMETRY": None}).stdout.splitlines()
    assert lines[0].startswith("OK ")
    assert len(lines) <= 24


@pytest.mark.full
def test_the_copy_with_a_lower_ir_version_really_loads(ortvet, python):
    def loads(name):
        code = f"import onnxruntime; onnxruntime.InferenceSession({name!r})"
        return subprocess.run([python, "-c", code], capture_output=True, **ortvet.options()).returncode == 0

    (ortvet.cwd / "my model.onnx").write_bytes(model(ir=14))
    (finding,) = ortvet.check("--python", python, "--model", "my model.onnx")["findings"]
    assert "onnxruntime==1.32.0" in finding["fixes"][0]["commands"][0]
    call("sh", "-c", *finding["fixes"][1]["commands"], cwd=ortvet.cwd)
    assert (loads("my model.onnx"), loads("my model.ir13.onnx")) == (False, True)
    assert ortvet.check("--python", python, "--model", "my model.ir13.onnx")["status"] == "ok"


@pytest.mark.full
def test_another_python_that_has_the_runtime_is_named(ortvet, python):
    other = virtual_environment(ortvet.home / "other", "3.11", manager="bare")
    assert f"{python} has it installed" in ortvet.check("--python", other)["findings"][0]["evidence"]
