"""Lets a PyInstaller bundle's own Python import the bundle's modules. It runs before bootstrap.py.

The bundle's scripts are not among those modules, so the application never starts. This file can import
only what is built into Python, and zlib.
"""

import marshal
import os
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class BundleImporter:
    """Reads the archive of modules. Its layout is that of PyInstaller's loader/pyimod01_archive.py."""

    MODULE, NAMESPACE = 0, 3

    def __init__(self, program: str, start: int, contents: str) -> None:
        self.archive = os.open(program, os.O_RDONLY)
        self.start, self.contents = start, contents
        listing = int.from_bytes(os.pread(self.archive, 4, start + 8), "big")
        self.modules = dict(marshal.loads(os.pread(self.archive, 64 << 20, start + listing)))

    def find_spec(self, name: str, *_others: object) -> "Any":
        if name not in self.modules:
            return None
        is_package = self.modules[name][0] != self.MODULE
        path = os.path.join(self.contents, *name.split("."))
        origin = os.path.join(path, "__init__.py") if is_package else path + ".py"
        spec = sys.modules["_frozen_importlib"].ModuleSpec(name, self, origin=origin)
        spec.has_location = True
        spec.submodule_search_locations = [path] if is_package else None
        return spec

    def create_module(self, _spec: object) -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        kind, offset, size = self.modules[module.__spec__.name]
        if kind != self.NAMESPACE:
            code = zlib.decompress(os.pread(self.archive, size, self.start + offset))
            exec(marshal.loads(code), vars(module))


# PyInstaller's own start-up needs `struct`, so that module is not in the archive. It only repeats this one.
sys.modules["struct"] = __import__("_struct")
vars(sys).update(frozen=True, _MEIPASS=sys.prefix)
sys.meta_path.insert(2, BundleImporter(sys.argv[1], int(sys.argv[2]), sys.prefix))
