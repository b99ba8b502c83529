"""The loader's rules and the NVIDIA probe, on fake libraries that are compiled here."""

import os
import platform
import re
import shutil
import subprocess

import pytest

from support.environments import call
from support.native_libraries import build
from support.program import BINARY, ids

RUNTIME = "void *OrtGetApiBase(void) { %s }"
NVML = """
#include <string.h>
int nvmlInit_v2(void) { return %d; }
const char *nvmlErrorString(int code) { return "Driver/library version mismatch"; }
int nvmlSystemGetDriverVersion(char *text, unsigned room) { strcpy(text, "550.54"); return 0; }
int nvmlSystemGetCudaDriverVersion(int *number) { *number = 12040; return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 1; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) { return 0; }
int nvmlDeviceGetName(void *device, char *text, unsigned room) { strcpy(text, "Fake GPU"); return 0; }
int nvmlDeviceGetCudaComputeCapability(void *gpu, int *major, int *minor)
{ *major = 8; *minor = 9; return 0; }
int nvmlDeviceGetMemoryInfo(void *gpu, unsigned long long *sizes)
{ sizes[0] = 800; sizes[1] = 300; return 0; }
"""


def runtime(ortvet, *flags, body="return 0;"):
    return build(ortvet.home / "lib/libonnxruntime.so.1", *flags, source="int f(void);" + RUNTIME % body)


def linkage(ortvet, library, env=None):
    return ortvet.snapshot("--library", library, env=env)["facts"]["environments"][0]["runtime"]["linkage"]


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"], ids=["RUNPATH", "RPATH"])
@pytest.mark.parametrize("path", [None, "other", ":"], ids=["no variable", "a folder", "the working folder"])
def test_imports_resolve_as_ldd_resolves_them(ortvet, tags, path):
    deep = build(ortvet.home / "side/libdeep.so.1")
    near = build(ortvet.home / "side/libnear.so.1", deep)
    gone = [build(ortvet.home / f"gone/libgone{number}.so.1") for number in (1, 2)]
    for folder in (ortvet.cwd / "other", ortvet.cwd):
        build(folder / "libnear.so.1", deep)
    library = runtime(ortvet, near, *gone, f"-Wl,{tags},-rpath,$ORIGIN/../side")

    env = {"LD_LIBRARY_PATH": path}
    ours = linkage(ortvet, library, env)
    listing = subprocess.run(["ldd", library], capture_output=True, **ortvet.options(env)).stdout
    assert {one["name"] for one in ours["missing"]} == set(re.findall(r"(\S+) => not found", listing))
    for name, found in re.findall(r"(\S+) => (?!not found)(\S+)", listing):
        assert os.path.samefile(ours["resolved"][name], ortvet.cwd / found)


@pytest.mark.unsanitized
@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has these levels")
@pytest.mark.parametrize(
    ("cpu", "best"),
    [
        ("qemu64", "side"),
        ("Nehalem", "x86-64-v2"),
        ("Haswell,-movbe", "x86-64-v2"),
        ("Haswell", "x86-64-v3"),
    ],
)
def test_glibc_hwcaps_are_searched_as_the_loader_searches_them(ortvet, cpu, best):
    side = ortvet.home / "side"
    everywhere = build(side / "libeverywhere.so.1")
    only = []
    for level in ("x86-64-v2", "x86-64-v3", "x86-64-v4"):
        only.append(build(side / "glibc-hwcaps" / level / f"lib{level}.so.1"))
        shutil.copy(everywhere, only[-1].parent)
    library = runtime(ortvet, everywhere, *only, f"-Wl,-rpath,{side}")

    # With check=off, qemu does not warn about the features that it cannot emulate.
    qemu = [shutil.which("qemu-x86_64-static"), "-cpu", f"{cpu},check=off"]
    # What ldd runs.
    trace = [*qemu, "-E", "LD_TRACE_LOADED_OBJECTS=1", "/lib64/ld-linux-x86-64.so.2", library]
    listing = subprocess.run(trace, capture_output=True, **ortvet.options(None)).stdout
    ortvet.command = [*qemu, BINARY]
    (environment,) = ortvet.snapshot("--library", library, "--no-run")["facts"]["environments"]
    ours = environment["runtime"]["linkage"]
    assert ours["resolved"][everywhere.name].endswith(f"/{best}/{everywhere.name}")
    assert {one["name"] for one in ours["missing"]} == set(re.findall(r"(\S+) => not found", listing))
    for name, found in re.findall(r"(\S+) => (?!not found)(\S+)", listing):
        assert os.path.samefile(ours["resolved"][name], found)


def test_every_missing_library_is_named(ortvet):
    report = ortvet.check(
        "--library", runtime(ortvet, *(build(ortvet.home / f"lib{name}.so.2") for name in "ab"))
    )
    assert (ids(report), report["findings"][0]["evidence"][0]) == (
        ["ort.library-not-found"],
        "missing: liba.so.2 and libb.so.2",
    )


def test_a_library_beside_it_but_off_the_path_gets_a_fix_that_works(ortvet):
    library = runtime(ortvet, build(ortvet.home / "lib/liba.so.2"))
    (export,) = ortvet.check("--library", library)["plan"][0]["commands"]
    assert "not found" not in call("bash", "-c", f'{export}; ldd "$0"', library)


def test_a_symbol_version_that_glibc_lacks(ortvet):
    (ortvet.cwd / "versions").write_text("GLIBC_2.99 { f; };")
    newer = build(ortvet.home / "sysroot/libm.so.6", f"-Wl,--version-script,{ortvet.cwd}/versions")
    report = ortvet.check("--library", runtime(ortvet, newer, body="f(); return 0;"))
    assert (ids(report), "needs glibc 2.99" in report["summary"]) == (["system.glibc-too-old"], True)


def test_an_executable_stack_is_seen(ortvet):
    assert linkage(ortvet, runtime(ortvet, "-Wl,-z,noexecstack"))["executable_stack"] == []
    library = runtime(ortvet, "-Wl,-z,execstack")
    assert linkage(ortvet, library)["executable_stack"] == [str(library)]


@pytest.mark.parametrize(
    ("body", "status"),
    [("return (void *)(long)*(volatile int *)8;", "error"), ("for (;;);", "unknown")],
    ids=["crash", "hang"],
)
def test_a_library_that_crashes_or_hangs_is_a_fact(ortvet, body, status):
    assert ortvet.check("--library", runtime(ortvet, body=body), "--probe-timeout", 2)["status"] == status


def test_a_library_that_is_cut_short(ortvet):
    library = runtime(ortvet)
    library.write_bytes(library.read_bytes()[:5000])
    assert ids(ortvet.check("--library", library)) == ["ort.broken-install"]


def test_what_is_no_runtime_is_a_wrong_call(ortvet):
    assert "does not export OrtGetApiBase" in ortvet.refusal("--library", build(ortvet.home / "libother.so"))
    assert "does not exist" in ortvet.refusal("--library", "absent.so")
    assert "no libonnxruntime.so in it" in ortvet.refusal("--library", ".")


def test_a_discovered_library_with_an_import_that_others_can_change_is_not_loaded(ortvet):
    mark = ortvet.home / "ran"
    loud = build(
        ortvet.home / "side/libloud.so",
        source=f'#include <stdio.h>\n__attribute__((constructor)) void f(void) {{ fopen("{mark}", "w"); }}',
    )
    env = {"PATH": "/nowhere", "ORT_DYLIB_PATH": runtime(ortvet, loud, f"-Wl,-rpath,{loud.parent}")}
    loud.chmod(0o777)
    assert (ortvet.check(env=env)["status"], mark.exists()) == ("unknown", False)
    loud.chmod(0o755)
    ortvet.check(env=env)
    assert mark.exists()


def test_the_nvidia_probe_on_a_fake_driver(ortvet):
    env = {"PATH": "/nowhere", "LD_LIBRARY_PATH": ortvet.home}
    build(ortvet.home / "libnvidia-ml.so.1", source=NVML % 0)
    snapshot = ortvet.snapshot(env=env)
    gpu = {"name": "Fake GPU", "compute_capability": "8.9", "memory_bytes": 800}
    assert snapshot["facts"]["devices"]["nvidia"] == {
        "version": "550.54",
        "cuda": "12.4",
        "problem": None,
        "gpus": [gpu],
    }
    assert snapshot["readings"]["gpu_free_bytes"] == [300]
    build(ortvet.home / "libnvidia-ml.so.1", source=NVML % 18)
    assert "mismatch" in ortvet.snapshot(env=env)["facts"]["devices"]["nvidia"]["problem"]
