"""The Linux binaries of a release, under qemu's emulation of other CPUs and on other C libraries."""

import re
import shutil
from pathlib import Path

import pytest

from platforms.foreign import (
    CROSS,
    binary,
    check_a_linux_hub_agrees,
    check_serves,
    conda_packages,
    debian_packages,
    precompile,
    wheels,
)
from support.certificates import Authority
from support.environments import call
from support.hub import Hub, pushed
from support.program import FIXTURES, ROOT, Ortvet, ids, states
from support.watching import C_PROGRAM, OLD_RUNTIME, Watched

# In a namespace of its own, the kernel hands ARM programs to qemu, and the machine's set-up stays as it is.
WITH_QEMU = """
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
for cpu in aarch64 arm; do cat /usr/lib/binfmt.d/qemu-$cpu.conf >/proc/sys/fs/binfmt_misc/register; done
[ -z "$WITHOUT_SYS" ] || mount -t tmpfs none /sys
exec "$@"
"""
IN_NAMESPACE = ["/usr/bin/unshare", "--map-root-user", "--mount", "/bin/sh", "-ec", WITH_QEMU, "sh"]


def emulated(folder, target, system, cpu="cortex-a72"):
    ortvet = Ortvet(folder, [*IN_NAMESPACE, binary(target)])
    ortvet.env |= {
        "QEMU_LD_PREFIX": system,
        "QEMU_CPU": cpu,
        "ORTVET_PROBE_TIMEOUT": 300,
        "ORTVET_REQUEST_WAIT": 300,
    }
    return ortvet


def glibc(folder, version, architecture="aarch64"):
    name = "sysroot_linux-" + ("64" if architecture == "x86_64" else architecture)
    return next(conda_packages(folder, "linux-64", f"{name}={version}").glob("*/sysroot"))


@pytest.fixture(scope="module")
def old_glibc(tmp_path_factory):
    return glibc(tmp_path_factory.mktemp("old") / "system", "2.17")


@pytest.fixture(scope="module")
def new_glibc(tmp_path_factory):
    return glibc(tmp_path_factory.mktemp("new") / "system", "2.34")


def arm_python(folder, *packages):
    prefix = conda_packages(folder / "env", "linux-aarch64", "python=3.11")
    site = wheels(prefix / "lib/python3.11/site-packages", "aarch64-manylinux_2_28", "numpy<2", *packages)
    precompile(prefix / "lib/python3.11", site / "numpy", site / "google")
    return prefix


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return arm_python(tmp_path_factory.mktemp("python"), "onnxruntime==1.23.2", "onnx==1.18.0")


@pytest.fixture(scope="module")
def library(python):
    return next(python.glob("lib/python3.11/site-packages/onnxruntime/capi/libonnxruntime.so.*"))


@pytest.mark.parametrize("target", ["linux-x86_64", "linux-aarch64", "linux-armv7"])
def test_it_needs_only_glibc_2_17(target):
    said = call("readelf", "--dynamic", "--version-info", binary(target))
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", said)) <= 17
    needed = re.findall(r"Shared library: \[(.+?)\.so", said)
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libm",
        "libdl",
        "libpthread",
        "librt",
        "libutil",
        "libresolv",
    }


def test_the_unit_tests_pass_on_aarch64_with_glibc_2_17(old_glibc):
    tests = binary("linux-aarch64", "tests/unit/unit_tests")
    assert "[  PASSED  ]" in call("qemu-aarch64-static", "-L", old_glibc, tests, "--gtest_brief=1")


@pytest.mark.parametrize(("cpu", "dotprod"), [("cortex-a53", False), ("max", True)])
def test_neon_and_dot_product(tmp_path, old_glibc, cpu, dotprod):
    facts = emulated(tmp_path, "linux-aarch64", old_glibc, cpu).snapshot(env={"ORTVET_PROBE_TIMEOUT": 5})[
        "facts"
    ]
    assert (facts["cpu"]["architecture"], facts["system"]["libc_version"]) == ("aarch64", "2.17")
    assert (facts["cpu"]["features"]["neon"], facts["cpu"]["features"]["dotprod"]) == (True, dotprod)


@pytest.mark.parametrize(("cpu", "avx"), [("qemu64", False), ("Nehalem", False), ("Haswell", True)])
def test_avx(tmp_path, cpu, avx):
    system = glibc(tmp_path / "system", "2.17", "x86_64")
    qemu = [
        "/usr/bin/qemu-x86_64-static",
        "-L",
        system,
        "-cpu",
        cpu + ",check=off",
        "-E",
        f"LD_LIBRARY_PATH={system}/lib64",
    ]
    facts = Ortvet(tmp_path, [*qemu, binary("linux-x86_64")]).snapshot(env={"PATH": "/nowhere"})["facts"]
    assert facts["system"]["libc_version"] == "2.17"
    assert (facts["cpu"]["features"]["avx"], facts["cpu"]["features"]["avx2"]) == (avx, avx)


def test_aarch64_proves_a_python_serves_and_agrees_with_a_hub(tmp_path, new_glibc, python):
    ortvet = emulated(tmp_path, "linux-aarch64", new_glibc)
    # This system has no libstdc++, and the wheel does not look in conda's folder.
    (step,) = ortvet.check("--python", python)["plan"]
    assert step["commands"][0].startswith(f"export LD_LIBRARY_PATH={python}/lib")
    ortvet.env["LD_LIBRARY_PATH"] = python / "lib"
    report = ortvet.check("--python", python, "--require", "cpu,neon")
    (environment,) = report["environments"]
    assert (report["status"], ids(report), states(report)["CPU"]) == ("ok", [], "verified")
    assert environment["python"]["wheel_tag"] == "cp311-cp311-manylinux_2_34_aarch64"
    assert (environment["runtime"]["max_ir_version"], environment["python"]["emulated"]) == (11, False)
    check_serves(ortvet, "--python", python)
    assert check_a_linux_hub_agrees(ortvet, tmp_path, "--python", python)["status"] == "ok"


def test_aarch64_proves_a_library_also_with_no_sys(tmp_path, new_glibc, python, library):
    ortvet = emulated(tmp_path, "linux-aarch64", new_glibc)
    ortvet.env["LD_LIBRARY_PATH"] = python / "lib"
    assert states(ortvet.check("--library", library))["CPU"] == "verified"
    report = ortvet.check("--library", library, env={"WITHOUT_SYS": "1"})
    assert report["host"]["cpu"]["listed_in_sysfs"] is False
    assert (report["host"]["cpu_features"], ids(report), states(report)["CPU"]) == (["neon"], [], "verified")


@pytest.mark.parametrize("target", ["linux-aarch64", "linux-armv7"])
def test_the_native_hook_on_arm(tmp_path, target):
    """The hook makes its own system calls. The runtime is constructed, because no wheel is for ARMv7."""
    architecture = {"linux-aarch64": "arm64", "linux-armv7": "armhf"}[target]
    call("bash", "-c", f'source "$0"; need_debian libc6-{architecture}-cross', ROOT / "scripts/lib/common.sh")
    compiler, library = CROSS / target / "bin/cc", tmp_path / "libonnxruntime.so"
    (tmp_path / "runtime.c").write_text(OLD_RUNTIME)
    call(
        compiler,
        "-shared",
        "-fPIC",
        '-DVERSION="1.8.1"',
        "-DLENGTH=170",
        "-o",
        library,
        tmp_path / "runtime.c",
    )
    call(compiler, C_PROGRAM, library, "-ldl", "-o", tmp_path / "program")
    qemu, system = {"arm64": ("aarch64", "aarch64-linux-gnu"), "armhf": ("arm", "arm-linux-gnueabihf")}[
        architecture
    ]
    settings = f"LD_AUDIT={binary(target, 'src/watch/ortvet-hook.so')},LD_LIBRARY_PATH={tmp_path}"
    command = [f"qemu-{qemu}-static", "-L", f"/usr/{system}", "-E", settings, tmp_path / "program"]
    seen = Watched(Ortvet(tmp_path), *command, "m.onnx", "CPU", 3, 0, flags=["--no-probe"])
    assert (seen.done.stdout, seen.done.stderr, seen.run["runtimes"][0]["version"]) == (
        "1.8.1 CPU 0\n",
        "",
        "1.8.1",
    )
    assert [(one["model"], one["created"]) for one in seen.sessions] == [("m.onnx", 3)]


def test_on_glibc_2_17_a_new_runtime_is_refused_and_an_old_one_runs(tmp_path, old_glibc, python):
    ortvet = emulated(tmp_path, "linux-aarch64", old_glibc)
    ortvet.env["LD_LIBRARY_PATH"] = python / "lib"
    report = check_a_linux_hub_agrees(ortvet, tmp_path, "--python", python)
    assert ids(report)[0] == "system.glibc-too-old"
    assert "onnxruntime==1.16.3" in report["plan"][0]["commands"][-1]
    older = arm_python(tmp_path / "older", "onnxruntime==1.16.3")
    assert states(ortvet.check("--python", older))["CPU"] == "verified"


def test_armv7_serves_and_pushes_and_is_told_from_a_64_bit_kernel(tmp_path, old_glibc, library):
    system = debian_packages(tmp_path / "armhf", "armhf", "libc6", "dash")
    ortvet = emulated(tmp_path / "32", "linux-armv7", system, "cortex-a7")
    report = check_a_linux_hub_agrees(ortvet, tmp_path, "--library", library)
    assert (report["host"]["cpu"]["architecture"], report["host"]["cpu_features"]) == ("armv7l", ["neon"])
    assert (ids(report), report["host"]["system"]["userland"]) == (["cpu.arch-mismatch"], None)
    check_serves(ortvet, "--library", library, status=412)

    # qemu plays the 64-bit kernel, and Debian's armhf shell lies where a 32-bit system has it.
    mixed = shutil.copytree(old_glibc, tmp_path / "mixed", symlinks=True)
    (mixed / "bin").mkdir(exist_ok=True)
    shutil.copy(next(system.rglob("bin/dash")), mixed / "bin/sh")
    text = emulated(tmp_path / "64", "linux-aarch64", mixed).run("--library", library).stdout
    assert "32-bit (armv7l) on a 64-bit kernel" in " ".join(text.split())


@pytest.mark.parametrize(("architecture", "debian"), [("x86_64", "amd64"), ("aarch64", "arm64")])
def test_on_musl_a_glibc_runtime_is_named(tmp_path, architecture, debian):
    """The system is constructed: Debian's musl, and nothing else."""
    system = debian_packages(tmp_path / "system", debian, "musl")
    shutil.copy(binary(f"linux-{architecture}-musl"), system)
    site = wheels(tmp_path / "site", f"{architecture}-manylinux_2_28", "--no-deps", "onnxruntime==1.23.2")
    shutil.copy(next(site.rglob("libonnxruntime.so.*")), system / "libonnxruntime.so")
    for folder in ("proc", "dev", "tmp"):
        (system / folder).mkdir()
    enter = (
        'mount --rbind /proc "$0/proc"; mount --rbind /dev "$0/dev"; exec /usr/sbin/chroot "$0" /ortvet "$@"'
    )
    ortvet = Ortvet(system / "tmp", [*IN_NAMESPACE, "/bin/sh", "-ec", enter, system])

    def inside(path):
        if system not in Path(path).parents:
            path = shutil.copy(path, system / "tmp")
        return "/" + str(Path(path).relative_to(system))

    report = check_a_linux_hub_agrees(ortvet, tmp_path, "--library", "/libonnxruntime.so", spell=inside)
    assert (ids(report), report["host"]["system"]["libc"]) == (["system.musl"], "musl")
    assert report["host"]["system"]["libc_version"].startswith("1.2")
    check_serves(ortvet, "--library", "/libonnxruntime.so", spell=inside, status=412)


def test_the_self_contained_binary_trusts_the_systems_authorities(tmp_path, launch):
    certificate = Authority(tmp_path / "authority").issue()
    hub = launch(Hub, certificate=certificate)
    bundle = 'mount --bind "$0" /etc/ssl/certs/ca-certificates.crt; exec "$@"'
    ortvet = Ortvet(
        tmp_path / "own",
        [*IN_NAMESPACE, "/bin/sh", "-ec", bundle, certificate.authority, binary("linux-x86_64")],
    )
    assert pushed(ortvet, hub.url, "--snapshot", FIXTURES / "healthy.json")
