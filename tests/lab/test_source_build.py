"""A real build.sh, run to its end and then broken, against what `--build` forecasts and `explain` says.

The first run compiles for up to an hour. build/lab/ort-source keeps the tree and the logs, so later runs
only ask ortvet again.
"""

import shlex
import sys
from pathlib import Path

import pytest

from lab.recipe import tomllib
from lab.test_real_providers import providers_used, run_session
from support.debian_root import entering, move_in
from support.environments import UV, call, kept_conda
from support.ort_source import AMPLE, Machine, Source, unpack_source
from support.program import Ortvet, ids, states

pytestmark = pytest.mark.full

CASES = tomllib.loads(Path(__file__).with_name("broken_builds.toml").read_text())
every_case = pytest.mark.parametrize("name", CASES)

PYTHON = "3.13"
# Debian's tree needs the flags for protobuf, Eigen and Abseil. Without optimisation it compiles faster.
FLAGS = (
    "--config Release --build_wheel --build_shared_lib --parallel 2 --skip_tests --skip_submodule_sync"
    " --cmake_generator Ninja --use_full_protobuf --use_preinstalled_eigen --eigen_path /usr/include/eigen3"
)
DEFINES = (
    "--cmake_extra_defines onnxruntime_BUILD_UNIT_TESTS=OFF onnxruntime_DISABLE_ABSEIL=ON"
    " onnxruntime_ONNX_PROTO_DATA_DIR=/usr/lib/python3/dist-packages Protobuf_USE_STATIC_LIBS=OFF"
    f" CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG CMAKE_C_FLAGS_RELEASE=-DNDEBUG PYTHON_VERSION={PYTHON}"
)
FIRST_TRY = f"./build.sh {FLAGS} {DEFINES}"
CORRECTIONS = "--allow_running_as_root --compile_no_warning_as_error"
APPROVED = f"{FIRST_TRY} {CORRECTIONS}"
OUTPUT = "build/Linux/Release"


@pytest.fixture(scope="module")
def source():
    return Source()


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    def build():
        done = Machine(source, Ortvet(tmp_path_factory.mktemp("build"))).run(APPROVED, lasting=True)
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    assert "Build complete" in source.kept_log("approved", APPROVED, build)
    (wheel,) = source.checkout.glob(f"{OUTPUT}/dist/*.whl")
    return wheel


@pytest.fixture(scope="module")
def usual_titles(source, tmp_path_factory):
    """What is said of the working build too, and so forecasts no break."""
    ortvet = Ortvet(tmp_path_factory.mktemp("usual"))
    Machine(source, ortvet)
    return {finding["title"] for finding in ortvet.check("--build", APPROVED)["findings"]}


class Broken:
    def __init__(self, name, source, ortvet, request):
        self.name, self.case, self.source = name, CASES[name], source
        prepare = self.case.get("prepare", "")
        if self.case.get("built"):
            request.getfixturevalue("wheel")
        else:
            prepare = f"rm -rf build\n{prepare}"
        self.machine = Machine(source, ortvet, prepare, self.tools(), self.case.get("free", AMPLE))
        words = shlex.split(f"./build.sh {FLAGS} {CORRECTIONS} {DEFINES} {self.case.get('add', '')}")
        if "compile" in self.case:
            target, file = self.case["compile"]
            words += ["--target", f"CMakeFiles/{target}.dir/tmp/shared/onnxruntime/onnxruntime/{file}.o"]
        self.line = shlex.join(word for word in words if word not in self.case.get("drop", []))

    def tools(self):
        if "conda" not in self.case:
            return ""
        return kept_conda("-".join(self.case["conda"]).replace("=", "-"), *self.case["conda"])

    def fail(self):
        for suite, package in (one.split("/") for one in self.case.get("sources", [])):
            unpack_source(suite, package, self.machine.ortvet.cwd / package)
        # A break that no longer breaks would compile everything.
        done = self.machine.run(f"timeout 300 {self.line}")
        assert done.returncode not in (0, 124), done.stdout[-5000:]
        return done.stdout

    def log(self):
        inputs = [
            self.line,
            *(self.case.get(key) for key in ("prepare", "conda", "sources", "built", "free")),
        ]
        return self.source.kept_log(self.name, inputs, self.fail)


@pytest.fixture
def broken(name, source, ortvet, request):
    return Broken(name, source, ortvet, request)


def test_the_first_try_is_corrected_to_the_command_that_is_built(source, ortvet):
    Machine(source, ortvet)
    report = ortvet.check("--build", FIRST_TRY)
    assert {"build.flag-missing", "build.warnings-as-errors"} <= set(ids(report))
    assert report["environments"][0]["build"]["command"] == APPROVED


def test_nothing_is_held_against_the_build_that_works(source, wheel, ortvet):
    Machine(source, ortvet)
    report = ortvet.check("--build", APPROVED)
    assert (report["status"], ids(report)) == ("ok", [])


def test_the_wheel_is_where_the_forecast_says(source, wheel, ortvet):
    Machine(source, ortvet)
    build = ortvet.check("--build", APPROVED)["environments"][0]["build"]
    assert list(source.checkout.glob(build["wheel"])) == [wheel]


def test_the_wheel_installs_and_works(source, wheel, ortvet):
    enter, python = entering(source.root, ortvet.cwd), "env/bin/python"
    # The root has no certificates, without which pip does not start. So uv installs from outside.
    call(*enter, "/usr/bin/python3", "-m", "venv", "--without-pip", "env")
    site = ortvet.cwd / f"env/lib/python{PYTHON}/site-packages"
    call(
        UV, "pip", "install", "--python", sys.executable, "--python-version", PYTHON, "--target", site, wheel
    )
    assert providers_used(run_session(ortvet, [*enter, python], "CPU")) == {"CPU"}

    move_in(ortvet, source.root)
    report = ortvet.check("--python", python, "--require", "cpu,dlpack", "--model", "model.onnx")
    assert (report["status"], ids(report), states(report)) == ("ok", [], {"CPU": "verified"})
    assert ids(ortvet.check("--python", python, "--require", "dnnl")) == ["ep.not-in-build"]


def test_the_library_works(source, wheel, ortvet):
    Machine(source, ortvet)
    report = ortvet.check("--library", f"{OUTPUT}/libonnxruntime.so", "--require", "cpu")
    assert (report["status"], ids(report), states(report)) == ("ok", [], {"CPU": "verified"})


@every_case
def test_the_build_fails_as_meant(broken):
    assert broken.case["says"] in broken.log()


@every_case
def test_the_forecast(broken, ortvet, usual_titles):
    report = ortvet.check("--build", broken.line)
    report["findings"] = [one for one in report["findings"] if one["title"] not in usual_titles]
    assert ids(report)[:1] == ([] if "unknown" in broken.case else [broken.case["finding"]])


@every_case
def test_explain(broken, tmp_path):
    report = Ortvet(tmp_path / "elsewhere").explain(broken.log())
    assert [one["id"] for one in report["findings"]][:1] == [broken.case["finding"]]
