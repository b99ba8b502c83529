"""Steps that describe the interpreter, and run none of its packages."""

import contextlib
import importlib.util
import os
import sys
from typing import Any, Dict, List, Optional

Values = Dict[str, Any]

# A PyInstaller bundle may lack these modules, and is never asked to describe itself.
if not getattr(sys, "frozen", False):
    import site
    import sysconfig

    # sysconfig imports more on first use, and that must happen while the user's directories are still hidden.
    PATHS = sysconfig.get_paths()
    SOABI = sysconfig.get_config_var("SOABI") or ""
    # Windows has no abiflags.
    FLAGS = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else "m" if sys.version_info < (3, 8) else ""

KERNEL32: Any = None
if sys.platform == "win32":
    with contextlib.suppress(ImportError):
        import ctypes

        KERNEL32 = ctypes.WinDLL("kernel32")


def glibc_version() -> Optional[str]:
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").split()[1]
    except (AttributeError, IndexError, OSError, ValueError):
        return None


def architecture() -> str:
    """This process's architecture. A macOS executable can hold two, and a Store executable is a link."""
    if sys.platform == "win32":
        return "arm64" if "ARM64" in sys.version else "x86_64" if sys.maxsize > 2**32 else "i686"
    return os.uname().machine if sys.platform == "darwin" else ""


def cpu_features() -> Optional[Dict[str, bool]]:
    """Uses the PF_ numbers of winnt.h. A Windows that reports no SSE4.2 is too old to know them."""
    if KERNEL32 is None or not KERNEL32.IsProcessorFeaturePresent(38):
        return None
    numbers = {"sse": 6, "sse2": 10, "sse3": 13, "ssse3": 36, "sse4.1": 37, "sse4.2": 38}
    numbers.update({"avx": 39, "avx2": 40, "avx512": 41})
    return {name: bool(KERNEL32.IsProcessorFeaturePresent(number)) for name, number in numbers.items()}


def describe(_request: Values) -> Values:
    cpython = sys.implementation.name == "cpython"
    tag = "{}{}{}".format("cp" if cpython else "pp", *sys.version_info[:2])
    return {
        "implementation": sys.implementation.name,
        "version": sys.version.split()[0].rstrip("+"),
        "abi": tag + getattr(sys, "abiflags", FLAGS) if cpython else "_".join(SOABI.split("-")[:2]),
        "executable": sys.executable or "",
        "prefix": sys.prefix,
        "base_prefix": getattr(sys, "real_prefix", sys.base_prefix),
        "stdlib": PATHS["stdlib"],
        "include": PATHS["include"],
        "glibc": glibc_version(),
        "architecture": architecture(),
        "cpu_features": cpu_features(),
        "search_path": [os.path.abspath(entry) for entry in sys.path if entry],
        "user_site": site.USER_SITE if site.ENABLE_USER_SITE else None,
    }


def loaded_modules() -> List[str]:
    """The loaded modules on Windows. The first is the program."""
    import ctypes

    modules = (ctypes.c_void_p * 4096)()
    size = ctypes.c_ulong()
    KERNEL32.K32EnumProcessModules(ctypes.c_void_p(-1), modules, ctypes.sizeof(modules), ctypes.byref(size))
    path = ctypes.create_unicode_buffer(32768)
    found = modules[: size.value // ctypes.sizeof(ctypes.c_void_p)]
    return [path.value for one in found if KERNEL32.GetModuleFileNameW(ctypes.c_void_p(one), path, len(path))]


def loaded_libraries() -> List[str]:
    if KERNEL32 is not None:
        return loaded_modules()
    try:
        with open("/proc/self/maps", "rb") as maps:
            return sorted({os.fsdecode(line[line.find(b"/") : -1]) for line in maps if b".so" in line})
    except OSError:
        return []


def origin_of(name: str) -> Values:
    spec = importlib.util.find_spec(name)
    if spec is None:
        return {}
    if spec.origin in (None, "namespace"):
        return {
            "origin": os.path.abspath(next(iter(spec.submodule_search_locations or [""]))),
            "is_namespace": True,
        }
    return {"origin": os.path.abspath(str(spec.origin))}


def locate(_request: Values) -> Values:
    modules = {name: origin_of(name) for name in ("onnxruntime", "onnx", "numpy")}
    return {"modules": modules, "loaded": loaded_libraries()}
