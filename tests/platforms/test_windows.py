"""The Windows x64 binary under Wine, with real Pythons, wheels and DLLs, and no GPU."""

import contextlib
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from platforms.foreign import (
    CROSS,
    DIST,
    binary,
    check_a_linux_hub_agrees,
    check_serves,
    conda_packages,
    wheels,
)
from platforms.wine import RUNTIME, X64, Wine
from support import trial_models
from support.certificates import Authority
from support.daemon import Daemon, eventually
from support.environments import call
from support.hub import TOKEN_VARIABLES, TOKENS, pushed
from support.program import FIXTURES, Ortvet, ids, states
from support.shells import powershell
from support.watching import PYTHON_PROGRAM

# IR 8, opset 13: y = Relu(x), for one float.
RELU = bytes.fromhex(
    "08083a330a0c0a0178120179220452656c751201675a0f0a0178120a0a08080112040a020801620f0a0179120a0a08080112040a0208014202100d"
)
# A runtime that opens cuDNN as ONNX Runtime does from 1.28 on, prints which copy it got, and exits.
OPENS_CUDNN = """
#include <stdio.h>
#include <windows.h>
__declspec(dllexport) void OrtGetApiBase(void) {
  char path[MAX_PATH] = "no cuDNN";
  HMODULE cudnn = LoadLibraryA("cudnn64_9.dll");
  if (cudnn) GetModuleFileNameA(cudnn, path, MAX_PATH);
  fputs(path, stdout);
  fflush(stdout);
  ExitProcess(1);
}
"""
CALLS_THE_RUNTIME = """
#include <windows.h>
int main(void) { return GetProcAddress(LoadLibraryA("onnxruntime.dll"), "OrtGetApiBase")(); }
"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with contextlib.closing(Wine(tmp_path_factory.mktemp("wine"))) as made:
        yield made


@pytest.fixture
def ortvet(wine, tmp_path):
    return wine.ortvet(tmp_path.name)


@pytest.fixture(scope="module")
def healthy(wine):
    return wine.venv("Übung 環境", *RUNTIME, "onnx==1.18.0")


@pytest.fixture(scope="module")
def library(wine):
    """A real onnxruntime.dll, in a folder of its own."""
    site = wheels(wine.drive / "sdk-wheel", X64, "--no-deps", "onnxruntime==1.23.2")
    folder = shutil.copytree(site / "onnxruntime/capi", wine.drive / "sdk/lib")
    return folder / "onnxruntime.dll"


def commands(report):
    return [command for step in report["plan"] for command in step["commands"]]


def test_the_unit_tests_pass(wine):
    assert "[  PASSED  ]" in wine.run(binary("windows-x86_64", "tests/unit/unit_tests"), "--gtest_brief=1")


def test_run_watches_a_python_and_its_child(wine, ortvet, healthy):
    (ortvet.cwd / "mödel.onnx").write_bytes(trial_models.RELU)
    (ortvet.cwd / "app.py").write_text(PYTHON_PROGRAM)
    python = wine.spell(healthy / "Scripts/python.exe")
    parent = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))"

    def watch(model, *flags):
        done = ortvet.run(
            "run",
            "--format=json",
            "--output=r.json",
            *flags,
            python,
            "-c",
            parent,
            "-B",
            "app.py",
            model,
            input="",
            errors="replace",
        )
        return done, json.loads((ortvet.cwd / "r.json").read_text())

    done, report = watch("mödel.onnx", "--require", "cpu")
    assert (done.returncode, done.stdout.split()[0], report["status"]) == (0, "CPUExecutionProvider", "ok")
    (session,) = report["run"]["sessions"]
    assert [session[key] for key in ("model", "source", "runs")] == ["mödel.onnx", "app.py:2", 3]
    assert session["environment"] == report["environments"][0]["id"]
    assert watch("mödel.onnx", "--require", "openvino")[0].returncode == 1
    done, report = watch("app.py")
    assert (done.returncode, ids(report)) == (1, ["model.corrupt"])
    assert ortvet.run("run", "--require", "cpu", "cmd", "/c", "exit", input="").returncode == 3


def test_a_healthy_venv_is_proven_and_its_facts_are_stable(wine, ortvet, healthy):
    report = ortvet.check("--python", wine.spell(healthy), "--require", "cpu")
    (environment,) = report["environments"]
    assert (report["status"], ids(report), report["shell"]) == ("ok", [], "powershell")
    assert environment["path"] == r"C:\venvs\Übung 環境\Scripts\python.exe"
    assert environment["python"] | {"version": ""} == {
        "version": "",
        "manager": "venv",
        "wheel_tag": "cp311-cp311-win_amd64",
        "emulated": False,
    }
    assert (environment["runtime"]["max_ir_version"], environment["runtime"]["max_opset"]) == (11, 23)
    assert environment["runtime"]["vc_runtime"]["path"].lower() == r"c:\conda\msvcp140.dll"
    assert environment["runtime"]["vc_runtime"]["built_with"] == "14.40"
    first, second = (
        ortvet.snapshot("--python", wine.spell(healthy).upper().replace("\\", "/"))["facts"] for _ in "12"
    )
    assert first == second
    assert first["environments"][0]["id"] == environment["id"]
    assert first["environments"][0]["python"]["cpu_features"]["avx2"] == first["cpu"]["features"]["avx2"]
    assert first["devices"]["npus"] == []
    assert not list(healthy.rglob("onnx*/**/*.pyc"))
    assert not list(wine.drive.glob("users/*/**/Temp/ortvet-*"))


def test_a_dll_a_model_and_the_state_may_lie_past_260_characters(wine, ortvet, library):
    deep = ortvet.home / ("ü" * 100) / ("b" * 100) / ("c" * 100)
    shutil.copytree(library.parent, deep)
    (deep / "relu.onnx").write_bytes(RELU)
    report = ortvet.check("--library", wine.spell(deep), "--model", wine.spell(deep / "relu.onnx"))
    assert (report["status"], states(report)["CPU"], report["model"]["ir_version"]) == ("ok", "verified", 8)
    ortvet.home = deep
    check_serves(ortvet, "--library", wine.spell(deep), spell=wine.spell)


def test_a_stale_msvcp140_is_named_and_a_current_one_cures_it(wine, ortvet, tmp_path):
    # Wine would otherwise take a copy of its own.
    ortvet.env["WINEDLLOVERRIDES"] += ";msvcp140,msvcp140_1=n,b"
    prefix = shutil.copytree(wine.conda, wine.drive / "stale")
    old = conda_packages(tmp_path / "old", "win-64", "vc14_runtime=14.29")
    for library in old.glob("msvcp140*.dll"):
        shutil.copy(library, prefix)
    wine.install(prefix, *RUNTIME)
    report = ortvet.check("--python", wine.spell(prefix))
    assert ids(report) == ["windows.vc-runtime"]
    assert report["findings"][0]["title"].endswith(
        "needs the Visual C++ runtime 14.40 or later, and gets 14.29"
    )
    assert commands(report) == [r"conda install --yes --prefix C:\stale 'vc14_runtime>=14.40'"]
    # That package holds these files.
    for library in wine.conda.glob("msvcp140*.dll"):
        shutil.copy(library, prefix)
    assert ortvet.check("--python", wine.spell(prefix))["status"] == "ok"


def test_system32s_own_runtime_is_a_fact_and_a_warning_only_for_a_dll_on_path(
    wine, ortvet, library, tmp_path
):
    old = (
        wheels(tmp_path / "old", X64, "--no-deps", "onnxruntime==1.20.1") / "onnxruntime/capi/onnxruntime.dll"
    )
    own = Path(shutil.copy(old, wine.drive / "windows/system32"))
    try:
        report = ortvet.check("--library", wine.spell(library))
        assert report["host"]["system"]["windows"]["own_runtime"].startswith("1.20.")
        assert (report["status"], ids(report, "info")) == ("ok", ["ort.api-version-mismatch"])
        report = ortvet.check("--all", env={"WINEPATH": wine.spell(library.parent)})
        assert ids(report) == ["ort.api-version-mismatch"]
        assert [one["path"] for one in report["environments"] if one["kind"] == "library"] == [
            wine.spell(library)
        ]
    finally:
        own.unlink()


def test_a_dll_for_arm64_and_one_that_is_cut_short_are_told_apart(wine, ortvet, library):
    site = wheels(ortvet.home / "arm", "aarch64-pc-windows-msvc", "--no-deps", "onnxruntime==1.24.4")
    assert ids(ortvet.check("--library", wine.spell(site / "onnxruntime/capi"))) == ["cpu.arch-mismatch"]
    (ortvet.cwd / "onnxruntime.dll").write_bytes(library.read_bytes()[:100_000])
    assert ids(ortvet.check("--library", "onnxruntime.dll")) == ["ort.broken-install"]


def compile_for_windows(path, source):
    path.parent.mkdir(exist_ok=True)
    path.with_suffix(".c").write_text(source)
    kind = ["-shared"] if path.suffix == ".dll" else []
    call(CROSS / "windows-x86_64/bin/cc", "-Os", *kind, "-o", path, path.with_suffix(".c"))
    return path


@pytest.mark.parametrize("copies", [["app", "cwd", "path"], ["cwd", "path"], ["path"]], ids=" ".join)
def test_the_helper_gets_the_cudnn_that_the_program_beside_the_library_gets(wine, ortvet, copies):
    """The runtime, cuDNN and the program are fakes."""
    folders = {"app": ortvet.home / "app", "cwd": ortvet.cwd, "path": ortvet.home / "path"}
    for name in copies:
        compile_for_windows(folders[name] / "cudnn64_9.dll", "int version = 9;")
    library = compile_for_windows(folders["app"] / "onnxruntime.dll", OPENS_CUDNN)
    env = {"WINEPATH": wine.spell(folders["path"])}

    def said_in_the_helper():
        helper = ["wine", binary("windows-x86_64", "probes/ortvet-helper")]
        request = f"nonce=mark\0step=import\0library={wine.spell(library)}\0"
        done = subprocess.run(helper, input=request, capture_output=True, **ortvet.options(env))
        return done.stderr.partition("mark import\n")[2]

    with_no_program = said_in_the_helper()
    program = compile_for_windows(folders["app"] / "app.exe", CALLS_THE_RUNTIME)
    said = subprocess.run(["wine", program], capture_output=True, **ortvet.options(env)).stdout
    assert said_in_the_helper() == said == wine.spell(folders[copies[0]] / "cudnn64_9.dll")
    assert (with_no_program == said) == ("app" not in copies)


def test_the_gpu_wheel_names_each_dll_that_it_lacks(wine, ortvet):
    prefix = wine.venv("gpu", "onnxruntime-gpu==1.23.2", "numpy<2", "nvidia-cuda-runtime-cu12")
    report = ortvet.check("--python", wine.spell(prefix), "--require", "cuda")
    assert ids(report) == ["ep.library-missing"]
    cuda = next(one for one in report["environments"][0]["providers"] if one["name"].startswith("CUDA"))
    assert sorted(cuda["missing_libraries"]) == [
        "cublas64_12.dll",
        "cublasLt64_12.dll",
        "cudart64_12.dll",
        "cudnn64_9.dll",
        "cufft64_11.dll",
    ]
    assert r"not on the search path, in C:\venvs\gpu\Lib\site-packages\nvidia\cuda_runtime\bin" in str(
        "\n".join(report["findings"][0]["evidence"])
    )
    assert "nvidia-cudnn-cu12" in commands(report)[0]
    proofs = ortvet.snapshot("--python", wine.spell(prefix))["facts"]["environments"][0]["runtime"]["proofs"]
    assert (
        "sm_86"
        in next(proof for proof in proofs if proof["provider"].startswith("CUDA"))["cuda_architectures"]
    )


def test_openvino_is_off_path_and_the_fix_as_powershell_reads_it_cures_that(wine, ortvet):
    prefix = wine.venv("it's ‘open’", "onnxruntime-openvino==1.23.0", "openvino==2025.3.0", "numpy<2")  # noqa: RUF001
    where = ("--python", wine.spell(prefix), "--require", "openvino")
    report = ortvet.check(*where)
    assert ids(report) == ["ep.library-missing"]
    assert "not on the library search path" in report["findings"][0]["title"]
    script = ortvet.run("fix", *where).stdout
    path = powershell("-Command", f"$env:PATH = 'before'\n{script}\n$env:PATH")
    assert path == wine.spell(prefix / "Lib/site-packages/openvino/libs") + ";before"
    cured = ortvet.check(*where, env={"WINEPATH": path})
    assert (cured["status"], states(cured)["OpenVINO"]) == ("ok", "verified")


def test_qnn_is_no_alarm_on_x64_and_its_lost_back_end_is_named(wine, ortvet):
    prefix = wine.venv("qnn", "onnxruntime-qnn==2.7.0", "onnxruntime==1.24.4", "numpy<2")
    assert ids(ortvet.check("--python", wine.spell(prefix))) == []
    report = ortvet.check("--python", wine.spell(prefix), "--require", "qnn")
    assert (ids(report), report["findings"][0]["title"]) == (["ep.no-device"], "No Qualcomm NPU was found")
    (prefix / "Lib/site-packages/onnxruntime_qnn/libs/amd64/QnnHtp.dll").unlink()
    report = ortvet.check("--python", wine.spell(prefix), "--require", "qnn")
    assert ids(report) == ["ep.no-device", "ep.library-missing"]
    assert "missing: QnnHtp.dll" in report["findings"][1]["evidence"]


def test_directml_without_a_gpu_is_never_called_verified(wine, ortvet):
    prefix = wine.venv("dml", "onnxruntime-directml==1.23.0", "numpy<2")
    report = ortvet.check("--python", wine.spell(prefix), "--require", "directml")
    assert (report["status"], states(report)) == ("error", {"CPU": "verified", "Dml": "broken"})


def test_a_shadowing_file_and_a_damaged_install_are_found_and_apply_mends_the_latter(wine, ortvet, tmp_path):
    prefix = wine.venv("damaged", *RUNTIME)
    where = ("--python", wine.spell(prefix))
    shadow = ortvet.cwd / "onnxruntime.py"
    shadow.touch()
    report = ortvet.check(*where)
    assert commands(report) == [f"Rename-Item -LiteralPath {wine.spell(shadow)} -NewName my_onnxruntime.py"]
    shadow.unlink()
    (prefix / "Lib/site-packages/onnxruntime/capi/onnxruntime_pybind11_state.pyd").unlink()
    assert ids(ortvet.check(*where)) == ["ort.broken-install"]
    target = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:", "--no-deps"]
    call(sys.executable, "-m", "pip", "download", *target, "--dest", tmp_path, RUNTIME[0])
    done = ortvet.run(
        "fix", "--apply", "--yes", *where, env={"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wine.spell(tmp_path)}
    )
    assert (done.returncode, "Successfully installed" in done.stderr) == (0, True), done.stderr


def test_a_crash_is_a_fact_and_a_hang_ends_with_all_that_it_started(wine, ortvet):
    prefix = wine.venv("ill")
    module = prefix / "Lib/site-packages/onnxruntime/__init__.py"
    module.parent.mkdir()
    module.write_text("import faulthandler\nfaulthandler._read_null()\n")
    # Wine itself remarks on the crash, on standard error.
    (environment,) = json.loads(ortvet.run("snapshot", "--python", wine.spell(prefix)).stdout)["facts"][
        "environments"
    ]
    failure = environment["runtime"]["import"]["failure"]
    assert (failure["type"], failure["frames"]) == ("STATUS_ACCESS_VIOLATION", [wine.spell(module)])

    with socket.create_server(("127.0.0.1", 0)) as server:
        # A detached grandchild holds this connection for as long as it lives.
        code = f"import socket, time; s = socket.create_connection({server.getsockname()}); time.sleep(600)"
        apart = (
            "creationflags=subprocess.DETACHED_PROCESS, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL"
        )
        start = f"subprocess.Popen([sys.executable, '-c', {code!r}], {apart})"
        module.write_text(f"import subprocess, sys, time\n{start}\ntime.sleep(600)\n")
        report = ortvet.check("--python", wine.spell(prefix), "--probe-timeout", "10")
        assert (report["status"], ids(report)) == ("unknown", ["probe.failed"])
        server.settimeout(30)
        with server.accept()[0] as held, contextlib.suppress(ConnectionResetError):
            held.settimeout(30)
            assert held.recv(1) == b""


def test_discovery_reads_the_registry_and_runs_nothing_that_anyone_can_change(wine, ortvet):
    # Constructed from conda's files, in the layout of the embeddable package.
    embedded = shutil.copytree(
        wine.conda, wine.drive / "embedded", ignore=shutil.ignore_patterns("conda-meta", "ensurepip")
    )
    (embedded / "python311._pth").write_text("Lib\nDLLs\n.\n#import site\n")
    shared = wine.venv("shared")
    (shared / "Lib/site-packages").chmod(0o777)
    key = r"HKCU\Software\Python\Tests"
    wine.run("reg", "add", rf"{key}\3.11\InstallPath", "/ve", "/d", wine.spell(embedded), "/f")
    wine.run(
        "reg", "add", rf"{key}\gone\InstallPath", "/v", "ExecutablePath", "/d", r"C:\gone\python.exe", "/f"
    )
    try:
        facts = ortvet.snapshot(
            "--all", env={"VIRTUAL_ENV": wine.spell(shared), "CONDA_PREFIX": r"C:\conda"}
        )["facts"]
    finally:
        wine.run("reg", "delete", key, "/f")
    found = {
        one["path"]: (one["python"]["manager"], (one["failure"] or {}).get("kind"))
        for one in facts["environments"]
    }
    assert found == {
        r"C:\conda\python.exe": ("conda", None),
        r"C:\embedded\python.exe": ("embedded", None),
        r"C:\venvs\shared\Scripts\python.exe": ("venv", "untrusted"),
    }
    assert commands(ortvet.check("--python", wine.spell(embedded)))[0].startswith("py -m pip --python C:")


def test_the_daemon_serves_stays_fresh_and_keeps_its_port_and_folder(wine, ortvet):
    prefix = wine.venv("served", *RUNTIME)
    where = ("--python", wine.spell(prefix))
    check_serves(ortvet, *where, spell=wine.spell)
    # A scan that began during the install is repeated. On a busy machine, the two outlast the default wait.
    with contextlib.closing(Daemon(ortvet, *where, env={"ORTVET_REQUEST_WAIT": 240})) as daemon:
        assert daemon.post("gate", RELU).status == 200
        assert daemon.get("gate?environment=c:/VENVS/served/").status == 200
        wine.install(prefix, "onnx==1.21.0", "numpy<2")
        assert ids(daemon.get("report").json) == ["onnx.newer-than-runtime"]
        assert "is listening there" in ortvet.refusal("serve", "--listen", f"127.0.0.1:{daemon.port}")
        assert "is using the state directory" in ortvet.refusal("serve", "--listen", "127.0.0.1:0")
    assert list(wine.drive.glob("users/*/AppData/Local/ortvet/*.db"))


def test_it_runs_as_a_service(wine, ortvet, healthy):
    assert "leave it out" in ortvet.refusal("serve", "--service")
    program = wine.drive / "Program Files/ortvet/ortvet.exe"
    program.parent.mkdir()
    shutil.copy(binary("windows-x86_64"), program)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"listen = '127.0.0.1:{port}'\n[[environment]]\npython = '{wine.spell(healthy)}'\n"
    program.with_suffix(".toml").write_text(settings, encoding="utf-8")
    wine.run(
        "sc", "create", "ortvet", "binPath=", f'"{wine.spell(program)}" serve --service', "start=", "auto"
    )
    wine.run("sc", "start", "ortvet")
    gate = [
        "curl",
        "--silent",
        "--fail",
        "--noproxy",
        "*",
        f"http://127.0.0.1:{port}/api/v1/gate?require=cpu",
    ]
    assert json.loads(eventually(lambda: subprocess.run(gate, capture_output=True).stdout))["status"] == "ok"
    wine.run("sc", "stop", "ortvet")
    (log,) = wine.drive.rglob("service.log")
    eventually(lambda: "stopping on the service manager's request" in log.read_text())
    wine.run("sc", "delete", "ortvet")


def test_a_linux_hub_diagnoses_its_snapshot_the_same(wine, ortvet, tmp_path):
    prefix = wine.venv("pushed", *RUNTIME, "onnx==1.21.0")
    report = check_a_linux_hub_agrees(ortvet, tmp_path, "--python", wine.spell(prefix), spell=wine.spell)
    assert commands(report) == [r"C:\venvs\pushed\Scripts\python.exe -m pip install onnx==1.18.0"]


def test_it_is_a_hub_over_tls_for_a_linux_agent(wine, ortvet, tmp_path):
    class WindowsHub(Daemon):
        subcommand, scheme = "hub", "https"

    certificate = Authority(tmp_path / "authority").issue()
    tls = ("--tls-cert", wine.spell(certificate.file), "--tls-key", wine.spell(certificate.key))
    with contextlib.closing(WindowsHub(ortvet, *tls, env={TOKEN_VARIABLES["join"]: TOKENS["join"]})) as hub:
        assert "$env:ORTVET_JOIN_TOKEN = " in hub.banner
        assert pushed(
            Ortvet(tmp_path),
            hub.url,
            "--snapshot",
            FIXTURES / "healthy.json",
            "--ca-file",
            certificate.authority,
        )


def test_an_anonymous_snapshot_loses_the_users_folder(wine, ortvet):
    prefix = wine.venv("../users/Jördis Example/env", *RUNTIME)
    snapshot = ortvet.snapshot("--python", wine.spell(prefix.resolve()), "--anonymous")
    assert "Example" not in json.dumps(snapshot)
    assert snapshot["facts"]["environments"][0]["runtime"]["version"] == "1.23.2"


def test_pip_installs_the_wheel_for_windows(wine, ortvet):
    prefix = wine.venv("with-ortvet", *RUNTIME)
    wine.run(
        prefix / "Scripts/python.exe",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--find-links",
        wine.spell(DIST),
        "ortvet",
    )
    ortvet.command = ["wine", prefix / "Scripts/ortvet.exe"]
    report = ortvet.check(env={"WINEPATH": wine.spell(prefix / "Scripts")})
    assert (report["environments"][0]["path"], report["status"]) == (
        wine.spell(prefix / "Scripts/python.exe"),
        "ok",
    )
