import json
import os
import platform
import shutil
import subprocess
import sys

import pytest

from support.environments import UV, call
from support.program import BINARY

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="the binary is not for x86")


def facts_under(ortvet, *wrapper):
    done = subprocess.run(
        [*wrapper, BINARY, "snapshot"], capture_output=True, **ortvet.options({"PATH": "/nowhere"})
    )
    return json.loads(done.stdout)["facts"]


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@x86_only
def test_features_agree_with_the_kernel(ortvet):
    with open("/proc/cpuinfo") as info:
        flags = next(line for line in info if line.startswith("flags")).split()
    features = facts_under(ortvet)["cpu"]["features"]
    for ours, kernels in {
        "sse4.2": "sse4_2",
        "avx": "avx",
        "avx2": "avx2",
        "avx512": "avx512f",
        "avx512-vnni": "avx512_vnni",
    }.items():
        assert features[ours] == (kernels in flags)


@x86_only
@pytest.mark.parametrize(
    ("model", "sse42", "avx2"), [("qemu64", False, False), ("Nehalem", True, False), ("Haswell", True, True)]
)
@pytest.mark.unsanitized
def test_features_of_emulated_cpus(ortvet, model, sse42, avx2):
    features = facts_under(ortvet, shutil.which("qemu-x86_64-static"), "-cpu", model)["cpu"]["features"]
    assert (features["sse4.2"], features["avx2"], features["avx512"]) == (sse42, avx2, False)


def test_affinity_is_told_from_the_cores_online(ortvet):
    cpu = facts_under(ortvet, shutil.which("taskset"), "-c", str(min(os.sched_getaffinity(0))))["cpu"]
    assert (cpu["allowed_cores"], cpu["online_cores"]) == (1, os.cpu_count())


def test_every_version_on_path_is_kept_and_cc_is_honoured(ortvet):
    script(ortvet.home / "a/cmake", "echo cmake version 3.10.2")
    script(ortvet.home / "b/cmake", "echo cmake version 4.1.0")
    script(ortvet.home / "b/ninja", "exit 1")
    cross = script(ortvet.home / "sdk/arm-gcc", "echo 'arm-gcc (GCC) 9.2.1'; echo Free Software Foundation")
    tools = ortvet.snapshot(env={"PATH": f"{ortvet.home}/a:{ortvet.home}/b", "CC": f"{cross} -O2"})["facts"][
        "toolchains"
    ]
    assert [(tool["name"], tool["version"], tool["selected_by"]) for tool in tools] == [
        ("cmake", "3.10.2", ["cmake"]),
        ("cmake", "4.1.0", []),
        ("ninja", None, ["ninja"]),
        ("gcc", "9.2.1", ["CC"]),
    ]


def test_discovery_finds_each_managers_environments_once(ortvet):
    """The environments are real. The places and marker files of poetry and pipx are constructed."""
    places = {
        ".virtualenvs/one": "venv",
        ".cache/pypoetry/virtualenvs/app-py3": "poetry",
        ".local/share/pipx/venvs/tool": "pipx",
        "projects/deep/down/.venv": "venv",
    }
    for place in places:
        call(sys.executable, "-m", "venv", "--without-pip", ortvet.home / place)
    (ortvet.home / ".local/share/pipx/venvs/tool/pipx_metadata.json").write_text("{}")
    call(UV, "venv", "--python", sys.executable, ortvet.cwd / ".venv")
    env = {"ORTVET_SEARCH": "~/projects", "PATH": ortvet.home / ".virtualenvs/one/bin"}
    found = [
        (one["path"], one["python"]["manager"]) for one in ortvet.check("--all", env=env)["environments"]
    ]
    expected = [(f"{ortvet.home}/{place}/bin/python", manager) for place, manager in places.items()]
    assert [one for one in found if one[0].startswith(str(ortvet.home.parent))] == sorted(
        [*expected, (f"{ortvet.cwd}/.venv/bin/python", "uv")]
    )


def test_the_wheel_tag_is_the_one_that_packaging_gives(ortvet, python):
    from packaging import tags

    best = next(tag for tag in tags.sys_tags() if not tag.platform.startswith("linux_"))
    assert ortvet.check("--python", python)["environments"][0]["python"]["wheel_tag"] == str(best)


def test_a_shim_is_reported_as_the_python_behind_it(ortvet, python):
    shim = script(ortvet.home / "shims/python3", f'exec "{python}" "$@"')
    assert ortvet.check(env={"PATH": shim.parent})["environments"][0]["path"] == str(python)
