"""`ortvet explain` confirms a cause only in the environment that the log came from."""

import subprocess
import sys

import pytest

from support.environments import call, site_packages

TRACEBACK = """\
Traceback (most recent call last):
  File "{}/app/main.py", line 1, in <module>
ModuleNotFoundError: No module named 'onnxruntime'
"""


@pytest.fixture
def second(ortvet):
    """Another real interpreter with no packages, where discovery does not look by itself."""
    call(sys.executable, "-m", "venv", "--without-pip", ortvet.home / "apps/second")
    return ortvet.home / "apps/second/bin/python"


def confirmed_in(report):
    finding = report["findings"][0]
    paths = [one["path"] for one in report["environments"] if one["id"] == finding["environment"]]
    return paths[0] if finding["confirmation"] == "confirmed" else finding["confirmation"]


def test_the_logs_path_chooses_among_the_named_environments(ortvet, python, second):
    both = ["--python", python, "--python", second]
    for one in (python, second):
        assert confirmed_in(ortvet.explain(TRACEBACK.format(site_packages(one)), *both)) == str(one)
    log = TRACEBACK.format(site_packages(second))
    text = ortvet.run("explain", *both, input=log).stdout
    assert (f"Confirmed in {second}." in " ".join(text.split()), str(python) in text) == (True, False)
    assert confirmed_in(ortvet.explain(log, "--python", python)) == "not_checkable"


def test_an_interpreter_in_the_log_chooses_too(ortvet, python, second):
    log = subprocess.run([second, "-m", "onnxruntime"], capture_output=True, text=True, check=False).stderr
    assert confirmed_in(ortvet.explain(log, "--python", python, "--python", second)) == str(second)


@pytest.mark.parametrize("settings", ['[[environment]]\npython = "{python}"', 'search = ["{apps}"]'])
def test_the_path_finds_a_configured_or_discovered_environment(settings, ortvet, python, second):
    (ortvet.cwd / "ortvet.toml").write_text(settings.format(python=second, apps=second.parents[2]))
    log = TRACEBACK.format(site_packages(second))
    report = ortvet.explain(log, "--config", "ortvet.toml", env={"PATH": python.parent})
    assert confirmed_in(report) == str(second)


def test_a_path_that_only_the_log_gives_is_never_run(ortvet, python, second):
    mark = ortvet.home / "was-run"
    (site_packages(second) / "mark.pth").write_text(f"import os; os.mkdir({str(mark)!r})\n")
    report = ortvet.explain(TRACEBACK.format(site_packages(second)), env={"PATH": python.parent})
    assert (confirmed_in(report), mark.exists()) == ("not_checkable", False)
    assert "--python" in report["findings"][0]["evidence"][0]


def test_a_log_from_another_python_version_or_machine_confirms_nothing(ortvet, python):
    error = "ModuleNotFoundError: No module named 'onnxruntime'\n"
    assert confirmed_in(ortvet.explain(error, "--python", python)) == str(python)
    for log in ("Using CPython 3.7.1\n" + error, TRACEBACK.format("/elsewhere/lib/python3/site-packages")):
        assert confirmed_in(ortvet.explain(log, "--python", python)) == "not_checkable"
