"""A Wine prefix that holds conda-forge's Python for Windows."""

import os
import subprocess
from pathlib import Path

from platforms.foreign import binary, conda_packages, precompile, wheels
from support.environments import call
from support.program import Ortvet

X64 = "x86_64-pc-windows-msvc"
# NumPy 2 calls a function that Wine 8's C runtime lacks.
RUNTIME = ("onnxruntime==1.23.2", "numpy<2")


class Wine:
    def __init__(self, folder):
        self.drive = folder / "drive_c"
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ORT_DISABLE_TELEMETRY": "1",
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "winedbg.exe=d;mscoree=d;mshtml=d",
        }
        # What Wine starts in the background would hold a pipe open.
        quiet = {"env": self.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
        for command in ("wineboot --init", "wine winecfg -v win10", "wineserver --kill", "wineserver --wait"):
            subprocess.run(command.split(), **quiet)
        # Started afresh, so that services see the finished prefix.
        subprocess.run(["wineserver", "--persistent"], **quiet)
        subprocess.run(["wineboot"], **quiet)
        self.conda = conda_packages(self.drive / "conda", "win-64", "python=3.11")
        # Packages for Windows come with every mode bit set, which Wine reads as access for everyone.
        call("chmod", "-R", "go-w", self.conda)
        precompile(self.conda / "Lib")

    def close(self):
        """Ends the processes of this prefix only."""
        subprocess.run(["wineserver", "--kill"], env=self.env, check=False)

    def spell(self, path):
        path = Path(path)
        drive, rest = ("C:", path.relative_to(self.drive)) if self.drive in path.parents else ("Z:", path)
        return drive + os.path.join("/", rest).replace("/", "\\")

    def run(self, *command, **options):
        return call("wine", *command, env=self.env, stdin=subprocess.DEVNULL, **options)

    def ortvet(self, name):
        ortvet = Ortvet(self.drive / "runs" / name, ["wine", binary("windows-x86_64")])
        ortvet.env = dict(self.env)
        return ortvet

    def install(self, prefix, *arguments):
        site = wheels(prefix / "Lib/site-packages", X64, *arguments)
        precompile(site / "numpy", site / "google")
        return site

    def venv(self, name, *packages):
        prefix = self.drive / "venvs" / name
        self.run(self.conda / "python.exe", "-m", "venv", "--without-pip", self.spell(prefix))
        if packages:
            self.install(prefix, "pip", *packages)
        return prefix
