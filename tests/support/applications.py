"""Judges a real application twice: by running it, and with ortvet. Then it follows ortvet's plan."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support import models
from support.environments import INSTALLING, call
from support.program import ids


def relu_model(path, ir=7, opset=13):
    """Maps x, of 1 by 8 floats, to y."""
    shape = b"".join(models.field(1, models.field(1, size)) for size in (1, 8))
    ends = b"".join(
        models.field(
            number,
            models.field(1, name)
            + models.field(2, models.field(1, models.field(1, 1) + models.field(2, shape))),
        )
        for number, name in ((11, "x"), (12, "y"))
    )
    path.write_bytes(
        models.model(models.field(1, models.node("Relu")) + models.field(2, "relu") + ends, ir, opset)
    )
    return path


@dataclass
class Application:
    ortvet: object
    # The flags that name it, and the goal.
    flags: list
    # A shell line that runs it.
    command: str
    cwd: Path
    # Managers need the user's own settings and caches.
    env: dict = field(default_factory=lambda: dict(INSTALLING))

    def runs(self):
        options = {"cwd": self.cwd, "env": {name: str(value) for name, value in self.env.items()}}
        done = subprocess.run(["bash", "-c", self.command], capture_output=True, text=True, **options)
        print(f"$ {self.command}\n{done.stdout}{done.stderr[-1500:]}[{done.returncode}]")
        return done.returncode == 0

    def shell(self, line):
        return call(
            "bash", "-ec", line, cwd=self.cwd, env={name: str(value) for name, value in self.env.items()}
        )

    def check(self, *more):
        return self.ortvet.check(*self.flags, *more, env=self.env)

    def is_healthy(self):
        report = self.check()
        assert (self.runs(), report["status"], ids(report)) == (True, "ok", []), report["findings"]
        return report

    def is_broken(self, *findings):
        report = self.check()
        print(self.ortvet.run(*self.flags, env=self.env).stdout)
        assert (self.runs(), report["status"], ids(report, "error")) == (False, "error", list(findings))
        return report

    def apply(self, *more):
        done = self.ortvet.run("fix", "--apply", "--yes", *more, *self.flags, env=self.env)
        print(done.stderr)
        return done

    def type_in(self, commands):
        """Runs commands in a shell, and keeps the variables that they set."""
        listing = self.shell("\n".join([*commands, "echo; echo VARIABLES; env -0"])).rpartition(
            "\nVARIABLES\n"
        )[2]
        self.env = dict(entry.split("=", 1) for entry in listing.split("\0") if "=" in entry)
        self.env.pop("PWD", None)

    def follow_plan(self, report):
        assert report["plan"]
        self.type_in([command for step in report["plan"] for command in step["commands"]])
        return self.is_healthy()
