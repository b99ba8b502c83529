"""`ortvet run` on real apps and real bindings. The GPU is simulated. With -s, it prints each summary."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download, snapshot_download

from lab import watched_programs as programs
from support import trial_models
from support.environments import call, conda_environment, install, virtual_environment
from support.program import ROOT
from support.simulated_gpu import CONV_MATMUL_RELU, Machine, Simulation, gpu_environment, uninstall
from support.watching import (
    C_PROGRAM,
    LARGE_TLS,
    PYTHON_PROGRAM,
    Watched,
    c_program,
    short,
    unwatched,
    visible,
    wheel_library,
)

pytestmark = pytest.mark.full

APPS = ("rapidocr==3.10.0", "fastembed==0.10.0", "piper-tts==1.8.0", "magika==1.0.3")
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
CUDA = "CUDAExecutionProvider"


@pytest.fixture(scope="module")
def minilm():
    return snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "onnx/model.onnx"])


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    """OpenVINO works here, and no app asks for it."""
    python = virtual_environment(tmp_path_factory.mktemp("apps"), "3.11", *APPS, "opencv-python-headless")
    call(python, "-m", "pip", "uninstall", "--yes", "onnxruntime")
    install(python, "onnxruntime-openvino==1.24.1")
    return python


@pytest.fixture(scope="module")
def gpu_python(tmp_path_factory):
    return gpu_environment(tmp_path_factory.mktemp("gpu"), 13)


@pytest.fixture(scope="module")
def simulation(tmp_path_factory, gpu_python):
    return Simulation(tmp_path_factory.mktemp("simulation"), gpu_python)


@pytest.fixture(autouse=True)
def _files(ortvet):
    (ortvet.cwd / "relu.onnx").write_bytes(trial_models.RELU)
    (ortvet.cwd / "conv.onnx").write_bytes(CONV_MATMUL_RELU.content)
    (ortvet.cwd / "app.py").write_text(PYTHON_PROGRAM)
    (ortvet.cwd / "apps.py").write_text(programs.APPS)


def printed_sessions(done):
    return sorted(line.split()[1:] for line in done.stdout.splitlines() if line.startswith("session "))


@pytest.mark.parametrize("app", ["rapidocr", "fastembed", "piper", "magika"])
def test_a_python_app_and_its_child(ortvet, apps, minilm, app):
    hf_hub_download("rhasspy/piper-voices", VOICE + ".json")
    command = (
        apps,
        "apps.py",
        app,
        hf_hub_download("rhasspy/piper-voices", VOICE) if app == "piper" else minilm,
    )
    seen = Watched(ortvet, *command, env=OFFLINE)
    print(seen.report["summary"], seen.report["plan"][0]["summary"])
    assert seen.done.stdout == unwatched(ortvet, *command, env=OFFLINE).stdout
    each = [
        [Path(one["model"]).name, *one["providers_used"]]
        for one in seen.sessions
        for _ in range(one["created"])
    ]
    assert sorted(each) == printed_sessions(seen.done)
    assert {(one["package"], one["processes"], one["runs"] >= 2) for one in seen.sessions} == {(app, 2, True)}
    assert all(one["called_from"].startswith("apps.py:") for one in seen.sessions)
    assert seen.outcome == (0, "warning", [("warning", "run.provider-not-used")])
    assert app in seen.report["plan"][0]["summary"].lower()


def test_the_fix_for_fastembed_works(ortvet, apps, minilm):
    command = (apps, "apps.py", "fastembed", minilm, "OpenVINOExecutionProvider")
    seen = Watched(ortvet, *command, env=OFFLINE, flags=["--require", "openvino"])
    assert seen.outcome == (0, "ok", [])
    assert seen.sessions[0]["nodes"]["OpenVINOExecutionProvider"] > 300


def test_magikas_own_command_has_the_runtime_linked_in(ortvet, apps):
    seen = Watched(ortvet, apps.with_name("magika"), "app.py", flags=["--require", "cpu"])
    assert (seen.done.returncode, seen.run["not_watched"][0]["reason"]) == (3, "built_in_runtime")


@pytest.mark.parametrize("device", ["cpu", "webgpu"])
def test_transformers_js(ortvet, minilm, lavapipe, tmp_path_factory, device):
    folder = tmp_path_factory.getbasetemp() / "node"
    if not folder.exists():
        call("npm", "install", "--prefix", folder, "--ignore-scripts", "@huggingface/transformers@4.3.2")
        (folder / "embed.mjs").write_text(programs.TRANSFORMERS_JS)
    command = (shutil.which("node"), folder / "embed.mjs", minilm, device)
    env = {"NODE_OPTIONS": "--max-old-space-size=512"} | (lavapipe if device == "webgpu" else {})
    seen = Watched(ortvet, *command, env=env, flags=["--require", device])
    print(seen.report["summary"])
    assert seen.done.stdout == unwatched(ortvet, *command, env=env).stdout
    (session,) = seen.sessions
    assert [[short(session["providers_used"])[0].lower()]] == printed_sessions(seen.done)
    assert (Path(session["model"]).name, session["runs"], seen.outcome) == ("model.onnx", 3, (0, "ok", []))


def java_program(folder, _library):
    artifact = "-Dartifact=com.microsoft.onnxruntime:onnxruntime:1.29.0"
    call("mvn", "--quiet", "dependency:copy", artifact, f"-DoutputDirectory={folder}", cwd=folder)
    (folder / "Main.java").write_text(programs.JAVA)
    return [shutil.which("java"), "-cp", next(folder.glob("*.jar")), folder / "Main.java"]


def go_program(folder, _library):
    (folder / "main.go").write_text(programs.GO)
    for words in (["mod", "init", "program"], ["get", "github.com/yalue/onnxruntime_go@v1.38.0"], ["build"]):
        call("go", *words, cwd=folder)
    return [folder / "program"]


def rust_program(folder, _library):
    (folder / "src").mkdir()
    (folder / "src/main.rs").write_text(programs.RUST)
    (folder / "Cargo.toml").write_text(programs.CARGO)
    call("cargo", "build", cwd=folder)
    return [folder / "target/debug/program"]


def cplusplus_program(folder, _library):
    prefix = conda_environment(folder / "sdk", "onnxruntime-cpp=1.24.2=*cpu*").parents[1]
    (folder / "main.cpp").write_text(programs.CPLUSPLUS)
    headers = next(prefix.rglob("onnxruntime_cxx_api.h")).parent
    linking = [f"-L{prefix}/lib", "-lonnxruntime", f"-Wl,-rpath,{prefix}/lib"]
    call("c++", "-g", "-O2", f"-I{headers}", "main.cpp", "-o", "program", *linking, cwd=folder)
    return [folder / "program"]


def plain_c_program(folder, library):
    return [c_program(folder, library, "-DOPEN_LIBRARY"), "relu.onnx", "CUDA", 1, 5]


@pytest.mark.parametrize(
    "build", [java_program, go_program, rust_program, cplusplus_program, plain_c_program]
)
def test_a_native_binding(ortvet, simulation, gpu_python, build):
    """A program that opens a library gets the GPU wheel's, first without CUDA's libraries, then with them."""
    library = wheel_library(gpu_python)
    command = build(ortvet.home, library)
    opens_library = build in (go_program, rust_program, plain_c_program)
    for toolkit in [[], [simulation.toolkit(13)]] if opens_library else [[]]:
        env = simulation.variables(Machine(), *toolkit) | {"ORT_DYLIB_PATH": library, "THREADS": 2}
        seen = Watched(ortvet, *command, env=env, flags=["--require", "cuda"])
        print(seen.report["summary"], seen.sessions[0]["source"], seen.findings)
        printed = seen.done.stdout.split()
        (session,), (runtime,) = seen.sessions, seen.run["runtimes"]
        assert printed == unwatched(ortvet, *command, env=env).stdout.split()
        assert short(session["providers_used"])[0] in printed
        assert runtime["version"] in printed or build is rust_program
        assert [session[key] for key in ("model", "created", "runs", "threads")] == ["relu.onnx", 1, 5, 2]
        assert (seen.done.returncode, "CUDA" in printed) == ((0, True) if toolkit else (1, False))
        # Java refuses CUDA by itself, without a call to the runtime.
        assert session["providers_requested"] == ([] if build is java_program else [CUDA])
        if opens_library and not toolkit:
            assert seen.findings == [("error", "ep.library-missing")]
        if build is cplusplus_program:
            assert session["source"].endswith("main.cpp:11")


def test_the_exported_function_that_adds_cuda(ortvet, simulation, gpu_python):
    """Java's addCUDA and C#'s AppendExecutionProvider_CUDA call it."""
    program = c_program(ortvet.home / "app", wheel_library(gpu_python), "-fno-plt", "-DEXPORTED_CUDA")
    env = simulation.variables(Machine(["8.6", "8.6"]), simulation.toolkit(13))
    outcomes = [
        Watched(
            ortvet, program, "relu.onnx", "CUDA", 1, 1, env=env, flags=["--require", device, "--no-probe"]
        ).done.returncode
        for device in ("cuda:1", "cuda:0", "gpu")
    ]
    assert outcomes == [0, 1, 0]


class TestSimulatedGpu:
    @pytest.fixture
    def watch(self, ortvet, gpu_python, simulation):
        def run(before="", after="", env=None, machine=None):
            source = PYTHON_PROGRAM.replace("print(", f"{after}\nprint(")
            (ortvet.cwd / "app.py").write_text(f"{before}\n{source}")
            variables = simulation.variables(machine or Machine()) | (env or {})
            seen = Watched(
                ortvet, gpu_python, "app.py", "conv.onnx", CUDA, env=variables, flags=["--require", "cuda"]
            )
            print(seen.report["summary"])
            assert seen.sessions[-1]["providers_used"] == seen.done.stdout.splitlines()[-1].split()[:-1]
            return seen

        yield run
        uninstall(gpu_python)

    def test_a_silent_fallback_has_its_cause_and_the_fix_works(self, watch, simulation, gpu_python):
        simulation.install(gpu_python, 13)
        seen = watch()
        assert seen.outcome == (1, "error", [("error", "ep.library-missing")])
        assert seen.report["summary"].endswith(
            "not on the library search path, so the program fell back to the CPU."
        )
        (search,) = seen.run["missing_libraries"]
        assert (search["name"], search["tried"][0]) == ("libcublasLt.so.13", str(simulation.driver()))
        (export,) = seen.report["plan"][0]["commands"]
        path = call(
            "sh", "-c", f"LD_LIBRARY_PATH={simulation.driver()}; {export}; echo $LD_LIBRARY_PATH"
        ).strip()
        assert watch(env={"LD_LIBRARY_PATH": path}).outcome == (0, "ok", [])
        # The loader has read the variable before the program can set it.
        late = watch(f"import os; os.environ['LD_LIBRARY_PATH'] = {path!r}")
        assert late.outcome == (1, "error", [("error", "ep.library-missing")])
        assert watch("import onnxruntime; onnxruntime.preload_dlls()").outcome == (0, "ok", [])

    def test_importing_torch_first_passes_and_later_does_not(self, watch, simulation, gpu_python):
        simulation.install_torch(gpu_python, 13)
        seen = watch("import torch")
        assert seen.outcome == (0, "ok", [])
        found = {one["product"]: one["path"] for one in seen.run["libraries"]}
        assert ("/nvidia/cudnn/lib/" in found["cuDNN"], "/nvidia/cu13/lib/" in found["CUDA"]) == (True, True)
        assert watch(after="import torch").outcome == (1, "error", [("error", "ep.needs-torch-import")])

    @pytest.mark.parametrize(
        ("before", "machine", "cause"),
        [
            ("import os; os.environ['CUDA_VISIBLE_DEVICES'] = '-1'", Machine(), "ep.no-device"),
            ("", Machine(driver=535), "ep.driver-too-old"),
        ],
    )
    def test_other_causes(self, watch, simulation, before, machine, cause):
        seen = watch(before, env=simulation.variables(machine, simulation.toolkit(13)))
        assert seen.outcome == (1, "error", [("error", cause)])


@pytest.mark.parametrize(
    ("series", "runtime"), [("3.6", "1.10.0"), ("3.8", "1.15.1"), ("3.10", "1.23.2"), ("3.13", "1.32.0")]
)
def test_other_pythons_and_releases(ortvet, series, runtime):
    python = virtual_environment(ortvet.home / "env", series, f"onnxruntime=={runtime}")
    command = (python, "app.py", "conv.onnx", "CPUExecutionProvider")
    seen = Watched(ortvet, *command)
    assert visible(seen.done) == visible(unwatched(ortvet, *command))
    assert (seen.outcome, seen.run["runtimes"][0]["version"]) == ((0, "ok", []), runtime)
    assert [seen.sessions[0][key] for key in ("source", "runs")] == ["app.py:2", 3]


@pytest.mark.parametrize(("glibc", "with_large_tls"), [("2.17", "unknown"), ("2.28", "ok")])
def test_an_old_glibc(ortvet, glibc, with_large_tls):
    prefix = conda_environment(ortvet.home / "sysroot", f"sysroot_linux-64={glibc}").parents[1]
    root = prefix / "x86_64-conda-linux-gnu/sysroot"
    artifact = "-Dartifact=com.microsoft.onnxruntime:onnxruntime:1.15.1"
    call("mvn", "--quiet", "dependency:copy", artifact, f"-DoutputDirectory={ortvet.home}", cwd=ortvet.home)
    shutil.unpack_archive(next(ortvet.home.glob("*.jar")), ortvet.home / "jar", "zip")
    conda_environment(ortvet.home / "cxx", "libstdcxx")
    loader = f"-Wl,--dynamic-linker={root}/lib64/ld-linux-x86-64.so.2"
    loader += f",--disable-new-dtags,-rpath,{root}/lib64:{ortvet.home}/cxx/lib"
    old = [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/lib64"]
    call("cc", *old, "-DOPEN_LIBRARY", C_PROGRAM, loader, "-ldl", "-lpthread", "-o", ortvet.cwd / "program")
    call("cc", *old, "-shared", "-fPIC", "-o", ortvet.home / "large.so", "-xc", "-", input=LARGE_TLS)
    env = {"ORT_DYLIB_PATH": ortvet.home / "jar/ai/onnxruntime/native/linux-x64/libonnxruntime.so"}
    command = ("./program", "relu.onnx", "CPU", 1, 5)
    seen = Watched(ortvet, *command, env=env)
    assert (visible(seen.done), seen.sessions[0]["runs"]) == ((0, "1.15.1 CPU 4321.5\n", ""), 5)
    # On 2.17 the hook must give way to a library with large static TLS. Red Hat's 2.28 has the tunable.
    seen = Watched(ortvet, "env", f"LD_PRELOAD={ortvet.home}/large.so", *command, env=env)
    assert (visible(seen.done), seen.report["status"]) == ((0, "1.15.1 CPU 4321.5\n", ""), with_large_tls)


def test_a_musl_program_runs_and_is_not_called_idle(ortvet):
    call("bash", "-c", 'source "$0"; need_debian musl-tools', ROOT / "scripts/lib/common.sh")
    call("musl-gcc", "-o", ortvet.cwd / "app", "-xc", "-", input="int main(void) { return 0; }")
    seen = Watched(ortvet, "./app", flags=["--require", "cpu"])
    assert (visible(seen.done), seen.run["not_watched"][0]["reason"]) == ((3, "", ""), "musl_program")
