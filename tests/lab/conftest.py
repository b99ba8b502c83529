from types import SimpleNamespace

import pytest

from support.environments import call, conda_environment, virtual_environment
from support.java_builds import GPU, jar_of
from support.simulated_gpu import Machine, Simulation


@pytest.fixture(scope="session")
def lavapipe(tmp_path_factory):
    """Returns the variables that make lavapipe the only Vulkan driver. Debian 12's Mesa is too old."""
    prefix = tmp_path_factory.mktemp("mesa") / "env"
    conda_environment(prefix, "mesa-lavapipe", "libvulkan-loader")
    (driver,) = prefix.glob("share/vulkan/icd.d/lvp_icd.*.json")
    return {"LD_LIBRARY_PATH": prefix / "lib", "VK_ICD_FILENAMES": driver}


@pytest.fixture(scope="session")
def built_in(tmp_path_factory):
    """A runtime that has WebGPU built in."""
    return virtual_environment(tmp_path_factory.mktemp("env"), "3.11", "onnxruntime-webgpu==1.27.0")


@pytest.fixture(scope="session")
def java_cuda(tmp_path_factory):
    """The providers of the real GPU jar, and the variables under which they run on the simulated GPU."""
    prefix = tmp_path_factory.mktemp("java_cuda")
    # The simulation looks for a provider where a Python would have it.
    folder = prefix / "lib/python3/site-packages/onnxruntime/capi"
    folder.mkdir(parents=True)
    call("unzip", "-qj", jar_of(f"{GPU}:1.29.0"), "*/linux-x64/*providers*", "-d", folder)
    simulation = Simulation(prefix / "simulation", prefix / "bin/python")
    return SimpleNamespace(folder=folder, variables=simulation.variables(Machine(), simulation.toolkit(12)))
