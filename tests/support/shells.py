"""Real PowerShell, zsh and fish, from conda-forge."""

from support.environments import call, kept_conda


def prefix():
    return kept_conda("shells", "powershell", "zsh", "fish")


def shell(name):
    return prefix() / "bin" / name


def powershell(*arguments):
    """What PowerShell, on Linux, prints."""
    env = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(prefix()),
        "DOTNET_ROOT": str(prefix() / "lib/dotnet"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    return call(shell("pwsh"), "-NoProfile", *arguments, env=env).strip()
