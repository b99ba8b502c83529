"""The real environments and daemons that the tests share, and must leave as they are."""

import contextlib
import json
import os
import shutil

import pytest

from support.browser import CHROMIUM, Tab, chromium
from support.daemon import Daemon
from support.environments import install, site_packages, virtual_environment
from support.program import FIXTURES, Ortvet


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def new_tab(browser, launch):
    """A test fails if any of its tabs logged an error. Naming `launch` closes them before their servers."""
    tabs = []

    def start():
        tabs.append(Tab(browser))
        return tabs[-1]

    yield start
    for one in tabs:
        one.close()
    assert [text for one in tabs for text in one.complaints()] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    yield Ortvet(folder)
    shutil.rmtree(folder)


def watching(lab, name, *pythons):
    arguments = [word for python in pythons for word in ("--python", python)]
    return contextlib.closing(Daemon(lab, *arguments, "--state", lab.home / f"{name}-state"))


@pytest.fixture(scope="package")
def healthy_python(lab):
    return virtual_environment(lab.home / "healthy", "3.11", "onnxruntime==1.31.1")


@pytest.fixture(scope="package")
def healthy(lab, healthy_python):
    with watching(lab, "healthy", healthy_python) as daemon:
        yield daemon


@pytest.fixture(scope="package")
def broken(lab):
    """Its snapshot 1 worked. Then NumPy 2 was installed."""
    python = virtual_environment(lab.home / "app", "3.11", "onnxruntime==1.17.3", "numpy==1.26.4")
    with watching(lab, "broken", python) as daemon:
        assert daemon.get("report").json["status"] == "ok"
        install(python, "numpy==2.2.6")
        assert daemon.get("report").json["status"] == "error"
        daemon.python = python
        yield daemon


@pytest.fixture(scope="package")
def mixed(lab, healthy_python):
    """The smallest wheel with a GPU provider, on a machine with no ROCm, beside the healthy environment."""
    python = virtual_environment(lab.home / "gpu", "3.11", "onnxruntime-migraphx==1.27.1")
    with watching(lab, "mixed", python, healthy_python) as daemon:
        yield daemon


@pytest.fixture
def serve_constructed(ortvet, serve):
    """Serves the recorded healthy snapshot, after a function has altered its facts."""

    def start(alter):
        snapshot = json.loads((FIXTURES / "healthy.json").read_text())
        alter(snapshot["facts"])
        (ortvet.cwd / "constructed.json").write_text(json.dumps(snapshot))
        return serve("--snapshot", "constructed.json")

    return start


@pytest.fixture
def bare_python(ortvet):
    return virtual_environment(ortvet.home / "bare", "3.11", manager="bare")


@pytest.fixture
def stalled(ortvet, bare_python):
    """While it is entered, the bare interpreter cannot start, so a scan stays under way."""
    barrier = ortvet.home / "barrier"
    site = site_packages(bare_python)
    (site / "stall.pth").write_text("import stall\n")
    (site / "stall.py").write_text(
        f"import os, time\nwhile os.path.exists({str(barrier)!r}): time.sleep(0.05)"
    )

    @contextlib.contextmanager
    def stall():
        barrier.touch()
        try:
            yield
        finally:
            barrier.unlink()

    return stall
