"""The real project managers, each installed once under build/lab."""

import fcntl
import functools
from pathlib import Path

from support.environments import INSTALLING, UV, conda_environment, virtual_environment
from support.program import ROOT

# PDM crashes with hishel 2.
FROM_THE_INDEX = {"poetry": ["poetry"], "pdm": ["pdm", "hishel<2"], "pipenv": ["pipenv"]}
HOME = ROOT / "build/lab/managers"


@functools.cache
def program(name):
    """The path of uv, poetry, pdm, pipenv or pixi."""
    if name == "uv":
        return Path(UV)
    HOME.mkdir(parents=True, exist_ok=True)
    path = HOME / name / "bin" / name
    with (HOME / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if path.exists():
            return path
        if name == "pixi":
            conda_environment(HOME / name, "pixi")
        else:
            virtual_environment(HOME / name, "3.11", *FROM_THE_INDEX[name], manager="uv")
    return path


def variables(name):
    """For a shell in which the manager is on PATH, and no environment is activated."""
    links = HOME / f"{name}-on-path"
    links.mkdir(parents=True, exist_ok=True)
    if name != "pip" and not (links / name).exists():
        (links / name).symlink_to(program(name))
    hidden = ("VIRTUAL_ENV", "CONDA_PREFIX", "PIP_FIND_LINKS")
    return {
        **{key: value for key, value in INSTALLING.items() if key not in hidden},
        "PATH": f"{links}:/usr/bin:/bin",
        "POETRY_KEYRING_ENABLED": "false",
        "PDM_CHECK_UPDATE": "false",
        "PIXI_TLS_ROOT_CERTS": "system",
        # The telemetry of the apps that the tests install.
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ANONYMIZED_TELEMETRY": "False",
    }
