import pytest

from support.environments import conda_environment
from support.program import ROOT


@pytest.fixture(scope="session")
def shells():
    """The folder of PowerShell, zsh and fish."""
    prefix = ROOT / "build/lab/shells"
    if not (prefix / "bin/pwsh").exists():
        conda_environment(prefix, "powershell", "zsh", "fish")
    return prefix / "bin"
