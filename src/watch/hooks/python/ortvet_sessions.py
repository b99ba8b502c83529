"""Wraps the methods of onnxruntime's sessions, to record each session and to count and time its runs.

Each wrapper calls the real method exactly once, and the hook's own errors are swallowed. No wrapper looks at
a tensor. A wrapper removes itself from the traceback of an exception, which works from Python 3.11.
"""

import contextlib
import functools
import os
import sys
import time
import weakref
from typing import Any, Callable, Dict, List, Optional, Tuple

Fields = List[Tuple[str, Any]]
Method = Callable[..., Any]

# The positions in a slot.
CREATED, RELEASED, REPLACED, LOAD_NS, RUNS, RUN_NS, FAILED_RUNS = range(1, 8)
RUN_METHODS = ("run", "run_with_ort_values", "run_with_iobinding", "run_with_ortvaluevector", "run_async")
PLACEMENT_KEY = "session.record_ep_graph_assignment_info"
MAX_ERROR = 4000
MAX_TRACEBACK = 64000

now: Callable[[], int] = getattr(time, "perf_counter_ns", lambda: int(time.perf_counter() * 1e9))

watcher: Any = None
files: Any = None
records: Any = None
# None after a fork, until the child uses the runtime.
counters: Any = None
runtime: Any = None
# What a forked child must know about its parent.
process_fields: Dict[str, Any] = {}
inherited: List[Tuple[bytes, Fields]] = []
# The attempts of the sessions that are being made, by the id of each session.
attempts: Dict[int, List["Attempt"]] = {}


def start(own_watcher: Any) -> None:
    global watcher, files
    watcher = own_watcher
    files = watcher.load("ortvet_records")
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=leave_parents_files)


def leave_parents_files() -> None:
    global counters
    counters = None


def own_records() -> Any:
    """A forked child gets its own files, with the same slots for the sessions that it inherited."""
    global records, counters
    if counters is None or records.pid != os.getpid():
        records = files.Records()
        counters = records.counters
        for key, fields in inherited:
            records.add_session(key, fields)
    note_process()
    return records


def note_process() -> None:
    names = watcher.variables["ORTVET_RUN_VARIABLES"]
    fields: Fields = [("python", sys.executable), ("directory", os.getcwd()), *process_fields.items()]
    for name in filter(None, names.split(":")):
        is_read_at_start = name.startswith(("LD_", "DYLD_", "PYTHON"))
        value = (watcher.variables if is_read_at_start else os.environ).get(name)
        fields.append(("variable", None if value is None else name + "=" + value))
    records.write("process", fields)
    if runtime is not None:
        records.write(
            "runtime", [("path", binding_path()), ("version", runtime.__version__), ("state", "called")]
        )


def binding_path() -> Any:
    binding = sys.modules.get("onnxruntime.capi.onnxruntime_pybind11_state")
    return os.path.abspath(getattr(binding, "__file__", None) or runtime.__file__)


def note_search(spec: Any) -> None:
    """The program may import the runtime from a directory that this Python does not usually search."""
    if spec is not None and spec.has_location:
        folder = os.path.dirname(os.path.abspath(spec.origin))
        folder = os.path.dirname(folder) if spec.submodule_search_locations else folder
        if folder not in watcher.search_path:
            process_fields["imports_from"] = folder
    own_records()


def note_uncaught_error(error: BaseException) -> None:
    """ortvet cannot read error output that goes to a terminal."""
    import traceback

    lines = traceback.format_exception(type(error), error, error.__traceback__)
    own_records().write("error", [("text", "".join(lines)[-MAX_TRACEBACK:])])


def without_hook_frame(error: BaseException) -> None:
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next


def error_text(error: BaseException) -> str:
    return "{}: {}".format(type(error).__name__, error)[:MAX_ERROR]


class Attempt:
    """One call of _create_inference_session. The runtime makes a second one when it falls back."""

    def __init__(self, providers: Any, options: Any) -> None:
        self.error: Optional[str] = None
        self.requests: List[Tuple[str, str]] = []
        # Any other kind of argument could be used up by reading it.
        for index, entry in enumerate(providers if isinstance(providers, (list, tuple)) else ()):
            name, own = entry if isinstance(entry, tuple) else (entry, options[index] if options else {})
            self.requests.append((str(name), str(own.get("device_type", own.get("device_id", "")))))


def source_fields() -> Fields:
    """The line that made the session. If that line is in a package, also the program's own line."""
    own_folders = (os.path.dirname(runtime.__file__) + os.sep, os.path.dirname(start.__code__.co_filename))
    library = (os.path.dirname(os.__file__) + os.sep, "<frozen")
    fields: Fields = []
    frame: Any = sys._getframe()
    while frame is not None:
        path = frame.f_code.co_filename
        if not path.startswith(own_folders):
            place = "{}:{}".format(path if path.startswith("<") else os.path.abspath(path), frame.f_lineno)
            is_installed = "site-packages" in path or "dist-packages" in path or path.startswith(library)
            if not fields and is_installed:
                fields = [("source", place), ("package", frame.f_globals.get("__package__") or None)]
            elif not is_installed:
                return [*fields, ("called_from" if fields else "source", place)]
        frame = frame.f_back
    return fields


def placement_fields(session: Any) -> Fields:
    totals: Dict[str, int] = {}
    try:
        for subgraph in session._sess.get_provider_graph_assignment_info():
            totals[subgraph.ep_name] = totals.get(subgraph.ep_name, 0) + len(subgraph.get_nodes())
    except Exception:
        return []
    return [field for name, nodes in totals.items() for field in (("placed_on", name), ("nodes", nodes))]


def session_fields(session: Any, tried: List[Attempt], error: Optional[BaseException]) -> Fields:
    path = session._model_path
    options = session._sess_options
    fields: Fields = [
        ("runtime", binding_path()),
        ("model", os.path.abspath(path)) if path else ("model_bytes", len(session._model_bytes)),
        *source_fields(),
        ("threads", getattr(options, "intra_op_num_threads", 0) or None),
        ("shares_threads", None if getattr(options, "use_per_session_threads", True) else 1),
        ("cores", len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None),
    ]
    used = [] if error else session._providers
    for name, device in tried[0].requests:
        refusal = tried[0].error if len(tried) > 1 and name not in used else None
        fields += [("requested", name), ("device", device), ("refusal", refusal or "")]
    return [*fields, *(("used", name) for name in used), ("error", error and error_text(error))]


def note_session(session: Any, tried: List[Attempt], error: Optional[BaseException], took: int) -> None:
    own = own_records()
    fields = session_fields(session, tried, error)
    key = files.encoded("session", fields)
    slot = own.slots.get(key, 0)
    if not slot and len(own.slots) + 1 < files.SLOTS:
        fields += [] if error else placement_fields(session)
        slot = own.add_session(key, fields)
        inherited.append((key, fields))
        if not error and len(session._providers) > 1:
            note_libraries()
    at = slot * files.SLOT_SIZE
    counters[at + CREATED] += 1
    counters[at + LOAD_NS] += took
    if counters[at + RELEASED] > counters[at + REPLACED]:
        counters[at + REPLACED] += 1
    if not error:
        session._ortvet_slot = at
        session._ortvet_requests = tried[0].requests
        weakref.finalize(session, note_release, at).atexit = False


def note_libraries() -> None:
    """This is for the systems where ortvet has no hook in the loader."""
    for path in watcher.load("ortvet_interpreter").loaded_libraries():
        records.write("library", [("path", path)])


def note_release(at: int) -> None:
    if counters is not None:
        counters[at + RELEASED] += 1


def making(real: Method) -> Method:
    """For the methods that make a session, with any fallback."""

    @functools.wraps(real)
    def make(self: Any, *arguments: Any, **keywords: Any) -> Any:
        tried = attempts[id(self)] = []
        with contextlib.suppress(Exception):
            # When a provider fails in a run, the runtime's own handler makes the session again.
            handled = sys.exc_info()[1]
            if handled and sys._getframe(1).f_globals is real.__globals__:
                tried.append(Attempt(None, None))
                tried[0].requests, tried[0].error = self._ortvet_requests, error_text(handled)
        began = now()
        try:
            result = real(self, *arguments, **keywords)
        except BaseException as error:
            finish(self, began, error)
            without_hook_frame(error)
            raise
        finish(self, began, None)
        return result

    def finish(session: Any, began: int, error: Optional[BaseException]) -> None:
        took = now() - began
        tried = attempts.pop(id(session), None)
        if tried and isinstance(error, (Exception, type(None))):
            with contextlib.suppress(Exception):
                note_session(session, tried, error, took)

    return make


def ask_for_placement(session: Any) -> None:
    if not hasattr(session, "get_provider_graph_assignment_info"):
        return
    if session._sess_options is None:
        session._sess_options = runtime.capi._pybind_state.get_default_session_options()
    try:
        session._sess_options.get_session_config_entry(PLACEMENT_KEY)
    except RuntimeError:
        session._sess_options.add_session_config_entry(PLACEMENT_KEY, "1")


def attempting(real: Method) -> Method:
    @functools.wraps(real)
    def attempt(self: Any, *arguments: Any, **keywords: Any) -> Any:
        own = Attempt(None, None)
        with contextlib.suppress(Exception):
            own = Attempt(*arguments[:2])
        with contextlib.suppress(Exception):
            attempts[id(self)].append(own)
            ask_for_placement(self)
        try:
            return real(self, *arguments, **keywords)
        except BaseException as error:
            with contextlib.suppress(Exception):
                own.error = error_text(error)
            without_hook_frame(error)
            raise

    return attempt


def count_slowly(session: Any, took: int, has_failed: bool) -> None:
    """For a failed run, a forked child's first run, and a session that the hook did not see being made."""
    with contextlib.suppress(Exception):
        if counters is None:
            own_records()
        at = getattr(session, "_ortvet_slot", 0)
        counters[at + RUNS] += 1
        counters[at + RUN_NS] += took
        counters[at + FAILED_RUNS] += has_failed


def counting(real: Method) -> Method:
    @functools.wraps(real)
    def run(self: Any, *arguments: Any, **keywords: Any) -> Any:
        began = now()
        try:
            result = real(self, *arguments, **keywords)
        except BaseException as error:
            count_slowly(self, now() - began, True)
            without_hook_frame(error)
            raise
        took = now() - began
        try:
            at = self._ortvet_slot
            counters[at + RUNS] += 1
            counters[at + RUN_NS] += took
        except Exception:
            count_slowly(self, took, False)
        return result

    return run


def preloading(real: Method) -> Method:
    @functools.wraps(real)
    def preload(*arguments: Any, **keywords: Any) -> Any:
        process_fields["preload_dlls"] = 1
        return real(*arguments, **keywords)

    return preload


def watch_module(module: Any) -> None:
    global runtime
    session = module.InferenceSession
    # Without this method, the hook cannot tell what was asked for. ortvet then says that it saw nothing.
    create = session._create_inference_session
    runtime = module
    own_records()
    if hasattr(module, "preload_dlls"):
        module.preload_dlls = preloading(module.preload_dlls)
    # A module that is imported again may keep its classes.
    if hasattr(session, "_ortvet_is_watched"):
        return
    session._ortvet_is_watched = True
    session._create_inference_session = attempting(create)
    session.__init__ = making(session.__init__)
    for name in ("set_providers", *RUN_METHODS):
        owner = next((one for one in session.__mro__ if name in vars(one)), None)
        if owner is not None:
            setattr(owner, name, (counting if name in RUN_METHODS else making)(vars(owner)[name]))
