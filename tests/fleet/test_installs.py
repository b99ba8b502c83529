"""What is stored, sent and answered while real installers change a real environment."""

import contextlib
import fcntl
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.daemon import eventually
from support.environments import (
    INSTALLING,
    UV,
    call,
    conda_environment,
    site_packages,
    virtual_environment,
)
from support.hub import Agent, push, pushed
from support.program import ids

RUNTIME = ("onnxruntime==1.31.1", "numpy==2.2.6")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    download = [
        "download",
        "--no-deps",
        "--only-binary",
        ":all:",
        "--python-version",
        "3.11",
        "--dest",
        folder,
    ]
    call(sys.executable, "-m", "pip", *download, *RUNTIME)
    call(sys.executable, "-m", "pip", *download, "numpy==2.2.5")
    return ["--no-index", "--no-deps", "--find-links", folder]


@pytest.fixture
def python(ortvet):
    return virtual_environment(ortvet.home / "app", "3.11", *RUNTIME)


@contextlib.contextmanager
def repeating(action, pause=0.05):
    """Calls `action` again and again in a thread, and gives the list of its results."""
    results, stop = [], threading.Event()

    def repeat():
        while not stop.wait(pause):
            results.append(action())

    with ThreadPoolExecutor() as pool:
        running = pool.submit(repeat)
        try:
            yield results
        finally:
            stop.set()
            running.result()


@contextlib.contextmanager
def pip_that_has_removed_the_runtime(python, wheels):
    """A real pip, stopped by a signal after it has moved the old files away."""
    command = [python, "-m", "pip", "install", "--force-reinstall", *wheels, RUNTIME[0]]
    with subprocess.Popen(command, env=INSTALLING, stdout=subprocess.DEVNULL) as pip:
        while not (site_packages(python) / "~nnxruntime/__init__.py").exists():
            assert pip.poll() is None
            time.sleep(0.001)
        pip.send_signal(signal.SIGSTOP)
        try:
            yield pip
        finally:
            pip.kill()


def resume(process):
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0


@pytest.mark.parametrize("installer", [pytest.param("pip", marks=pytest.mark.full), "uv"])
def test_a_reinstall_adds_no_row_and_an_upgrade_adds_one(launch, hub, python, wheels, installer):
    pip = [python, "-m", "pip", "install"] if installer == "pip" else [UV, "pip", "install", "-p", python]
    install = [*pip, "--force-reinstall", *wheels]
    # The facts name each package's installer.
    call(*install, "--no-compile", *RUNTIME)
    agent = launch(Agent, hub.url, "--python", python, env={"ORTVET_SCAN_INTERVAL": "1"})
    device = agent.device()

    with (
        repeating(lambda: agent.get("gate?require=cpu").status) as gates,
        repeating(lambda: agent.request("GET", "/metrics").text) as scrapes,
        repeating(lambda: agent.post("scans").status, pause=2),
    ):
        call(*install, "--compile", *RUNTIME)
        assert agent.get("gate?require=cpu").status == 200
        assert len(agent.history()) == 1
        call(*install, "--no-compile", RUNTIME[0], "numpy==2.2.5")
    assert set(gates) == {200}
    assert all('\nortvet_status{status="ok"} 1' in text for text in scrapes)
    packages = agent.get("snapshots/latest").json["facts"]["environments"][0]["packages"]
    assert [one["version"] for one in packages if one["name"] == "numpy"] == ["2.2.5"]
    assert len(agent.history()) == 2
    eventually(lambda: len(hub.sequences(device)) >= 2)
    assert len(hub.sequences(device)) == 2
    assert (
        hub.get(f"devices/{device}/snapshots/latest").json["facts"]["environments"][0]["packages"] == packages
    )
    assert hub.items("regressions") == []


def test_the_gate_is_unknown_during_an_install_but_not_for_another_environment(ortvet, serve, python, wheels):
    other = virtual_environment(ortvet.home / "other", "3.11", *RUNTIME, manager="bare")
    daemon = serve("--python", python, "--python", other, env={"ORTVET_REQUEST_WAIT": "1"})
    eventually(lambda: daemon.get("gate").status == 200)
    with pip_that_has_removed_the_runtime(python, wheels) as pip:
        eventually(lambda: f"pip is running as process {pip.pid}" in daemon.get("gate").text, 20)
        reply = daemon.get("gate")
        assert (reply.status, reply.json["status"]) == (503, "unknown")
        assert daemon.get(f"gate?environment={other}").status == 200
        assert daemon.get("gate?environment=all").status == 503
        assert len(daemon.history()) == 1
        resume(pip)
    eventually(lambda: daemon.get("gate").status == 200)


def test_the_first_scan_and_a_push_wait_for_an_install(ortvet, launch, hub, python, wheels):
    with ThreadPoolExecutor() as pool, pip_that_has_removed_the_runtime(python, wheels) as pip:
        pushing = pool.submit(push, ortvet, hub.url, "--python", python, state="pusher")
        agent = launch(Agent, hub.url, "--python", python)
        eventually(lambda: "waiting for an install" in agent.log() or agent.history())
        assert (agent.history(), hub.names(), pushing.done()) == ([], [], False)
        resume(pip)
    assert pushing.result().returncode == 0
    assert f"pip is running as process {pip.pid}" in pushing.result().stderr
    agent.device()
    assert [(one["status"], len(hub.sequences(one["id"]))) for one in hub.items("devices")] == [("ok", 1)] * 2


@pytest.mark.parametrize(
    ("fate", "limit"), [("stopped", 2), ("killed", 2), pytest.param("killed", 600, marks=pytest.mark.full)]
)
def test_what_a_dead_installer_left_is_stored_and_sent(launch, hub, python, wheels, fate, limit):
    agent = launch(Agent, hub.url, "--python", python, env={"ORTVET_INSTALL_WAIT": str(limit)})
    agent.device()
    with pip_that_has_removed_the_runtime(python, wheels) as pip:
        if fate == "killed":
            pip.kill()
        assert agent.get("gate?require=cpu").status == 412
        assert len(agent.history()) == 2
        (regression,) = eventually(lambda: hub.items("regressions"))
        assert (regression["was"], regression["became"]) == ("ok", "error")


def test_an_installer_in_another_environment_holds_nothing_up(ortvet, hub, machine, python, wheels):
    with pip_that_has_removed_the_runtime(python, wheels):
        machine.change()
        done = push(ortvet, hub.url, *machine.where)
    assert (done.returncode, "waiting" in done.stderr) == (0, False)


@contextlib.contextmanager
def stash(python):
    (site_packages(python) / "~ackage").mkdir()
    yield
    (site_packages(python) / "~ackage").rmdir()


@contextlib.contextmanager
def unfinished_metadata(python):
    info = site_packages(python) / "package-1.0.dist-info"
    info.mkdir()
    (info / "WHEEL").touch()
    yield
    shutil.rmtree(info)


@contextlib.contextmanager
def lock(python):
    with open(python.parents[1] / ".lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def unpacking(python):
    deep = site_packages(python) / "package/deep"
    deep.mkdir(parents=True)
    with repeating((deep / "file").touch):
        yield


@pytest.mark.parametrize("sign", [stash, unfinished_metadata, lock, unpacking])
def test_an_installer_whose_process_cannot_be_seen(serve, machine, sign):
    """Constructed: the files of an installer that runs in another container."""
    daemon = serve(*machine.where, env={"ORTVET_REQUEST_WAIT": "2"})
    eventually(daemon.history)
    with sign(machine.python):
        machine.change()
        eventually(lambda: "An install is in progress" in daemon.get("report").text, 10)
        assert len(daemon.history()) == 1
        machine.change()
    eventually(lambda: len(daemon.history()) == 2)
    assert len(daemon.get("snapshots/2").json["facts"]["environments"][0]["packages"]) == 2


def test_a_folder_that_never_stops_changing_silences_nothing(ortvet, serve, hub, machine):
    scratch = site_packages(machine.python) / "scratch"
    daemon = serve(*machine.where)
    eventually(daemon.history)
    with repeating(lambda: (scratch.touch(), scratch.unlink()), pause=0.002):
        assert ids(daemon.get("gate?require=cpu").json) == ["ort.not-installed"]
        machine.change()
        with ThreadPoolExecutor() as pool:
            pushing = pool.submit(pushed, ortvet, hub.url, *machine.where)
            assert ids(daemon.get("gate?require=cpu").json) == ["ort.not-installed"]
        assert (len(daemon.history()), len(hub.sequences(pushing.result()))) == (2, 1)


def test_facts_that_never_stop_changing_are_stored_after_the_limit(serve, machine):
    daemon = serve(*machine.where, env={"ORTVET_INSTALL_WAIT": "2"})
    eventually(daemon.history)
    with repeating(machine.change, pause=0.005):
        eventually(lambda: machine.changes)
        eventually(lambda: ids(daemon.get("gate?require=cpu").json) == ["ort.not-installed"])
        assert len(daemon.history()) > 1


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("micromamba"), reason="it needs micromamba")
def test_a_conda_reinstall_adds_no_row(ortvet, serve):
    prefix = ortvet.home / "conda"
    daemon = serve("--python", conda_environment(prefix, "python=3.11", "onnxruntime=*=*cpu"))
    assert daemon.get("gate?require=cpu").status == 200
    with repeating(lambda: daemon.get("gate?require=cpu").status) as gates:
        reinstall = ["install", "--yes", "--force-reinstall", "--override-channels", "-c", "conda-forge"]
        call("micromamba", *reinstall, "--prefix", prefix, "onnxruntime=*=*cpu", "numpy", "python=3.11")
    assert (set(gates), len(daemon.history())) == ({200}, 1)
