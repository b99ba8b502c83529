"""Steps that run the user's model on one provider. Tensors travel as files in the scratch directory."""

import os
import time
from typing import Any, Dict, Iterator, List, Optional

from ortvet_proof import CPU, open_session, state

Values = Dict[str, Any]

INFO, WARNING = 1, 2
# By their numbers in onnx.proto. Number 8 is text.
DTYPES = {1: "f4", 2: "u1", 3: "i1", 4: "u2", 5: "i2", 6: "i4", 7: "i8", 9: "b1", 10: "f2", 11: "f8"}
DTYPES.update({12: "u4", 13: "u8"})
TEXT = 8
NANOSECONDS = 10**9


def assigned_nodes(session: Any, provider: str) -> int:
    """The provider's nodes, including those inside compiled subgraphs. Releases before 1.24 list none."""
    subgraphs: List[Any] = getattr(session, "get_provider_graph_assignment_info", list)()
    return sum(len(one.get_nodes()) for one in subgraphs if one.ep_name == provider)


def load_model(request: Values) -> Values:
    import onnxruntime as ort

    state["began"] = time.perf_counter()
    options = ort.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = os.path.join(request["scratch"], "profile")
    if request["threads"]:
        options.intra_op_num_threads = request["threads"]
    provider = str(state.get("provider", request["provider"]))
    if provider != CPU:
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        # At this level, a provider says why it leaves a node to the CPU.
        options.log_severity_level = INFO
        ort.set_default_logger_severity(INFO)
    open_session(request, options, request["model"])
    took = time.perf_counter() - state["began"]
    ort.set_default_logger_severity(WARNING)
    state["run_options"] = ort.RunOptions()
    state["run_options"].log_severity_level = WARNING
    assigned = assigned_nodes(state["session"], provider) if provider != CPU else 0
    return {"load_ns": int(took * NANOSECONDS), "assigned_nodes": assigned}


def read_input(path: str, described: Values) -> Any:
    import numpy

    if described["type"] != TEXT:
        return numpy.fromfile(path, DTYPES[described["type"]]).reshape(described["shape"])
    with open(path, "rb") as file:
        texts = file.read().decode("utf-8", "replace").split("\0")[:-1]
    return numpy.array(texts, dtype=object).reshape(described["shape"])


def tensors_in(value: Any) -> Iterator[Any]:
    """An output may be a sequence or a map. An optional output may be absent."""
    import numpy

    if isinstance(value, list):
        for item in value:
            yield from tensors_in(item)
    elif isinstance(value, dict):
        yield numpy.array([value[key] for key in sorted(value)], dtype="f4")
    elif isinstance(value, numpy.ndarray):
        yield value


def write_output(path: str, tensor: Any) -> int:
    """Returns the number of the tensor's type, or 0 for a type that ortvet cannot read."""
    with open(path, "wb") as file:
        if tensor.dtype.kind == "O":
            file.write("".join(text + "\0" for text in tensor.ravel()).encode())
            return TEXT
        tensor.tofile(file)
    return next((number for number, code in DTYPES.items() if tensor.dtype.str[1:] == code), 0)


def run_once() -> float:
    """Returns the time in seconds."""
    state["outputs"] = None
    began = time.perf_counter()
    state["outputs"] = state["session"].run(None, state["inputs"], state["run_options"])
    return time.perf_counter() - began


def run_first(request: Values) -> Values:
    state["inputs"] = {
        one["name"]: read_input(os.path.join(request["scratch"], "input-{}".format(number)), one)
        for number, one in enumerate(request["inputs"])
    }
    state["last_run"] = run_once()
    described: List[Values] = []
    room = request["output_room"]
    for output, value in zip(state["session"].get_outputs(), state["outputs"]):
        for tensor in tensors_in(value):
            room -= tensor.nbytes
            path = os.path.join(request["scratch"], "output-{}".format(len(described)))
            number = write_output(path, tensor) if room >= 0 else 0
            described.append({"name": output.name, "type": number, "shape": list(tensor.shape)})
    return {"first_run_ns": int(state["last_run"] * NANOSECONDS), "outputs": described}


def peak_memory() -> Optional[int]:
    """A short trial can end before ortvet has measured it. Only Linux has this file."""
    try:
        with open("/proc/self/status", "rb") as status:
            return next((1024 * int(line.split()[1]) for line in status if line.startswith(b"VmHWM:")), None)
    except OSError:
        return None


def time_runs(request: Values) -> Values:
    def has_time() -> bool:
        needed = time.perf_counter() - state["began"] + 2 * state["last_run"]
        return bool(needed * 1000 < request["time_limit_ms"])

    # The first run compiles and allocates, so the profile needs a second run.
    if has_time():
        state["last_run"] = run_once()
    state["session"].end_profiling()
    times: List[int] = []
    spent_ms = 0.0
    while len(times) < request["most_runs"] and has_time():
        if spent_ms >= request["usual_time_ms" if len(times) >= request["fewest_runs"] else "most_time_ms"]:
            break
        state["last_run"] = run_once()
        spent_ms += state["last_run"] * 1000
        times.append(int(state["last_run"] * NANOSECONDS))
    return {"run_ns": times, "peak_memory": peak_memory()}
