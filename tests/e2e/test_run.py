"""`ortvet run` on Python programs, with a real runtime that has two providers."""

import json
import os
import subprocess

import pytest
from junitparser import JUnitXml

from support import trial_models as models
from support.environments import site_packages
from support.watching import PYTHON_PROGRAM, Watched, short, unwatched, visible, wheel_library

OPENVINO = "OpenVINOExecutionProvider"
START = """\
import multiprocessing, os, sys, numpy, onnxruntime
from onnxruntime import InferenceSession
def make(*providers, model="relu.onnx", options=None):
    return InferenceSession(model, options, providers=list(providers) or None)
def use(session):
    session.run(None, {"x": numpy.ones((1, 8), numpy.float32)})
    return session
"""


@pytest.fixture(autouse=True)
def _files(ortvet):
    (ortvet.cwd / "app.py").write_text(PYTHON_PROGRAM)
    (ortvet.cwd / "relu.onnx").write_bytes(models.RELU)
    (ortvet.cwd / "det.onnx").write_bytes(models.ONLY_DET)


@pytest.fixture
def watch(ortvet, openvino_python):
    """Runs some code after START."""

    def run(code, *flags, **options):
        (ortvet.cwd / "main.py").write_text(START + code)
        return Watched(ortvet, openvino_python, "main.py", flags=flags, **options)

    return run


def test_a_session_on_a_required_provider(ortvet, openvino_python):
    command = (openvino_python, "app.py", "relu.onnx", OPENVINO)
    seen = Watched(ortvet, *command, flags=["--require", "openvino"])
    assert seen.outcome == (0, "ok", [])
    assert seen.report["summary"] == "The program ran relu.onnx on OpenVINO."
    assert visible(seen.done) == visible(unwatched(ortvet, *command))
    (session,), (runtime,) = seen.sessions, seen.run["runtimes"]
    assert session["providers_used"] == seen.done.stdout.split()[:-1]
    assert session["nodes"] == {OPENVINO: 1, "CPUExecutionProvider": 0}
    assert [session[key] for key in ("model", "source", "created", "runs")] == ["relu.onnx", "app.py:2", 1, 3]
    assert min(session["load_ms"], session["run_ms"]) > 0
    assert (runtime["version"], runtime["environment"]) == ("1.24.1", seen.report["environments"][0]["id"])
    assert {one["product"] for one in seen.run["libraries"]} == {None, "OpenVINO"}
    assert "4321.5" not in json.dumps(seen.report)


def test_a_working_provider_that_was_never_asked_for(ortvet, openvino_python):
    command = (openvino_python, "app.py", "relu.onnx")
    seen = Watched(ortvet, *command)
    assert seen.outcome == (0, "warning", [("warning", "run.provider-not-used")])
    assert f'providers=["{OPENVINO}"' in seen.report["plan"][0]["summary"]
    assert Watched(ortvet, *command, flags=["--strict"]).done.returncode == 1
    required = Watched(ortvet, *command, flags=["--require", "openvino", "--no-probe"])
    assert required.outcome == (1, "error", [("error", "run.provider-not-used")])


def test_a_fallback_keeps_what_was_first_asked_for(watch):
    seen = watch(f'use(make(("{OPENVINO}", {{"device_type": "NPU"}})))', "--require", "openvino")
    (session,) = seen.sessions
    assert (short(session["providers_requested"]), short(session["providers_used"])) == (
        ["OpenVINO"],
        ["CPU"],
    )
    assert (seen.done.returncode, session["devices"]) == (1, {OPENVINO: "NPU"})
    assert "asked for OpenVINO on the NPU, and got CPU" in seen.report["findings"][0]["evidence"][0]


def test_a_provider_that_fails_in_a_run(watch):
    """Constructed: the session's inner object raises the error with which a provider fails."""
    code = f"""
class Failing:
    def run(self, *_):
        raise onnxruntime.capi._pybind_state.EPFail("the provider gave up")
session = make("{OPENVINO}")
session._sess = Failing()
use(use(session))
"""
    seen = watch(code, "--require", "openvino")
    assert seen.outcome == (1, "error", [("error", "run.provider-fallback")])
    assert seen.sessions[1]["provider_errors"] == {OPENVINO: "EPFail: the provider gave up"}


@pytest.mark.parametrize(
    ("code", "require", "status", "findings"),
    [
        ('use(make("openvino"))', "openvino", 1, [("error", "run.provider-fallback")]),
        ('use(make("CUDAExecutionProvider"))', "cpu", 0, [("info", "run.provider-fallback")]),
        (f'use(make()).set_providers(["{OPENVINO}"])', "openvino", 1, [("error", "run.provider-not-used")]),
        (f'one = make(); one.set_providers(["{OPENVINO}"]); use(one)', "openvino", 0, []),
        (f'use(make()); use(make("{OPENVINO}"))', "openvino", 0, [("warning", "run.provider-not-used")]),
        (f'use(make(("{OPENVINO}", {{"device_type": "CPU"}})))', "openvino:cpu", 0, []),
        (
            f'use(make(("{OPENVINO}", {{"device_type": "CPU"}})))',
            "gpu",
            1,
            [("error", "run.provider-not-used")],
        ),
        (f'use(make("{OPENVINO}"))', "openvino:cpu", 3, [("warning", "run.not-watched")]),
        ("", "cpu", 3, [("warning", "run.not-watched")]),
    ],
    ids=[
        "misspelt",
        "portable",
        "too-late",
        "in-time",
        "only-some",
        "device",
        "no-gpu",
        "unnamed-device",
        "no-session",
    ],
)
def test_what_meets_a_requirement(watch, code, require, status, findings):
    seen = watch(code, "--require", require, "--no-probe")
    assert (seen.done.returncode, seen.findings) == (status, findings)


def test_a_provider_that_takes_no_node_was_not_used(ortvet, openvino_python):
    seen = Watched(
        ortvet, openvino_python, "app.py", "det.onnx", OPENVINO, flags=["--require", "openvino", "--no-probe"]
    )
    assert seen.outcome == (
        1,
        "error",
        [("error", "run.provider-not-used"), ("warning", "model.cpu-fallback")],
    )


def test_children_are_counted_however_they_start_and_end(watch):
    code = """
def child():
    use(use(make()))
if __name__ == "__main__":
    inherited = use(make(model=open("relu.onnx", "rb").read()))
    if os.fork() == 0:
        use(inherited)
        os.kill(os.getpid(), 9)
    os.wait()
    for method in ("spawn", "fork"):
        process = multiprocessing.get_context(method).Process(target=child)
        process.start()
        process.join()
"""
    seen = watch(code, "--no-probe")
    counts = [[one[key] for key in ("model_bytes", "processes", "created", "runs")] for one in seen.sessions]
    assert counts == [[len(models.RELU), 2, 1, 2], [None, 2, 2, 4]]
    assert seen.outcome == (0, "ok", [])


def test_a_session_for_each_call_is_found_and_a_pool_is_not(watch):
    code = """
pool = [use(make(model="./relu.onnx", options=onnxruntime.SessionOptions())) for _ in range(8)]
def predict():
    use(InferenceSession("relu.onnx"))
for session in pool * 3:
    use(session)
    predict()
"""
    seen = watch(code, "--no-probe")
    assert [one["created"] for one in seen.sessions] == [8, 24]
    assert seen.findings == [("warning", "run.session-recreated")]
    assert "(main.py:11) 24 times" in seen.report["findings"][0]["title"]


def test_sessions_past_the_limit_are_not_hidden(watch):
    code = """
for number in range(520):
    os.link("relu.onnx", f"{number}.onnx")
    use(make(model=f"{number}.onnx"))
"""
    seen = watch(code, "--no-probe", "--require", "openvino")
    assert (seen.outcome, len(seen.sessions)) == ((3, "unknown", [("warning", "run.not-watched")]), 511)


def test_threads_are_held_against_the_programs_own_affinity(watch):
    code = """
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(os.environ["COUNT"])
use(make(options=options))
"""
    flags = ("--no-probe", "--ignore", "ort.telemetry-on")
    assert watch(code, *flags, env={"COUNT": 1}).findings == []
    seen = watch(code, *flags, env={"COUNT": 4})
    assert (seen.findings, seen.sessions[0]["threads"]) == ([("warning", "cpu.threads-exceed-limit")], 4)


def test_two_runtimes_in_one_process(watch, openvino_python):
    library = wheel_library(openvino_python)
    seen = watch(f"import ctypes; ctypes.CDLL({str(library)!r}); use(make())", "--no-probe")
    assert seen.findings == [("info", "run.two-runtimes")]
    assert [one["version"] for one in seen.run["runtimes"]] == ["1.24.1", "1.24.1"]


def test_a_failure_is_explained_against_the_python_that_was_used(ortvet, python):
    (ortvet.cwd / "start.sh").write_text(f"exec {python} -c 'import onnxruntime'")
    seen = Watched(ortvet, "sh", "start.sh")
    assert seen.outcome == (1, "error", [("error", "ort.not-installed")])
    assert str(python) in seen.report["plan"][-1]["commands"][-1]
    assert visible(seen.done) == visible(unwatched(ortvet, "sh", "start.sh"))


def test_runs_that_all_fail_are_not_ok(watch):
    seen = watch("try:\n    make().run(None, {})\nexcept ValueError:\n    pass", "--no-probe")
    assert (seen.outcome, seen.sessions[0]["failed_runs"]) == (
        (0, "warning", [("warning", "run.session-failed")]),
        1,
    )


def test_a_failure_of_the_program_itself_is_not_ok_and_blames_nothing(watch):
    seen = watch("use(make()); raise KeyError('own fault')", "--no-probe")
    assert seen.outcome == (1, "unknown", [("warning", "run.program-failed")])
    assert "own fault" in seen.report["findings"][0]["evidence"][-1]


@pytest.mark.parametrize("model", ["absent.onnx", "app.py"])
def test_a_traceback_does_not_show_the_hook(ortvet, openvino_python, model):
    seen = Watched(ortvet, openvino_python, "app.py", model, flags=["--no-probe"])
    assert visible(seen.done) == visible(unwatched(ortvet, openvino_python, "app.py", model))
    assert seen.findings == [("error", "model.missing" if model == "absent.onnx" else "model.corrupt")]


def test_a_runtime_from_another_directory_is_the_one_that_is_checked(ortvet, python, openvino_python):
    (ortvet.cwd / "main.py").write_text(
        f"import sys; sys.path.append({str(site_packages(openvino_python))!r})\n{PYTHON_PROGRAM}"
    )
    if site_packages(python).parent.name != site_packages(openvino_python).parent.name:
        pytest.skip("the two Pythons have different versions")
    seen = Watched(ortvet, python, "main.py", "relu.onnx")
    assert seen.findings == [("warning", "run.provider-not-used")]


@pytest.mark.parametrize("flags", [["-I"], ["-E"]])
def test_a_python_that_skips_the_hook_is_not_called_idle(ortvet, openvino_python, flags):
    seen = Watched(ortvet, openvino_python, *flags, "app.py", "relu.onnx", flags=["--require", "cpu"])
    assert (seen.outcome, seen.sessions) == ((3, "unknown", [("warning", "run.not-watched")]), None)
    assert [one["reason"] for one in seen.run["not_watched"]] == ["no_python_hook"]
    assert seen.run["runtimes"][0]["version"] == "1.24.1"


@pytest.mark.parametrize("own", ["", "VALUE = 5", "raise RuntimeError('broken')"])
def test_the_users_sitecustomize_and_path_are_as_without_ortvet(ortvet, python, own):
    if own:
        (ortvet.home / "sitecustomize.py").write_text(own)
    code = "import sys; print(sys.path, getattr(sys.modules.get('sitecustomize'), '__file__', None))"
    env = {"PYTHONPATH": f"{ortvet.home}::/absent"}
    seen = Watched(ortvet, python, "-c", code, env=env, flags=["--no-probe"])
    assert visible(seen.done) == visible(unwatched(ortvet, python, "-c", code, env=env))


@pytest.mark.parametrize(
    "trouble",
    ['import shutil; shutil.rmtree(os.environ["ORTVET_RUN_RECORDS"])', "os.getcwd = os.urandom = None"],
    ids=["records-removed", "hook-fails"],
)
def test_a_fault_in_the_hook_does_not_reach_the_program(watch, trouble):
    seen = watch(f"{trouble}\nprint(use(make()).get_providers())", "--no-probe", "--require", "cpu")
    assert visible(seen.done) == (3, "['CPUExecutionProvider']\n", "")


def test_every_format_and_an_anonymous_report(ortvet, openvino_python):
    def report(*flags):
        done = ortvet.run(
            "run",
            "--no-probe",
            "--output",
            "-",
            *flags,
            openvino_python,
            "app.py",
            "/home/carol/`m`\x1b[2J.onnx",
        )
        return done.stdout

    text = report()
    assert ("Session for /home/carol/`m`" in text, "\x1b" in text) == (True, False)
    assert "\\`m\\`" in report("--format", "markdown")
    assert [suite.failures for suite in JUnitXml.fromstring(report("--format", "junit").encode())] == [2, 0]
    assert "carol" not in report("--format", "json", "--anonymous")


def test_pid_reads_a_running_process(ortvet, openvino_python):
    code = START + f"session = make('{OPENVINO}'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([openvino_python, "-c", code], **pipes, **ortvet.options()) as server:
        server.stdout.readline()
        answers = [
            ortvet.run("run", "--pid", server.pid, "--format", "json", "--output", "-", *flags)
            for flags in ([], ["--require", "openvino"], ["--require", "cuda"])
        ]
        server.communicate("\n")
    assert [done.returncode for done in answers] == [0, 3, 1]
    run = json.loads(answers[0].stdout)["run"]
    assert ([one["version"] for one in run["runtimes"]], run["sessions"]) == (["1.24.1"], None)
    assert "OpenVINO" in {one["product"] for one in run["libraries"]}
    assert ortvet.run("run", "--pid", os.getpid()).returncode == 3


def test_a_wrong_call_starts_nothing(ortvet):
    touch = ["--", "touch", "started"]
    assert "did you mean 'cuda'" in ortvet.refusal("run", "--require", "cuad", *touch)
    assert "has no flag --requre" in ortvet.refusal("run", "--requre=cuda", *touch)
    assert "cannot write" in ortvet.refusal("run", "--output", "absent/report", *touch)
    assert "ortvet check" in ortvet.refusal("run", "--require", "training", *touch)
    assert "either a command" in ortvet.refusal("run", "--pid", 1, *touch)
    assert "either a command" in ortvet.refusal("run")
    assert "no process" in ortvet.refusal("run", "--pid", 2**30)
    assert not (ortvet.cwd / "started").exists()
    assert [ortvet.run("run", name).returncode for name in ("no-such-program", "./app.py")] == [127, 126]
