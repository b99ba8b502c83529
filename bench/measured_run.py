"""Runs a command once, and measures its time and its peak memory."""

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float
    status: int
    output: bytes


def measured_run(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Run:
    """Linux starts a child's peak memory at its parent's. So the parent is GNU time, which is small."""
    with tempfile.NamedTemporaryFile() as peak_kib:
        wrapped = ["time", "--quiet", "--format", "%M", "--output", peak_kib.name, *command]
        start = time.perf_counter()
        done = subprocess.run(wrapped, stdout=subprocess.PIPE, env=env, check=False)
        seconds = time.perf_counter() - start
        return Run(seconds, int(peak_kib.read()) * 1024 / 10**6, done.returncode, done.stdout)
