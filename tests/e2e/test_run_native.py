"""`ortvet run` on a C program, with a real runtime and with a constructed old one."""

import pytest

from support import trial_models as models
from support.environments import call
from support.watching import (
    C_PROGRAM,
    OLD_RUNTIME,
    Watched,
    c_program,
    short,
    unwatched,
    visible,
    wheel_library,
)


@pytest.fixture
def build(ortvet, openvino_python):
    (ortvet.cwd / "relu.onnx").write_bytes(models.RELU)
    return lambda *flags: c_program(ortvet.home / "app", wheel_library(openvino_python), *flags)


@pytest.mark.parametrize(
    "flags",
    [["-Wl,-z,lazy"], ["-fno-plt", "-Wl,-z,now"], ["-no-pie"], ["-DOPEN_LIBRARY"], ["-fsanitize=address"]],
    ids=lambda flags: flags[0],
)
def test_each_way_of_linking_is_watched(ortvet, build, flags):
    program = build(*flags)
    command = (program, "relu.onnx", "CPU", 2, 50)
    env = {"ORT_DYLIB_PATH": program.with_name("libonnxruntime.so.1"), "ASAN_OPTIONS": "detect_leaks=0"}
    seen = Watched(ortvet, *command, env=env, flags=["--no-probe"])
    assert (
        visible(seen.done) == visible(unwatched(ortvet, *command, env=env)) == (0, "1.24.1 CPU 4321.5\n", "")
    )
    (session,) = seen.sessions
    assert [session[key] for key in ("model", "created", "runs", "threads")] == ["relu.onnx", 2, 100, 1]
    assert (session["nodes"], seen.findings) == ({"CPUExecutionProvider": 1}, [])
    assert seen.run["missing_libraries"] == []
    path, _, line = session["source"].rpartition(":")
    assert (path, "CALL(kCreateSession," in C_PROGRAM.read_text().splitlines()[int(line) - 1]) == (
        str(C_PROGRAM),
        True,
    )


def test_providers_are_those_that_the_program_got(ortvet, build):
    program = build()
    seen = Watched(ortvet, program, "relu.onnx", "OpenVINO", 1, 1, flags=["--require", "openvino"])
    assert (seen.outcome, seen.done.stdout.split()[1]) == ((0, "ok", []), "OpenVINO")
    assert short(seen.sessions[0]["providers_used"]) == ["OpenVINO", "CPU"]

    seen = Watched(ortvet, program, "relu.onnx", "CUDA", 1, 1, flags=["--require", "cuda"])
    (session,) = seen.sessions
    assert (seen.done.returncode, seen.done.stdout.split()[1]) == (1, "CPU")
    assert (short(session["providers_requested"]), short(session["providers_used"])) == (["CUDA"], ["CPU"])
    assert "not enabled" in session["provider_errors"]["CUDAExecutionProvider"]
    assert ("error", "ep.not-in-build") in seen.findings

    seen = Watched(ortvet, program, "relu.onnx", "CPU", 6, 1)
    assert seen.findings == [("warning", "run.provider-not-used"), ("warning", "run.session-recreated")]


def test_a_missing_library_has_the_places_that_were_tried(ortvet, build):
    program = build()
    program.with_name("libonnxruntime.so.1").unlink()
    seen = Watched(ortvet, program, env={"LD_LIBRARY_PATH": ortvet.cwd})
    assert seen.outcome == (127, "error", [("error", "ort.library-not-found")])
    (search,) = seen.run["missing_libraries"]
    assert (search["name"], search["needed_by"]) == ("libonnxruntime.so.1", str(program))
    assert search["tried"][:2] == [str(ortvet.cwd), str(program.parent)]


def test_a_runtime_that_is_too_old_for_the_program(ortvet, build):
    seen = Watched(ortvet, build(), "relu.onnx", "CPU", 1, 1, env={"API_VERSION": 30}, flags=["--no-probe"])
    assert seen.outcome == (1, "error", [("error", "ort.api-version-mismatch")])
    assert seen.report["summary"] == "The program was built for ONNX Runtime 1.30, and loads 1.24.1."


def test_a_failed_session_is_explained_although_the_program_prints_elsewhere(ortvet, build):
    seen = Watched(ortvet, build(), C_PROGRAM, "CPU", 1, 1, flags=["--no-probe"])
    assert (seen.outcome, seen.done.stderr) == ((1, "error", [("error", "model.corrupt")]), "")


@pytest.mark.parametrize(
    ("version", "length", "obstacles"), [("1.8.1", 170, []), ("2.0.0", 101, ["hook_refused"])]
)
def test_only_the_entries_of_the_librarys_version_are_touched(ortvet, version, length, obstacles):
    library = ortvet.home / "libonnxruntime.so"
    constants = [f'-DVERSION="{version}"', f"-DLENGTH={length}"]
    call(
        "cc",
        "-shared",
        "-fPIC",
        "-Wl,--hash-style=sysv",
        *constants,
        "-o",
        library,
        "-xc",
        "-",
        input=OLD_RUNTIME,
    )
    program = c_program(ortvet.home / "app", library, "-DOPEN_LIBRARY")
    seen = Watched(
        ortvet, program, "m.onnx", "CPU", 1, 0, env={"ORT_DYLIB_PATH": library}, flags=["--no-probe"]
    )
    assert visible(seen.done) == (0, f"{version} CPU 0\n", "")
    assert [one["reason"] for one in seen.run["not_watched"]] == obstacles
    assert len(seen.sessions or []) == (0 if obstacles else 1)


def test_a_static_program_is_not_called_idle(ortvet):
    call("cc", "-static", "-o", ortvet.cwd / "app", "-xc", "-", input="int main(void) { return 0; }")
    seen = Watched(ortvet, "./app", flags=["--require", "cuda"])
    assert (seen.outcome, seen.sessions) == ((3, "unknown", [("warning", "run.not-watched")]), None)
    assert seen.run["not_watched"] == [{"reason": "static_program", "path": str(ortvet.cwd / "app")}]


def test_a_limit_on_file_sizes_does_not_kill_the_program(ortvet, build):
    seen = Watched(ortvet, "sh", "-c", f"ulimit -f 0; exec {build()} relu.onnx CPU 1 1")
    assert (visible(seen.done), seen.report["status"]) == ((0, "1.24.1 CPU 4321.5\n", ""), "unknown")
