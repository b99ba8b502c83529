"""Steps that import onnxruntime and onnx, and ask them what they can do."""

import importlib
import os
import sys
from typing import Any, Callable, Dict, Optional

from ortvet_interpreter import loaded_libraries

Values = Dict[str, Any]

BINDING = "onnxruntime.capi.onnxruntime_pybind11_state"
# Above any real limit, and still one byte as a protobuf integer.
CEILING = 100
FATAL_ONLY = 4


def import_runtime(request: Values) -> Values:
    if request["first_import"]:
        importlib.import_module(request["first_import"])
    import onnxruntime as ort

    ort.InferenceSession  # noqa: B018 - a hollow or foreign module fails here, as it does for the user
    binding = sys.modules.get(BINDING)
    # Windows builds have no environment variable for this.
    if sys.platform == "win32":
        getattr(binding, "disable_telemetry_events", dict)()
    return {
        "version": str(ort.__version__),
        "build_info": getattr(ort, "get_build_info", str)(),
        "binary": getattr(binding, "__file__", ""),
        "providers": ort.get_available_providers(),
        "training": {} if hasattr(binding, "TrainingParameters") else None,
        "dlpack": hasattr(getattr(binding, "OrtValue", None), "to_dlpack"),
        "loaded": loaded_libraries(),
    }


def highest(accepts: Callable[[int], bool], lowest: int) -> Optional[int]:
    """Bisects. None if even the lowest value is refused, or if nothing is."""
    if not accepts(lowest) or accepts(CEILING):
        return None
    refused = CEILING
    while refused - lowest > 1:
        middle = (lowest + refused) // 2
        if accepts(middle):
            lowest = middle
        else:
            refused = middle
    return lowest


def measure_limits(request: Values) -> Values:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL

    def opset_import(domain: bytes, version: int) -> bytes:
        return bytes([0x42, len(domain) + 4, 0x0A, len(domain)]) + domain + bytes([0x10, version])

    def loads(ir: int = 4, opset: int = 9, ml: int = 1) -> bool:
        stamp = bytes([0x08, ir]) + opset_import(b"", opset) + opset_import(b"ai.onnx.ml", ml)
        try:
            model = bytes.fromhex(request["limits_model"]) + stamp
            ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception:
            return False
        return True

    def demands_providers() -> bool:
        # From 1.17 no release does, and asking would let the runtime choose a device.
        if not str(ort.__version__).startswith(tuple("1.{}.".format(minor) for minor in range(9, 17))):
            return False
        try:
            ort.InferenceSession(bytes.fromhex(request["proof_model"]), options)
        except Exception as error:
            return "explicitly set the providers" in str(error)
        return False

    return {
        "demands_providers": demands_providers(),
        "max_ir_version": highest(lambda value: loads(ir=value), 4),
        "max_opset": highest(lambda value: loads(opset=value), 9),
        "max_ml_opset": highest(lambda value: loads(ml=value), 1),
    }


def import_training(_request: Values) -> Values:
    from onnxruntime import training

    extensions = os.path.join(training.__path__[0], "ortmodule", "torch_cpp_extensions")
    if not os.path.isdir(extensions) or not getattr(training, "is_ortmodule_available", lambda: True)():
        return {}
    is_built = any(name.endswith((".so", ".dll", ".dylib")) for name in os.listdir(extensions))
    return {"ortmodule_extensions": is_built}


def import_onnx(_request: Values) -> Values:
    import onnx

    # Not onnx.helper.VERSION_TABLE, which is stale in 1.22.
    return {
        "version": str(onnx.__version__),
        "ir_version": int(onnx.IR_VERSION),
        "opset": onnx.defs.onnx_opset_version(),
    }
