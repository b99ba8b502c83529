"""WebGPU, XNNPACK and DNNL really run here, on the CPU. Each verdict is compared with a session's result."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.debian_root import LIBRARIES, debian_root, entering, move_in
from support.environments import virtual_environment
from support.program import ROOT, ids, states
from support.simulated_gpu import CONV_MATMUL_RELU as MODEL

pytestmark = pytest.mark.full


def run_session(ortvet, python, name, *plugin, env=None):
    """Runs a user's program with ortvet's variables. `python` is the command that starts the interpreter."""
    (ortvet.cwd / "model.onnx").write_bytes(MODEL.content)
    program = Path(shutil.copy(ROOT / "tests/lab/programs/use_provider.py", ortvet.cwd))
    command = [*python, program.name, "model.onnx", f"{name}ExecutionProvider", *plugin]
    return subprocess.run(
        command, input=json.dumps(MODEL.input), capture_output=True, timeout=300, **ortvet.options(env)
    )


def providers_used(session):
    """Checks the session's numbers, and returns the providers that ran its nodes."""
    assert session.returncode == 0, session.stderr
    answer = json.loads(session.stdout.splitlines()[-1])
    assert answer["output"] == pytest.approx(MODEL.expected, abs=1e-3)
    return {name.removesuffix("ExecutionProvider") for name in answer["ran_on"]}


def provider(report, name):
    (found,) = (
        one for one in report["environments"][0]["providers"] if one["name"] == f"{name}ExecutionProvider"
    )
    return found


def has_gpu():
    """PCI class 3 is for display controllers."""
    classes = Path("/sys/bus/pci/devices").glob("*/class")
    return any(path.read_text().startswith("0x03") for path in classes) or Path("/dev/dxg").exists()


@pytest.fixture(scope="module")
def with_plugin(tmp_path_factory):
    packages = ("onnxruntime==1.32.0", "onnxruntime-ep-webgpu==0.4.0")
    return virtual_environment(tmp_path_factory.mktemp("env"), "3.11", *packages)


@pytest.fixture(scope="module")
def root():
    return debian_root("trixie", "python3-onnxruntime")


@pytest.fixture(scope="module")
def root_without_dnnl(root, tmp_path_factory):
    damaged = shutil.copytree(root, tmp_path_factory.mktemp("debian") / "root", symlinks=True)
    for library in damaged.glob(f"{LIBRARIES}/libdnnl.so*"):
        library.unlink()
    return damaged


class TestWebGpuOnLavapipe:
    PLUGIN = "onnxruntime_ep_webgpu"

    def test_it_is_verified_where_a_session_runs(self, ortvet, lavapipe, built_in):
        assert providers_used(run_session(ortvet, [built_in], "WebGpu", env=lavapipe)) == {"WebGpu"}
        report = ortvet.check("--python", built_in, "--require", "webgpu", env=lavapipe)
        assert (report["status"], states(report)["WebGpu"]) == ("ok", "verified")

    def test_it_is_broken_with_no_vulkan_driver(self, ortvet, lavapipe, built_in):
        env = lavapipe | {"VK_ICD_FILENAMES": ortvet.cwd / "missing.json"}
        assert "Failed to get a WebGPU adapter" in run_session(ortvet, [built_in], "WebGpu", env=env).stderr
        report = ortvet.check("--python", built_in, "--require", "webgpu", env=env)
        assert (report["status"], states(report)["WebGpu"], ids(report)) == (
            "error",
            "broken",
            ["ep.no-device"],
        )

    @pytest.mark.skipif(has_gpu(), reason="this machine has a GPU")
    def test_a_software_renderer_is_not_a_gpu(self, ortvet, lavapipe, built_in):
        report = ortvet.check("--python", built_in, "--require", "gpu", env=lavapipe)
        webgpu = provider(report, "WebGpu")
        assert webgpu["state"] == "verified"
        assert [(one["kind"], one["name"]) for one in webgpu["devices"]] == [("CPU", "a software renderer")]
        assert (report["status"], ids(report)) == ("error", ["ep.no-device"])

    @pytest.mark.skipif(has_gpu(), reason="this machine has a GPU")
    def test_the_plugin_runs_only_if_it_may_use_a_software_renderer(self, ortvet, lavapipe, with_plugin):
        def both(goal, env):
            session = run_session(ortvet, [with_plugin], "WebGpu", self.PLUGIN, env=env)
            return session, ortvet.check("--python", with_plugin, "--require", goal, env=env)

        session, report = both("webgpu", lavapipe)
        assert "the plugin offers no device" in session.stderr
        assert (states(report)["WebGpu"], ids(report)) == ("broken", ["ep.no-device"])

        session, report = both("gpu", lavapipe | {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": 1})
        assert providers_used(session) == {"WebGpu"}
        webgpu = provider(report, "WebGpu")
        assert (webgpu["state"], [one["kind"] for one in webgpu["devices"]]) == ("verified", ["CPU"])
        assert (report["status"], ids(report)) == ("error", ["ep.no-device"])


class TestDebiansBuild:
    PYTHON = "/usr/bin/python3"

    def both(self, ortvet, root, name):
        move_in(ortvet, root)
        session = run_session(ortvet, [*entering(root, ortvet.cwd), self.PYTHON], name)
        return session, ortvet.check("--python", self.PYTHON, "--require", name.lower())

    @pytest.mark.parametrize("name", ["Xnnpack", "Dnnl"])
    def test_it_is_verified_where_a_session_runs(self, ortvet, root, name):
        session, report = self.both(ortvet, root, name)
        # These providers may leave some nodes to the CPU's provider.
        assert providers_used(session) - {"CPU"} == {name}
        assert (report["status"], states(report)[name]) == ("ok", "verified")

    def test_dnnl_is_broken_where_a_session_falls_back(self, ortvet, root_without_dnnl):
        session, report = self.both(ortvet, root_without_dnnl, "Dnnl")
        assert providers_used(session) == {"CPU"}
        assert report["status"] == "error"
        assert states(report) == {"CPU": "verified", "Xnnpack": "verified", "Dnnl": "broken"}

    def test_the_missing_library_is_the_one_that_a_session_names(self, ortvet, root_without_dnnl):
        session, report = self.both(ortvet, root_without_dnnl, "Dnnl")
        missing = re.findall(r"(\S+): cannot open shared object file", session.stdout)
        assert provider(report, "Dnnl")["missing_libraries"] == missing != []
