import pytest

from support.environments import conda_environment, virtual_environment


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
