"""Runs the real binary, with a home and a working folder of its own."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "build/release/ortvet"))
FIXTURES = ROOT / "tests/fixtures"


def ids(report, *severities):
    """The ids of the warnings and errors, or of the severities given."""
    return [f["id"] for f in report["findings"] if f["severity"] in (severities or ("error", "warning"))]


def states(report):
    providers = report["environments"][0]["providers"]
    return {p["name"].removesuffix("ExecutionProvider"): p["state"] for p in providers}


def driver_answers(kind, questions):
    """What tests/unit/packaging_driver.cpp says to each pair of texts."""
    lines = "".join(f"{kind}\t{first}\t{second}\n" for first, second in questions)
    driver = BINARY.parent / "tests/unit/packaging_driver"
    return subprocess.run(
        [driver], input=lines, capture_output=True, text=True, check=True
    ).stdout.splitlines()


class Ortvet:
    def __init__(self, folder, command=(BINARY,)):
        self.command = list(command)
        self.home = folder / "home"
        self.cwd = folder / "work"
        self.home.mkdir(parents=True)
        self.cwd.mkdir()
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "ORT_DISABLE_TELEMETRY": "1"}
        # As root, `ortvet run` would otherwise keep its hooks in /var/cache.
        self.env["XDG_CACHE_HOME"] = str(self.home / ".cache")
        self.env |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}

    def options(self, env=None):
        merged = {
            name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None
        }
        return {"cwd": self.cwd, "env": merged, "encoding": "utf-8"}

    def run(self, *arguments, env=None, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, timeout=900, **self.options(env), **options)

    def check(self, *arguments, **options):
        return self.report("check", *arguments, **options)

    def explain(self, log, *arguments, **options):
        (self.home / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
        return self.report("explain", self.home / "log", *arguments, **options)

    def report(self, command, *arguments, **options):
        done = self.run(command, "--format", "json", *arguments, **options)
        assert done.stderr == ""
        report = json.loads(done.stdout)
        assert done.returncode == {"ok": 0, "warning": 0, "error": 1, "unknown": 3}[report["status"]]
        return report

    def snapshot(self, *arguments, **options):
        done = self.run("snapshot", *arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    def refusal(self, *arguments, **options):
        """The one-line message of a call that must be refused."""
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
        return done.stderr
