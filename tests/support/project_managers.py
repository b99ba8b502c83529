"""The real project managers, each installed once under build/lab."""

import functools
from pathlib import Path

from support.environments import INSTALLING, UV, kept_conda, virtual_environment
from support.kept import kept

# PDM crashes with hishel 2.
FROM_THE_INDEX = {
    "poetry": ["poetry"],
    "pdm": ["pdm", "hishel<2"],
    "pipenv": ["pipenv"],
    "pipenv-2023": ["pipenv==2023.12.1"],
    "pipenv-2025": ["pipenv==2025.0.4"],
}


@functools.cache
def program(name):
    """The path of uv, poetry, pdm, pipenv or pixi."""
    if name == "uv":
        return Path(UV)
    if name == "pixi":
        return kept_conda(name, name) / "bin" / name
    prefix = kept(name, lambda new: virtual_environment(new, "3.11", *FROM_THE_INDEX[name], manager="uv"))
    return prefix / "bin" / name.partition("-")[0]


def variables(name):
    """For a shell in which the manager is on PATH, and no environment is activated."""

    def link(folder):
        folder.mkdir()
        if name != "pip":
            (folder / program(name).name).symlink_to(program(name))

    links = kept(f"{name}-on-path", link)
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
