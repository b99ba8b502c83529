"""Builds real environments from the package index and conda-forge. Downloads are cached by the installers."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import uv

from support.kept import kept
from support.program import ROOT

UV = uv.find_uv_bin()
# Copies, since a recipe that damages a linked file would damage the cache.
INSTALLING = {
    # This would force the host's instructions on an emulated CPU.
    **{name: value for name, value in os.environ.items() if name != "OPENBLAS_CORETYPE"},
    "UV_SYSTEM_CERTS": "1",
    "UV_LINK_MODE": "copy",
    "MAMBA_ALWAYS_COPY": "true",
    "CONDA_ALWAYS_COPY": "true",
    "CONDA_OVERRIDE_CUDA": "12.9",
    "ORT_DISABLE_TELEMETRY": "1",
}


def call(*command, env=INSTALLING, **options):
    done = subprocess.run(
        list(map(str, command)),
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def conda_environment(prefix, *specs, driver_cuda=INSTALLING["CONDA_OVERRIDE_CUDA"]):
    command = ["bash", "-c", 'source "$0"; conda_install "$@"', ROOT / "scripts/lib/common.sh"]
    call(*command, prefix, *specs, env={**INSTALLING, "CONDA_OVERRIDE_CUDA": driver_cuda})
    return prefix / "bin/python"


def kept_conda(name, *specs, **options):
    """Returns the prefix of a conda environment that tests share, and must not change."""
    return kept(name, lambda prefix: conda_environment(prefix, *specs, **options))


@functools.cache
def base_python(series):
    """One that the machine has, or else conda-forge's."""
    name = f"python{series}"
    for path in (*Path.home().glob(f".pyenv/versions/*/bin/{name}"), shutil.which(name)):
        if (
            path
            and os.path.exists(path)
            and subprocess.run([path, "-c", "import venv"], capture_output=True).returncode == 0
        ):
            return path
    return kept_conda(name, f"python={series}") / "bin/python"


def install(python, *arguments):
    if (python.parents[1] / "lib/python3.6").exists():
        call(python, "-m", "pip", "install", "--only-binary", ":all:", *arguments)
    else:
        call(UV, "pip", "install", "--python", python, "--only-binary", ":all:", *arguments)


def virtual_environment(prefix, series, *packages, manager="pip"):
    """With "pip", it has pip. With "uv" or "bare", it has none."""
    python = prefix / "bin/python"
    if manager == "uv":
        call(UV, "venv", "--python", base_python(series), prefix)
    elif series == "3.6":
        # uv does not go this far back, and the bundled pip knows no current wheel tags.
        call(base_python(series), "-m", "venv", prefix)
        install(python, "--upgrade", "pip")
    else:
        call(base_python(series), "-m", "venv", "--without-pip", prefix)
        packages += ("pip",) if manager == "pip" else ()
    if packages:
        install(python, *packages)
    return python


def site_packages(python):
    return next(python.parents[1].glob("lib/python3*/site-packages"))
