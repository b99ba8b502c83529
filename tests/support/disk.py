"""A real, small disk in a mount namespace of its own, which a test can fill or make read-only."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from support.environments import call


class Disk:
    def __init__(self, ortvet, size="8m"):
        """From now on, that ortvet runs in the namespace, and sees the disk at `path`."""
        self.path = ortvet.home / "disk"
        self.path.mkdir()
        script = f'mount -t tmpfs -o size={size} none "$0" && echo mounted && exec cat'
        self.holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self.holder.stdout.readline():
            self.close()
            pytest.skip("this system allows no user namespace")
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--user", "--mount", "--preserve-credentials"]
        ortvet.command[:0] = [*self.enter, "env", f"--chdir={ortvet.cwd}"]
        # Where the test itself finds it.
        self.outside = Path(f"/proc/{self.holder.pid}/root{self.path}")

    def fill(self):
        with contextlib.suppress(OSError), open(self.outside / "ballast", "wb", buffering=0) as ballast:
            while ballast.write(bytes(4096)):
                pass

    def free(self):
        (self.outside / "ballast").unlink()

    def remount(self, mode):
        call(*self.enter, "mount", "-o", f"remount,bind,{mode}", self.path)

    def close(self):
        self.holder.communicate()
