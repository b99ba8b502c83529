"""What other tools say of the lab's broken environments. `scripts/bench rivals` runs this.

A tool names a cause if its output has a word for the fault, by the table below. That is generous: it need not
say that anything is wrong, nor what to do. No other tool takes a goal, so recipes that have one are left out.
"""

import contextlib
import os
import re
import statistics
import subprocess
import time
from collections import defaultdict

import pytest

from lab.recipe import Built, all_recipes
from support.environments import UV, call, conda_environment
from support.program import ROOT, ids

WORDS = {
    "ort.not-installed": r"No module named 'onnxruntime'|onnxruntime, which is not installed",
    "ort.numpy-abi": r"_ARRAY_API|compiled using NumPy 1|API version|(requirement|Altered Files:)\s+numpy",
    "ort.import-failed": r"No module named 'numpy|numpy, which is not installed|numpy\.py",
    "ort.shadowed-import": r"work/onnxruntime|'onnxruntime' is not a package",
    "ort.broken-install": (
        r"(?i:missing files:).*onnxruntime|No module named 'onnxruntime|onnxruntime\.capi|pybind11_state"
    ),
    "ort.conflicting-packages": r"onnxruntime-openvino",
    "ort.library-not-found": r"not supported on this platform|pybind11_state",
    "onnx.newer-than-runtime": r"IR version|opset",
    "onnx.dependency-mismatch": (
        r"(requirement|Altered Files:)\s+(protobuf|ml.dtypes)|(?i:gencode)|Descriptors cannot"
    ),
    "onnx.import-failed": r"work/onnx\.py|onnx_cpp2py_export",
    "cpu.illegal-instruction": r"Illegal instruction|X86_V2",
    "ep.library-missing": r"lib(cu|nv|migraphx|amdhip|onnxruntime_providers)\w*\.so",
    "ep.no-device": r"NVML|Driver Not Loaded|__cuda",
}
BROKEN = [
    recipe
    for (recipe,) in (one.values for one in all_recipes())
    if recipe.findings
    and not (recipe.require or recipe.flags)
    and not any("torch" in name for name in recipe.install)
]


@pytest.fixture(scope="module")
def tools():
    """conda, and what machine_info imports. They lie apart, so that no environment is changed for them."""
    folder = ROOT / "build/lab/rivals"
    if not (folder / "conda/bin/conda").exists():
        conda_environment(folder / "conda", "conda")
    call(
        UV,
        "pip",
        "install",
        "--python",
        folder / "conda/bin/python",
        "--target",
        folder / "imports",
        "psutil",
        "py-cpuinfo",
        "py3nvml",
        "setuptools<76",
    )
    call(UV, "pip", "install", "--python", folder / "conda/bin/python", "--target", folder / "pip", "pip<26")
    return folder


@pytest.fixture(scope="module")
def scores(request):
    rows = defaultdict(list)
    yield rows
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("\n| Tool | Environments | Causes named | Median time | Against ortvet's on the same |")
        for tool, results in rows.items():
            named, causes, times, ratios = zip(*results, strict=True)
            print(
                f"| {tool} | {len(results)} | {sum(named)} of {sum(causes)} | "
                f"{statistics.median(times):.2f} s | {statistics.median(ratios):.2f} |"
            )


@pytest.mark.parametrize("recipe", BROKEN, ids=lambda recipe: recipe.name)
def test_rivals(recipe, ortvet, tools, scores, tmp_path):
    built = Built(recipe, ortvet)
    # As pip would have. Otherwise the first tool to run pays for compiling.
    with contextlib.suppress(AssertionError):
        call(built.python, "-c", "import onnxruntime, onnx", cwd="/")
    start = time.perf_counter()
    found = ids(built.check())
    ours = time.perf_counter() - start
    assert found == recipe.findings
    scores["`ortvet check`"].append((len(found), len(recipe.findings), ours, 1))

    commands = {
        "`pip check`": [built.python, tools / "pip/pip", "check"],
        "`machine_info`": [built.python, "-m", "onnxruntime.transformers.machine_info"],
    }
    if recipe.manager == "conda":
        commands["`conda doctor`"] = [
            tools / "conda/bin/conda",
            "doctor",
            "--verbose",
            "--prefix",
            built.python.parents[1],
        ]
    for tool, command in commands.items():
        paths = [built.env.get("PYTHONPATH"), str(tools / "imports") if "machine" in tool else None]
        env = {**built.env, "PYTHONPATH": os.pathsep.join(filter(None, paths)), "CONDA_OFFLINE": "true"}
        start = time.perf_counter()
        # Through a shell, which tells of a crash.
        done = subprocess.run(
            ["bash", "-c", '"$@" 2>&1; exit', "bash", *command],
            capture_output=True,
            errors="replace",
            **ortvet.options(env),
        )
        took = time.perf_counter() - start
        # The folder is named after the recipe, and so after its fault.
        said = (done.stdout + done.stderr).replace(tmp_path.name, "test")
        named = [name for name in recipe.findings if re.search(WORDS[name], said, re.S)]
        print(f"{tool} names {named} in:\n{said}")
        scores[tool].append((len(named), len(recipe.findings), took, took / ours))
