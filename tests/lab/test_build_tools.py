"""`--build` against real CUDA toolkits, compilers and CMake, and our PowerShell against the real one."""

import json
import re
import shutil
import subprocess

import pytest

from lab.recipe import Built, Recipe
from support.environments import call, kept_conda
from support.program import FIXTURES, ids
from support.shells import powershell

pytestmark = pytest.mark.full

PLAIN = "--config Release --build_shared_lib --allow_running_as_root --compile_no_warning_as_error"


def tool(name, *specs):
    return kept_conda(name, *specs, driver_cuda="13.0")


@pytest.fixture(params=["12.0", "12.6", "12.9", "13.0"])
def toolkit(request):
    return tool(
        f"cuda-{request.param}", f"cuda-nvcc-impl={request.param}", f"cuda-cudart-dev={request.param}"
    )


def cuda_check(ortvet, toolkit, before="", after=""):
    line = f"{before} ./build.sh {PLAIN} --use_cuda --cuda_home {toolkit} {after}"
    return ortvet.check("--build", line, "--ort-version", "1.26.0")


@pytest.mark.parametrize("gcc", ["12", "13", "15"])
def test_the_host_compiler_verdict_agrees_with_nvcc(toolkit, gcc, ortvet):
    compilers = tool(f"gcc-{gcc}", f"gxx_impl_linux-64={gcc}") / "bin/x86_64-conda-linux-gnu"
    report = cuda_check(ortvet, toolkit, f"CC={compilers}-gcc CXX={compilers}-g++")
    (ortvet.cwd / "empty.cu").touch()
    done = subprocess.run(
        [toolkit / "bin/nvcc", "-ccbin", f"{compilers}-g++", "-E", "empty.cu"],
        capture_output=True,
        **ortvet.options(),
    )
    assert (done.returncode != 0) == ("unsupported GNU version" in done.stderr), done.stderr
    assert ("build.cuda-host-compiler" in ids(report)) == (done.returncode != 0)


def test_the_architecture_verdicts_agree_with_nvcc(toolkit, ortvet):
    taken = set(re.findall(r"compute_(\d+)", call(toolkit / "bin/nvcc", "--list-gpu-arch")))
    every = [
        "35",
        "50",
        "53",
        "61",
        "70",
        "72",
        "75",
        "80",
        "86",
        "87",
        "89",
        "90",
        "100",
        "103",
        "110",
        "120",
        "121",
    ]
    report = cuda_check(
        ortvet, toolkit, after=f"--cmake_extra_defines 'CMAKE_CUDA_ARCHITECTURES={';'.join(every)}'"
    )
    assert (
        f"ARCHITECTURES={';'.join(one for one in every if one in taken)}'"
        in report["environments"][0]["build"]["command"]
    )


@pytest.mark.parametrize(("version", "cmake"), [("1.19.2", "3."), ("1.26.0", "4.")])
def test_the_corrected_command_brings_its_tools(version, cmake, ortvet):
    """A stand-in for build.sh tells which tools it would have."""
    built = Built(Recipe(""), ortvet)
    (ortvet.cwd / "build.sh").write_text(
        "#!/bin/sh -e\npython3 -c 'import numpy, packaging, setuptools'\ncmake --version >cmake.txt\n"
    )
    (ortvet.cwd / "build.sh").chmod(0o755)
    (ortvet.home / "bin").mkdir()
    for name in ("gcc", "g++", "make", "git"):
        (ortvet.home / "bin" / name).symlink_to(shutil.which(name))
    env = {"PATH": f"{built.python.parent}:{ortvet.home}/bin"}
    goal = ["--ort-version", version, "--ignore", "build.download-failed", "--build"]
    report = ortvet.check(*goal, "--config Release --build_wheel", env=env)
    assert "build.tool-missing" in ids(report)
    (step,) = report["plan"]
    built.type_in(step["commands"])
    assert (ortvet.cwd / "cmake.txt").read_text().startswith(f"cmake version {cmake}")
    assert ids(ortvet.check(*goal, step["commands"][-1], env=env)) == []


@pytest.mark.parametrize("name", ["my env", "it's", "it\u2019s", "$HOME`n", "a;b&c (1)", "é,@#{}"])
def test_powershell_reads_our_commands_as_we_mean_them(name, ortvet):
    """The snapshot is constructed: a recorded one, relabelled as Windows. Its Python only echoes."""
    python = ortvet.home / name / "python"
    python.parent.mkdir()
    python.write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    python.chmod(0o755)
    snapshot = json.loads((FIXTURES / "healthy.json").read_text())
    snapshot["facts"]["system"]["os"] = "windows"
    environment = snapshot["facts"]["environments"][0]
    environment["path"] = str(python)
    environment["python"]["wheel_tag"] = "cp311-cp311-win_amd64"
    environment["packages"] = [{"name": "pip"}]
    environment["runtime"] = environment["onnx"] = None
    printed = ortvet.run(
        "fix",
        "--snapshot",
        "-",
        "--install",
        "onnxruntime-gpu[cuda,cudnn]==1.17.1",
        input=json.dumps(snapshot),
    )
    (ortvet.cwd / "fix.ps1").write_text(printed.stdout)
    heard = powershell("-File", ortvet.cwd / "fix.ps1")
    assert heard.splitlines() == [
        "-m",
        "pip",
        "install",
        "--only-binary",
        ":all:",
        "onnxruntime-gpu[cuda,cudnn]==1.17.1",
        "numpy<2",
    ]
