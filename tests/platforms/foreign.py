"""Binaries, Pythons and wheels for other machines, and what is asked of each of them alike."""

import contextlib
import json
import shlex
import sys
from pathlib import Path

from support.certificates import Authority
from support.daemon import Daemon
from support.environments import INSTALLING, UV, base_python, call
from support.hub import Hub, answer, joining
from support.program import ROOT, Ortvet

CROSS = ROOT / "build/cross"
DIST = ROOT / "build/dist"


def binary(target, name="ortvet"):
    return CROSS / target / "ortvet" / (name + ".exe" * target.startswith("windows"))


def conda_packages(prefix, platform, *specs):
    command = ["bash", "-c", 'source "$0"; conda_install "$@"', ROOT / "scripts/lib/common.sh"]
    call(*command, prefix, *specs, env={**INSTALLING, "CONDA_SUBDIR": platform})
    return prefix


def wheels(site, platform, *arguments):
    """For Python 3.11, whose `platform` module asks for nothing that Wine 8 lacks."""
    target = ["--python-version", "3.11", "--python-platform", platform, "--target", site]
    call(UV, "pip", "install", "--python", sys.executable, *target, "--only-binary", ":all:", *arguments)
    return site


def precompile(*folders):
    """As an installer would. Emulated, compiling NumPy anew for each check takes most of the time."""
    for folder in filter(Path.exists, folders):
        left_out = (
            "/tests?/" if "site-packages" in folder.parts else "/(tests?|site-packages|idlelib|lib2to3)/"
        )
        call(base_python("3.11"), "-m", "compileall", "-q", "-x", left_out, folder)


def debian_packages(folder, architecture, *names):
    """Unpacks them, with lists of its own, so that the machine's apt learns of no other architecture."""
    lists = folder.with_name(folder.name + "-apt")
    (lists / "partial").mkdir(parents=True)
    settings = [
        f"APT::Architecture={architecture}",
        f"APT::Architectures={architecture}",
        "APT::Sandbox::User=root",
    ]
    settings += [f"Dir::State::Lists={lists}", f"Dir::Cache={lists}", "Dir::State::status=/dev/null"]
    apt = ["apt-get", *(word for setting in settings for word in ("-o", setting))]
    # A third party's source may lack the architecture.
    call("sh", "-c", shlex.join([*apt, "update"]) + " || true")
    call(*apt, "download", *names, cwd=lists)
    for package in lists.glob("*.deb"):
        call("dpkg-deb", "-x", package, folder)
    return folder


def check_serves(ortvet, *where, spell=str, status=200):
    arguments = ("--state", spell(ortvet.home / "served"), *where)
    with contextlib.closing(Daemon(ortvet, *arguments)) as daemon:
        assert daemon.get("gate?require=cpu").status == status
        assert "<title>ortvet" in daemon.request("GET", "/").text
        assert "import" in daemon.request("GET", "/assets/main.js").text
        assert len(daemon.history()) == 1


def check_a_linux_hub_agrees(ortvet, folder, *where, spell=str):
    """The foreign ortvet pushes over TLS. Gives the report, which is the same on both sides."""
    certificate = Authority(folder / "authority").issue()
    with contextlib.closing(Hub(Ortvet(folder / "linux"), certificate=certificate)) as hub:
        push = ("push", "--hub", hub.url, "--state", spell(ortvet.home / "pushed"), *where)
        assert "--ca-file" in ortvet.run(*push, env=joining()).stderr
        done = ortvet.run(*push, "--ca-file", spell(certificate.authority), env=joining())
        assert done.returncode == 0, done.stderr
        (device,) = hub.items("devices")
        on_the_hub = answer(hub.get(f"devices/{device['id']}/report"))
        taken = folder / "taken.json"
        taken.write_text(json.dumps(answer(hub.get(f"devices/{device['id']}/snapshots/latest"))))
    on_the_device = ortvet.check("--snapshot", spell(taken))
    for part in ("status", "summary", "findings", "plan", "shell", "environments"):
        assert on_the_hub[part] == on_the_device[part], part
    return on_the_hub
