"""Steps that run the proof model on one provider. ortvet judges what comes back."""

import importlib
import json
import os
from typing import Any, Dict

from ortvet_interpreter import loaded_libraries

Values = Dict[str, Any]

CPU = "CPUExecutionProvider"
state: Values = {}


def preload(_request: Values) -> Values:
    import onnxruntime as ort

    getattr(ort, "preload_dlls", dict)()
    return {"loaded": loaded_libraries()}


def import_plugin(request: Values) -> Values:
    plugin = importlib.import_module(request["plugin"])
    # Plugins spell these functions in two ways.
    prefix = "get_" if hasattr(plugin, "get_ep_name") else ""
    state.update(
        provider=getattr(plugin, prefix + "ep_name")(),
        library=str(getattr(plugin, prefix + "library_path")()),
    )
    return {"provider": state["provider"], "library": state["library"], "loaded": loaded_libraries()}


def register_plugin(_request: Values) -> Values:
    import onnxruntime as ort

    ort.register_execution_provider_library(state["provider"], state["library"])
    return {}


def choose_device(request: Values) -> Values:
    import onnxruntime as ort

    offered = [device for device in ort.get_ep_devices() if device.ep_name == state["provider"]]
    for kind in request["device_types"]:
        for device in offered:
            if device.device.type.name == kind:
                state["device"] = device
                return {"device": kind}
    if offered and request["unlisted_device_options"]:
        # The plugin lists a placeholder, and these options send the session to the real device.
        state["device"] = offered[0]
        request["options"].update(request["unlisted_device_options"])
        return {"device": request["device_types"][0]}
    raise LookupError("the plugin offers no device of these kinds: " + ", ".join(request["device_types"]))


def open_session(request: Values, options: Any, path: str = "") -> None:
    """Loads the model at `path`, or else the proof model."""
    import onnxruntime as ort

    state.pop("session", None)
    model = path or bytes.fromhex(request["proof_model"])
    provider = state.get("provider", request["provider"])
    if request["sequential"]:
        options.enable_mem_pattern = False
    # Python's own fallback would swallow the error, and retry on the CPU. Old releases ignore the argument.
    if "device" in state:
        # The device replaces the backend option.
        own = {name: value for name, value in request["options"].items() if name != "backend_path"}
        options.add_provider_for_devices([state["device"]], own)
        session = ort.InferenceSession(model, options, enable_fallback=0)
    else:
        chosen = (provider, request["options"]) if request["options"] else provider
        session = ort.InferenceSession(model, options, providers=[chosen], enable_fallback=0)
    session.disable_fallback()
    if provider not in session.get_providers():
        raise RuntimeError("the session was made without it, and would run on the CPU")
    state["session"] = session


def create_session(request: Values) -> Values:
    import onnxruntime as ort

    open_session(request, ort.SessionOptions())
    return {}


def place_nodes(request: Values) -> Values:
    import onnxruntime as ort

    options = ort.SessionOptions()
    # Releases before 1.16 ignore the setting, so the profile decides.
    if not request["partial"]:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.enable_profiling = True
    options.profile_file_prefix = os.path.join(request["scratch"], "profile")
    open_session(request, options)
    return {}


def run_session(request: Values) -> Values:
    import numpy

    values = numpy.array(request["input"], dtype=numpy.float32).reshape(request["input_shape"])
    (output,) = state["session"].run(["y"], {"x": values})
    # JSON has no NaN.
    result = {"output": numpy.nan_to_num(output).ravel().tolist()}
    if request["provider"] == CPU:
        # The session's threads would spin during the steps that follow.
        del state["session"]
        return result
    with open(state["session"].end_profiling(), encoding="utf-8") as profile:
        events = [event.get("args", {}) for event in json.load(profile)]
    return {**result, "ran_on": [event["provider"] for event in events if "provider" in event]}
