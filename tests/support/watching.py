"""Runs programs under `ortvet run`."""

import json
import subprocess
import sys
from pathlib import Path

from support import trial_models as models
from support.environments import call, site_packages
from support.models import field

C_PROGRAM = Path(__file__).with_name("c_program.c")

# app.py MODEL [PROVIDER...]
PYTHON_PROGRAM = """\
import sys, numpy, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=sys.argv[2:] or None)
shape = [size if isinstance(size, int) else 1 for size in session.get_inputs()[0].shape]
for _ in range(3):
    (y,) = session.run(None, {"x": numpy.full(shape, 4321.5, numpy.float32)})
print(*session.get_providers(), y.sum())
"""

LARGE_TLS = """
static __thread char bytes[100000] __attribute__((tls_model("initial-exec")));
char* first_byte(void) { return bytes; }
"""


# A constructed runtime. Its table ends where the memory does, so that a look past the end would crash.
OLD_RUNTIME = """
#include <stdio.h>
static void* nothing(void) { return 0; }
struct { char before[4096 - LENGTH * sizeof(void*)]; void* table[LENGTH]; char after[4096]; }
    page __attribute__((aligned(4096))) = {.table = {[0 ... LENGTH - 1] = nothing}};
int mprotect(void*, size_t, int);
static void* get_api(unsigned version) { mprotect(page.after, 4096, 0); return page.table; }
static const char* version(void) { return VERSION; }
static void* const base[] = {get_api, version};
const void* OrtGetApiBase(void) { return base; }
"""


class Watched:
    """One run of a program, with its JSON report."""

    def __init__(self, ortvet, *command, flags=(), **options):
        saved = ortvet.home / "report.json"
        self.done = ortvet.run(*watching(saved, *flags), *command, **options)
        self.report = json.loads(saved.read_text())
        self.run = self.report["run"]
        self.sessions = self.run["sessions"]
        self.findings = [(one["severity"], one["id"]) for one in self.report["findings"]]
        self.outcome = (self.done.returncode, self.report["status"], self.findings)

    def finding(self, finding_id):
        return next(one for one in self.report["findings"] if one["id"] == finding_id)


def watching(report, *flags):
    """ortvet's own arguments. Unless they have --ignore, this machine's CPU limit adds no finding."""
    quiet = [] if "--ignore" in flags else ["--ignore", "cpu.threads-exceed-limit"]
    return ["run", "--format", "json", "--output", report, *quiet, *flags, "--"]


def unwatched(ortvet, *command, env=None, **options):
    command = list(map(str, command))
    return subprocess.run(command, capture_output=True, timeout=900, **ortvet.options(env), **options)


def visible(done):
    return done.returncode, done.stdout, done.stderr


def short(providers):
    return [name.removesuffix("ExecutionProvider") for name in providers]


def wheel_library(python):
    (library,) = site_packages(python).glob("onnxruntime/capi/libonnxruntime.so.1.*")
    return library


def c_program(folder, library, *flags):
    """Links the program with the library, under the library's own soname."""
    folder.mkdir(exist_ok=True)
    (folder / "libonnxruntime.so.1").symlink_to(library)
    for other in library.parent.glob("lib*"):
        if not other.name.startswith("libonnxruntime.so"):
            (folder / other.name).symlink_to(other)
    linking = [] if "-DOPEN_LIBRARY" in flags else [library, "-Wl,-rpath,$ORIGIN"]
    call("cc", "-g", "-o", folder / "program", C_PROGRAM, *linking, *flags, "-ldl")
    return folder / "program"


def prepare_benchmark(python, folder):
    """The C program, and two models for it. The dense model has four layers of 512 units."""
    c_program(folder, wheel_library(python), "-O2")
    names, sizes = ["x", "a", "b", "c", "y"], [8, 512, 512, 512]
    layers = [models.node("MatMul", [names[i], f"w{i}"], [names[i + 1]], field(3, str(i))) for i in range(4)]
    weights = [
        models.tensor(f"w{i}", [size, 512], [(i + 1) / 512] * size * 512) for i, size in enumerate(sizes)
    ]
    (folder / "dense.onnx").write_bytes(models.simple(layers, [models.value("x", [1, 8])], weights))
    (folder / "relu.onnx").write_bytes(models.RELU)


if __name__ == "__main__":
    prepare_benchmark(*map(Path, sys.argv[1:]))
