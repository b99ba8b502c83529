"""Real PowerShell, zsh and fish, from conda-forge."""

from support.environments import call, conda_environment
from support.program import ROOT

PREFIX = ROOT / "build/lab/shells"


def shell(name):
    if not (PREFIX / "bin" / name).exists():
        conda_environment(PREFIX, "powershell", "zsh", "fish")
    return PREFIX / "bin" / name


def powershell(*arguments):
    """What PowerShell, on Linux, prints."""
    env = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(PREFIX),
        "DOTNET_ROOT": str(PREFIX / "lib/dotnet"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    return call(shell("pwsh"), "-NoProfile", *arguments, env=env).strip()
