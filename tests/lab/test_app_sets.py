"""The offline verdict on sets of real apps, and the fixes for them, against uv's resolver."""

import collections
import functools
import shlex
import subprocess
import sys

import pytest

from lab.recipe import tomllib
from support.environments import INSTALLING, UV
from support.program import ROOT, ids

pytestmark = pytest.mark.full

SETS = tomllib.loads((ROOT / "tests/lab/app_sets.toml").read_text())["set"]
TABLE_DATE = tomllib.loads((ROOT / "config/knowledge/apps.toml").read_text())["date"]
RELEASES = tomllib.loads((ROOT / "config/knowledge/releases.toml").read_text())
RUNTIMES = {one["name"] for one in RELEASES["distribution"] if "versions" not in one}
# pip's name for each platform, and uv's.
PLATFORMS = {
    "manylinux_2_35_x86_64": "x86_64-manylinux_2_35",
    "manylinux_2_28_aarch64": "aarch64-manylinux_2_28",
    "musllinux_1_2_x86_64": "x86_64-unknown-linux-musl",
    "win_amd64": "x86_64-pc-windows-msvc",
    "macosx_14_0_arm64": "aarch64-apple-darwin",
}
NO_SOLUTION = {"install.no-wheel", "install.dependency-conflict"}


@functools.cache
def uv_resolves(requirements, platform, python):
    """The versions that uv chooses from the wheels of the table's date, or None if there is no solution."""
    command = [UV, "pip", "compile", "-", "--quiet", "--no-config", "--no-header", "--no-annotate"]
    command += ["--python", sys.executable, "--only-binary", ":all:", "--exclude-newer", TABLE_DATE]
    # To ortvet, a series means its latest patch release.
    command += ["--python-platform", PLATFORMS[platform], "--python-version", f"{python}.99"]
    done = subprocess.run(
        command,
        input="\n".join(requirements),
        capture_output=True,
        text=True,
        env={**INSTALLING, "MACOSX_DEPLOYMENT_TARGET": "14.0"},
    )
    if done.returncode != 0:
        assert "No solution found" in done.stderr, done.stderr
        return None
    return dict(line.split("==") for line in done.stdout.split())


def pip_refuses_python(requirements, python):
    """pip keeps to the upper bound of a release's Requires-Python, and uv does not."""
    command = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-deps", "--only-binary", ":all:"]
    command += ["--target", "unused", "--python-version", python, *requirements]
    done = subprocess.run(command, capture_output=True, text=True, env=INSTALLING)
    return done.returncode != 0 and "different python" in done.stderr.lower()


def outcome_of(versions):
    if versions is None:
        return "no solution"
    return "two runtimes" if len(RUNTIMES & versions.keys()) > 1 else "installs"


def predicted(report):
    """Findings that uv cannot see, such as a NumPy that is too new for the runtime, are not compared."""
    found = set(ids(report))
    if found & NO_SOLUTION:
        return "no solution"
    if "ort.conflicting-packages" in found:
        return "two runtimes"
    return "unknown" if "install.not-judged" in found else "installs"


def check(ortvet, lines, platform, python):
    (ortvet.cwd / "requirements.txt").write_text("\n".join(lines))
    return ortvet.check("-r", "requirements.txt", "--platform", platform, "--python-version", python)


def installs_of_fixes(report):
    """The requirements of each fix that is one pip command for this Python."""
    for fix in (fix for finding in report["findings"] for fix in finding["fixes"]):
        if len(fix["commands"]) == 1 and " pip install " in fix["commands"][0]:
            words = shlex.split(fix["commands"][0].partition(" pip install ")[2])
            yield tuple(word for word in words if word not in ("--only-binary", ":all:"))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_verdicts_and_fixes_agree_with_uv(platform, ortvet):
    tally = collections.Counter()
    wrong = []
    for one in SETS:
        requirements, python = tuple(one["requirements"]), one["python"]
        truth = outcome_of(uv_resolves(requirements, platform, python))
        report = check(ortvet, ["--only-binary :all:", *requirements], platform, python)
        ours = predicted(report)
        if (truth, ours) == ("installs", "no solution") and pip_refuses_python(requirements, python):
            tally["only pip refuses"] += 1
            continue
        tally[truth if ours == truth else "unknown" if ours == "unknown" else "wrong"] += 1
        if ours not in (truth, "unknown"):
            wrong.append((requirements, python, f"uv: {truth}", f"ortvet: {ours}"))
        # Without the option pip may build from source, but that is OK only if it needs no compiler.
        plain = check(ortvet, requirements, platform, python)
        if truth != "installs" and plain["status"] == "ok":
            tally["OK with pure Python source"] += 1
            if "from pure Python source" not in plain["summary"]:
                wrong.append((requirements, python, f"uv: {truth}", "ortvet: OK without --only-binary"))
        for packages in set(installs_of_fixes(report)):
            tally["fixes"] += 1
            if (outcome := outcome_of(uv_resolves(packages, platform, python))) != "installs":
                wrong.append((requirements, python, f"the fix {packages}", f"uv: {outcome}"))
    print(f"\n{platform}: {len(SETS)} sets, {dict(tally)}", *wrong, sep="\n")
    assert wrong == []
