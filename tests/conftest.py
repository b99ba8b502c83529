import contextlib
import functools

import pytest

from support.daemon import Daemon
from support.environments import virtual_environment
from support.hub import Hub
from support.program import Ortvet


@pytest.fixture
def ortvet(tmp_path):
    return Ortvet(tmp_path)


@pytest.fixture(scope="session")
def openvino_python(tmp_path_factory):
    """A real runtime with a second provider that works on any x86-64 CPU. Tests must not change it."""
    return virtual_environment(
        tmp_path_factory.mktemp("openvino"), "3.11", "onnxruntime-openvino==1.24.1", manager="uv"
    )


@pytest.fixture
def launch(ortvet):
    """Starts servers of any kind, and ends those that a test left running."""
    with contextlib.ExitStack() as running:

        def start(kind, *arguments, **options):
            return running.enter_context(contextlib.closing(kind(ortvet, *arguments, **options)))

        yield start


@pytest.fixture
def serve(launch):
    return functools.partial(launch, Daemon)


@pytest.fixture
def hub(launch):
    """A running hub on SQLite. For another kind, use launch(Hub, ...)."""
    return launch(Hub)


def pytest_make_parametrize_id(val, argname):
    """Every test process must find the same ids, and the bytes of an archive hold the time."""
    return argname if isinstance(val, bytes) else None


def pytest_terminal_summary(terminalreporter):
    """Prints the table of fixed environments, and a figure about logs, for docs/benchmarks.md."""
    passed = terminalreporter.stats.get("passed", [])
    rows = [value for report in passed for name, value in report.user_properties if name == "fixed"]
    for row in [["Recipe", "Installer", "Python", "Findings", "Plan"], ["---"] * 5, *rows] if rows else []:
        terminalreporter.write_line(f"| {' | '.join(row)} |")
    alone = [
        value for report in passed for name, value in report.user_properties if name == "from the log alone"
    ]
    if alone:
        terminalreporter.write_line(
            f"{len(alone)} failures explained as check finds them, {sum(alone)} with no probe"
        )
    read = [value for report in passed for name, value in report.user_properties if name == "from files"]
    if read:
        broken, found = (sum(one[column] for one in read) for column in (1, 2))
        terminalreporter.write_line(f"--no-run finds a problem in {found} of {broken} broken environments")
    blames = [value for report in passed for name, value in report.user_properties if name == "blame"]
    for recipe, text, _ in blames if terminalreporter.verbosity > 0 else []:
        terminalreporter.write_line(f"{recipe}: {text}")
    if blames:
        terminalreporter.write_line(
            f"diff names a change for {sum(one[2] for one in blames)} of {len(blames)} findings"
        )
