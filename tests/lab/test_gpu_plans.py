"""ortvet's verdicts and plans on a simulated GPU, under the real onnxruntime-gpu wheels. No GPU is used.

The truth in each test is what a real session does on the same simulation.
"""

import itertools
import json
import re
import shlex

import pytest

from support.environments import INSTALLING, UV, base_python, call, site_packages, virtual_environment
from support.program import ids, states
from support.simulated_gpu import (
    CONV_MATMUL_RELU,
    RELU,
    RUNTIMES,
    Machine,
    Simulation,
    gpu_environment,
    run_session,
    uninstall,
)

CARDS = ("6.1", "7.0", "7.5", "8.6", "9.0", "10.0", "12.0")
DRIVERS = (535, 570, 580)
full = pytest.mark.full


class Lab:
    """One environment for each release of onnxruntime-gpu, and the simulation that they run on."""

    def __init__(self, folder):
        self.folder = folder
        self.pythons = {RUNTIMES[cuda]: gpu_environment(folder / f"cuda-{cuda}", cuda) for cuda in RUNTIMES}
        self.simulation = Simulation(folder / "simulation", *self.pythons.values())
        self.simulations = dict.fromkeys(self.pythons, self.simulation)
        self.resolved = set()

    def python(self, cuda):
        """The environment for this CUDA, with none of NVIDIA's packages."""
        uninstall(self.pythons[RUNTIMES[cuda]])
        return self.pythons[RUNTIMES[cuda]]

    def release(self, version):
        """A clean environment with any release, and a simulation that has the functions which it calls."""
        if version not in self.pythons:
            python = virtual_environment(self.folder / version, "3.11", f"onnxruntime-gpu=={version}")
            self.pythons[version] = python
            self.simulations[version] = Simulation(self.folder / f"simulation-{version}", python)
        uninstall(self.pythons[version])
        return self.pythons[version], self.simulations[version]

    def assert_resolves(self, packages):
        """A dry run against the real index, and so with NVIDIA's real packages."""
        if tuple(packages) not in self.resolved:
            options = ("--dry-run", "--only-binary", ":all:", "--target", self.folder / "nowhere")
            call(UV, "pip", "install", "--python", base_python("3.11"), *options, *packages)
            self.resolved.add(tuple(packages))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("gpu"))


def check(ortvet, python, variables, *flags, require="cuda"):
    return ortvet.check("--python", python, "--require", require, *flags, env=variables)


def commands(report):
    return [command for step in report["plan"] for command in step["commands"]]


def installed_by(report):
    """The requirements of the plan's last install command."""
    installs = [shlex.split(command) for command in commands(report) if " pip install " in command]
    return [word for word in installs[-1] if re.match("nvidia|onnx|numpy|torch", word)] if installs else []


def cuda_verdict(report):
    return next(one for one in report["environments"][0]["providers"] if one["name"].startswith("CUDA"))


def cells():
    quick = {
        ("8.6", 570, 13, False),
        ("8.6", 580, 13, True),
    }
    for cell in itertools.product(CARDS, DRIVERS, RUNTIMES, (False, True)):
        name = "{}-driver-{}-cuda-{}-{}".format(*cell[:3], "torch" if cell[3] else "plain")
        yield pytest.param(*cell, id=name, marks=[] if cell in quick else [full])


@pytest.mark.parametrize(("card", "driver", "cuda", "torch"), list(cells()))
def test_the_verdict_is_true_and_the_plan_ends_on_a_build_that_runs(
    lab, ortvet, card, driver, cuda, torch, record_property
):
    python, simulation, machine = lab.python(cuda), lab.simulation, Machine([card], driver)
    if torch:
        simulation.install_torch(python, cuda)
        variables = simulation.variables(machine)
    else:
        variables = simulation.variables(machine, *simulation.install(python, cuda))
    relu = run_session(python, RELU, variables, torch=torch).works
    conv = run_session(python, CONV_MATMUL_RELU, variables, torch=torch).works
    (ortvet.cwd / "relu.onnx").write_bytes(RELU.content)

    for_relu = check(ortvet, python, variables, "--model", "relu.onnx")
    assert (states(for_relu)["CUDA"] == "verified", for_relu["status"] == "ok") == (relu, relu)
    report = check(ortvet, python, variables)
    assert (states(report)["CUDA"] == "verified", report["status"] == "ok") == (conv, conv)
    if conv:
        assert ids(report, "info").count("ep.needs-torch-import") == torch
        assert report["plan"] == []
        record_property("gpu", "works")
        return

    assert set(ids(report)) <= {"ep.device-unsupported", "ep.driver-too-old"}
    if upgrade := re.match(r"Upgrade the NVIDIA driver to (\d+)", report["plan"][0]["summary"]):
        # Another build would break the installed torch.
        variables |= Machine([card], int(upgrade[1])).variables()
        assert torch
        assert run_session(python, CONV_MATMUL_RELU, variables, torch=torch).works
        record_property("gpu", "a newer driver")
        return
    packages = installed_by(report)
    assert packages, report["plan"]
    lab.assert_resolves(packages)
    pins = [word.partition("==")[2] for word in packages if word.startswith("onnxruntime-gpu==")]
    version = pins[0] if pins else RUNTIMES[cuda]
    # The planned build runs here with the libraries that the plan names, or keeps.
    planned_cuda = 12 if any("-cu12" in word for word in packages) else cuda
    old_cudnn = any(re.match(r"nvidia-cudnn-cu12.*<9\.11", word) for word in packages)
    keeps_cudnn = not any(word.startswith("nvidia-cudnn") for word in packages)
    cudnn = {"cudnn": "9.10.2.21"} if old_cudnn or (torch and keeps_cudnn and cuda == 12) else {}
    assert not keeps_cudnn or planned_cuda == cuda
    planned, simulation = lab.release(version)
    variables = simulation.variables(machine, *simulation.install(planned, planned_cuda, **cudnn))
    outcome = run_session(planned, CONV_MATMUL_RELU, variables)
    assert outcome.works, (packages, outcome.error, outcome.log)
    record_property("gpu", f"{ids(report)[0]} -> {version}")


@full
@pytest.mark.parametrize(
    ("card", "driver", "start"),
    [("6.1", 570, 13), ("8.6", 570, 13), ("7.0", 580, 12), ("10.0", 570, None), ("8.6", 580, None)],
)
def test_fix_apply_cures_with_a_real_installer(lab, ortvet, card, driver, start):
    runtime = f"onnxruntime-gpu=={RUNTIMES[start]}" if start else "onnxruntime"
    python = virtual_environment(ortvet.home / "env", "3.11", runtime, manager="uv")
    simulation = lab.simulation
    folders = simulation.install(python, start) if start else []
    variables = simulation.variables(Machine([card], driver), *folders)
    installing = (
        INSTALLING
        | variables
        | {"UV_INDEX": simulation.index(), "PATH": f"{UV.rpartition('/')[0]}:/usr/bin:/bin"}
    )
    report = check(ortvet, python, installing)
    assert report["plan"][0]["automatic"]

    done = ortvet.run("fix", "--python", python, "--require", "cuda", "--apply", "--yes", env=installing)
    exports = [command for command in commands(report) if command.startswith("export")]
    path = call("sh", "-c", "\n".join([*exports, 'printf %s "$LD_LIBRARY_PATH"']), env=variables)
    variables["LD_LIBRARY_PATH"] = path
    assert run_session(python, CONV_MATMUL_RELU, variables).works, done.stdout + done.stderr
    assert check(ortvet, python, variables)["status"] == "ok"
    assert len(list(site_packages(python).glob("nvidia_cudnn_cu*.dist-info"))) == 1


@pytest.mark.parametrize(
    ("error", "finding", "cause", "advice"),
    [
        (46, "ep.no-device", "busy or unavailable", "nvidia-smi -c DEFAULT"),
        pytest.param(802, "ep.no-device", "not yet initialized", "nvidia-fabricmanager", marks=full),
        pytest.param(803, "ep.no-device", "unsupported display driver", "restart", marks=full),
        pytest.param(804, "ep.driver-too-old", "forward compatibility", "cuda-compat", marks=full),
        pytest.param(999, "ep.no-device", "unknown error", "nvidia_uvm", marks=full),
        pytest.param(34, "ep.no-device", "stub library", "stubs", marks=full),
        pytest.param(2, "ep.out-of-memory", "out of memory", "memory", marks=full),
    ],
)
def test_a_start_error_shows_its_cause_and_its_own_advice(lab, ortvet, error, finding, cause, advice):
    python = lab.python(13)
    variables = lab.simulation.variables(Machine(error=error), lab.simulation.toolkit(13))
    report = check(ortvet, python, variables)
    (found,) = (one for one in report["findings"] if one["severity"] == "error")
    assert found["id"] == finding
    assert cause in " ".join(found["evidence"])
    assert "[with " not in " ".join(found["evidence"])
    assert advice in found["fixes"][0]["summary"]
    assert not any(step["automatic"] for step in report["plan"])
    explained = ortvet.explain(run_session(python, RELU, variables).error, "--no-probe")
    assert explained["findings"][0]["id"] == finding


def test_each_required_gpu_is_proven_by_itself(lab, ortvet):
    python = lab.python(13)
    variables = lab.simulation.variables(Machine(["12.0", "10.0", "8.6"]), lab.simulation.toolkit(13))
    for number in range(4):
        works = run_session(python, CONV_MATMUL_RELU, variables, device_id=number).works
        report = check(ortvet, python, variables, require=f"cuda:{number}")
        assert (report["status"] == "ok") == works == (number in (0, 2))
        if number == 2:
            expected = {"kind": "GPU", "index": 2, "name": "NVIDIA GeForce RTX 3090"}
            assert cuda_verdict(report)["devices"][0] == expected
    assert report["summary"] == "There is no GPU 3: CUDA lists 3 GPUs."


@full
def test_a_snapshot_proves_only_the_gpus_that_were_tried(lab, ortvet):
    python = lab.python(13)
    variables = lab.simulation.variables(Machine(["8.6", "8.6"]), lab.simulation.toolkit(13))
    for flags, status in (([], "unknown"), (["--all-gpus"], "ok")):
        snapshot = json.dumps(ortvet.snapshot("--python", python, *flags, env=variables))
        assert ortvet.check("--snapshot", "-", "--require", "cuda:1", input=snapshot)["status"] == status


@full
def test_without_cudnn_the_verdict_depends_on_the_model(lab, ortvet):
    python = lab.python(13)
    variables = lab.simulation.variables(Machine(), lab.simulation.toolkit(13, cudnn=None))
    for model in (RELU, CONV_MATMUL_RELU):
        (ortvet.cwd / "model.onnx").write_bytes(model.content)
        report = check(ortvet, python, variables, "--model", "model.onnx")
        assert (report["status"] == "ok") == run_session(python, model, variables).works == (model is RELU)
        assert "ep.library-missing" in ids(report, "info", "error")


@full
def test_an_image_is_prepared_for_a_gpu_that_comes_later(lab, ortvet):
    python = virtual_environment(ortvet.home / "env", "3.11", "onnxruntime", manager="uv")
    installing = INSTALLING | {
        "UV_INDEX": lab.simulation.index(),
        "PATH": f"{UV.rpartition('/')[0]}:/usr/bin:/bin",
    }
    without_target = check(ortvet, python, installing)
    assert without_target["findings"][0]["title"] == "No NVIDIA GPU was found"
    assert not any(step["automatic"] for step in without_target["plan"])

    target = ("--target-gpu", "7.0", "--target-driver", "570")
    (export,) = (
        one for one in commands(check(ortvet, python, installing, *target)) if one.startswith("export")
    )
    ortvet.run("fix", "--python", python, *target, "--apply", "--yes", env=installing)
    path = call("sh", "-c", export + '\nprintf %s "$LD_LIBRARY_PATH"', env={})
    assert check(ortvet, python, {"LD_LIBRARY_PATH": path}, *target)["status"] == "unknown"
    assert (
        check(ortvet, python, {"LD_LIBRARY_PATH": path}, *target, "--ignore", "ep.no-device")["status"]
        == "ok"
    )
    variables = lab.simulation.variables(Machine(["7.0"], 570), path)
    assert run_session(python, CONV_MATMUL_RELU, variables).works
