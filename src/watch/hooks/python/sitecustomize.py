"""The part of `ortvet run` that each Python of the program runs at its start.

It waits for `import onnxruntime`, and then hands over to any other sitecustomize. Every Python reads this
file, so it has no syntax that Python 2 refuses, and it imports only built-in or loaded modules.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any  # noqa: F401

HERE = os.path.dirname(__file__)


class Watcher:
    """A finder on sys.meta_path that finds nothing by itself."""

    def __init__(self):
        # type: () -> None
        self.is_searching = False
        self.sessions = None  # type: Any
        # The loader does not notice a later change of these.
        self.variables = dict(os.environ)
        self.search_path = list(sys.path)

    def tell(self, event, argument):
        # type: (str, object) -> None
        """Calls a function of ortvet_sessions. No error there may reach the program."""
        try:
            if self.sessions is None:
                self.sessions = self.load("ortvet_sessions")
                self.sessions.start(self)
            getattr(self.sessions, event)(argument)
        except Exception:
            pass

    def note_ending(self):
        # type: () -> None
        error = getattr(sys, "last_value", None)
        if error is not None:
            self.tell("note_uncaught_error", error)

    def load(self, name):
        # type: (str) -> Any
        """Runs one of ortvet's modules, and leaves no trace of it in sys.modules."""
        from importlib.machinery import SourceFileLoader

        module = type(sys)(name)
        SourceFileLoader(name, os.path.join(HERE, name + ".py")).exec_module(module)
        return module

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name != "onnxruntime" or self.is_searching:
            return None
        self.is_searching = True
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self.is_searching = False
        self.tell("note_search", spec)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = Loader(self, spec.loader)  # type: ignore[assignment]
        return spec


class Loader:
    """Stands in for the real loader until the module is run."""

    def __init__(self, watcher, real):
        # type: (Watcher, Any) -> None
        self.watcher = watcher
        self.real = real

    def __getattr__(self, name):
        # type: (str) -> Any
        return getattr(object.__getattribute__(self, "real"), name)

    def exec_module(self, module):
        # type: (Any) -> None
        module.__loader__ = module.__spec__.loader = self.real
        try:
            self.real.exec_module(module)
        except BaseException as error:
            # This keeps the hook out of the traceback.
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        self.watcher.tell("watch_module", module)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
if sys.version_info >= (3, 6) and os.environ.get("ORTVET_RUN_RECORDS"):
    WATCHER = Watcher()
    sys.meta_path.insert(0, WATCHER)
    __import__("atexit").register(WATCHER.note_ending)
    # A .pth file can import it before this file runs.
    if "onnxruntime" in sys.modules:
        WATCHER.tell("watch_module", sys.modules["onnxruntime"])

# If there is no other sitecustomize, Python ignores the ImportError as it usually does.
THIS_MODULE = sys.modules.pop("sitecustomize")
__import__("sitecustomize")
