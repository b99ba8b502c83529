"""Runs the steps that ortvet asks for, and reports each one as it ends.

Records go to the original standard output, behind a nonce that foreign output does not hold. Everything else
that is printed goes to standard error, where a marker precedes each step. So after a crash ortvet knows which
step died, and what that step printed.
"""

import contextlib
import faulthandler
import json
import os
import sys
from typing import Any, Callable, Dict, List, Optional

import ortvet_interpreter
import ortvet_kernels
import ortvet_proof
import ortvet_runtime
import ortvet_trial

Values = Dict[str, Any]

STEPS: Dict[str, Callable[[Values], Values]] = {
    "interpreter": ortvet_interpreter.describe,
    "locate": ortvet_interpreter.locate,
    "import": ortvet_runtime.import_runtime,
    "preload": ortvet_proof.preload,
    "plugin": ortvet_proof.import_plugin,
    "register": ortvet_proof.register_plugin,
    "device": ortvet_proof.choose_device,
    "session": ortvet_proof.create_session,
    "placement": ortvet_proof.place_nodes,
    "output": ortvet_proof.run_session,
    "limits": ortvet_runtime.measure_limits,
    "kernels": ortvet_kernels.list_kernels,
    "training": ortvet_runtime.import_training,
    "onnx": ortvet_runtime.import_onnx,
    "load": ortvet_trial.load_model,
    "run": ortvet_trial.run_first,
    "time": ortvet_trial.time_runs,
}


def failure_of(error: BaseException) -> Values:
    frames: List[str] = []
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename == "<ortvet>":
        trace = trace.tb_next
    sys.__excepthook__(type(error), error.with_traceback(trace), trace)
    while trace:
        frames.insert(0, trace.tb_frame.f_code.co_filename)
        trace = trace.tb_next
    source: Optional[str] = getattr(error, "filename", None) if isinstance(error, SyntaxError) else None
    if source:
        frames.insert(0, source)
    frames = [os.path.abspath(path) for path in frames if not path.startswith("<")]
    return {"kind": "exception", "type": type(error).__name__, "message": str(error)[:4000], "frames": frames}


def as_utf8(text: str) -> bytes:
    """In the C locale, Python holds the bytes of a non-ASCII path as surrogates."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace").encode("utf-8")
    except UnicodeError:
        return text.encode("utf-8", "replace")


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()


def main(text: str) -> None:
    request = json.loads(text)
    records = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    faulthandler.enable(2, all_threads=False)
    for step in request["steps"]:
        flush()
        os.write(2, "\n{} {}\n".format(request["nonce"], step).encode())
        try:
            record = {"step": step, "result": STEPS[step](request)}
        except BaseException as error:
            record = {"step": step, "failure": failure_of(error)}
        line = "\n{} {}\n".format(request["nonce"], json.dumps(record, ensure_ascii=False))
        records.write(as_utf8(line))
        records.flush()
        if "failure" in record:
            break
    flush()
    # Threads and exit handlers that a package left behind could hang, so skip them.
    os._exit(0)
