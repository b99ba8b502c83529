"""A real project of one manager, with a manifest that has comments, as people write it."""

import shutil
import subprocess
from pathlib import Path

from packaging.requirements import Requirement

from support import project_managers
from support.environments import call, conda_environment, virtual_environment

PYTHON = "3.11"
NOTE = "# What the service needs."


def items(requirements):
    return "".join(f'    "{text}",  # about {Requirement(text).name}\n' for text in requirements)


def entries(requirements):
    lines = ""
    for requirement in map(Requirement, requirements):
        value = f'"{requirement.specifier or "*"}"'
        if requirement.extras:
            value = f"{{ version = {value}, extras = {sorted(requirement.extras)} }}"
        lines += f"{requirement.name} = {value}  # about {requirement.name}\n"
    return lines


def standard_manifest(requirements, pythons):
    return (
        f'[project]\nname = "service"\nversion = "1.0"\ndescription = "A service"\n'
        f'requires-python = "{pythons}"\n'
        f"{NOTE}\ndependencies = [\n{items(requirements)}]\n"
    )


def manifest_of(style, requirements, pythons):
    """The file's name and its text."""
    standard = standard_manifest(requirements, pythons)
    lines = [f"{text}  # about {Requirement(text).name}\n" for text in requirements]
    return {
        "uv": ("pyproject.toml", standard),
        # Such a project is installed into its own environment.
        "uv-package": (
            "pyproject.toml",
            standard + '\n[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n',
        ),
        "poetry": ("pyproject.toml", standard + "\n[tool.poetry]\npackage-mode = false\n"),
        "poetry-tables": (
            "pyproject.toml",
            f"[tool.poetry]\npackage-mode = false\n\n{NOTE}\n[tool.poetry.dependencies]\n"
            f'python = "{pythons}"\n' + entries(requirements),
        ),
        "pdm": ("pyproject.toml", standard + "\n[tool.pdm]\ndistribution = false\n"),
        "pixi": (
            "pixi.toml",
            '[workspace]\nchannels = ["conda-forge"]\nplatforms = ["linux-64"]\n'
            'conda-pypi-map = { conda-forge = "names.json" }\n\n'
            f'[dependencies]\npython = "{PYTHON}.*"\n\n{NOTE}\n[pypi-dependencies]\n' + entries(requirements),
        ),
        "pipenv": ("Pipfile", f"{NOTE}\n[packages]\n" + entries(requirements)),
        "pipenv-pyproject": ("pyproject.toml", standard),
        "pip": ("requirements.txt", f"{NOTE}\n" + "".join(lines)),
        "conda": (
            "environment.yml",
            f"prefix: ./env\nchannels:\n  - conda-forge\n{NOTE}\ndependencies:\n  - python={PYTHON}\n"
            "  - pip\n  - pip:\n" + "".join(f"      - {line}" for line in lines),
        ),
    }["pipenv" if style.startswith("pipenv-20") else style]


class ManagedProject:
    def __init__(self, directory: Path, style):
        self.directory, self.style = directory, style
        self.manager = style.partition("-")[0]
        release = style if style in project_managers.FROM_THE_INDEX else self.manager
        self.variables = project_managers.variables("pip" if self.manager == "conda" else release)
        # Nothing here damages a linked file. For pip, "0" turns compiling off.
        self.variables |= {"UV_PYTHON_DOWNLOADS": "never", "UV_LINK_MODE": "hardlink", "PIP_NO_COMPILE": "0"}
        self.prefix = directory / {"pixi": ".pixi/envs/default", "conda": "env"}.get(self.manager, ".venv")
        self.python = self.prefix / "bin/python"

    def write(self, requirements, pythons=">=3.11,<3.13"):
        name, text = manifest_of(self.style, requirements, pythons)
        self.directory.mkdir(exist_ok=True)
        self.manifest = self.directory / name
        self.manifest.write_text(text)
        if self.manager == "pixi":
            (self.directory / "names.json").write_text("{}")
        if self.style == "uv-package":
            (self.directory / "service.py").write_text('"""The service."""\n')

    def call(self, *command):
        return call(*command, cwd=self.directory, env=self.variables)

    def make_environment(self):
        if self.manager == "conda":
            conda_environment(self.prefix, f"python={PYTHON}", "pip")
        elif self.manager != "pixi":
            has_pip = self.manager in ("pip", "poetry", "pipenv")
            virtual_environment(self.prefix, PYTHON, manager="pip" if has_pip else "uv")

    def pip_install(self, *options):
        """conda gives pip the list in the same way, from the directory of the file."""
        if self.manager == "pip":
            return self.call(self.python, "-m", "pip", "install", *options, "-r", self.manifest)
        listed = [
            line.partition("#")[0].strip()
            for line in self.manifest.read_text().partition("- pip:")[2].splitlines()
        ]
        return self.call(
            self.python, "-m", "pip", "install", *options, *(item[2:] for item in listed if item)
        )

    def lock(self):
        if self.manager not in ("pip", "conda"):
            self.call(self.manager, "lock")

    def sync(self):
        """As strict as the manager can be: a lock that is out of date fails."""
        if self.manager in ("pip", "conda"):
            return self.pip_install()
        command = {
            "uv": "uv sync --locked",
            "poetry": "poetry sync",
            "pdm": "pdm install --check",
            "pixi": "pixi install --locked",
            "pipenv": "pipenv install --deploy",
        }
        return self.call(*command[self.manager].split())

    def upgrade(self):
        if self.manager in ("pip", "conda"):
            return self.pip_install("--upgrade")
        return self.call(*("uv sync --upgrade" if self.manager == "uv" else f"{self.manager} update").split())

    def fresh_copy(self, directory):
        """Only the files that people commit."""
        ignored = shutil.ignore_patterns(".venv", ".pixi", "env", ".pdm-python", "__pycache__")
        shutil.copytree(self.directory, directory, ignore=ignored)
        copy = ManagedProject(directory, self.style)
        copy.manifest = directory / self.manifest.name
        copy.make_environment()
        copy.sync()
        return copy

    def files(self):
        """What is outside the environment, with its bytes."""
        paths = [*self.directory.glob("*"), *self.directory.glob("onnxruntime-stub/*")]
        return {path: path.is_file() and path.read_bytes() for path in paths if not path.name.startswith(".")}

    def run(self, *arguments):
        return subprocess.run(
            [self.python, *arguments], cwd=self.directory, env=self.variables, capture_output=True, text=True
        )
