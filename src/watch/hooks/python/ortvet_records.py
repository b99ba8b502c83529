"""Writes one process's records and counters. src/watch/records.h describes the files."""

import contextlib
import mmap
import os
import sys
from typing import Any, Dict, List, Set, Tuple

Fields = List[Tuple[str, Any]]

SLOTS = 512
SLOT_SIZE = 8
MAX_RECORDS = 8192
FOLDER = os.environ["ORTVET_RUN_RECORDS"]


def encoded(kind: str, fields: Fields) -> bytes:
    """A field whose value is None is left out."""
    texts = [kind] + ["{}={}".format(name, value) for name, value in fields if value is not None]
    errors = "replace" if sys.platform == "win32" else "surrogateescape"
    return "".join(text.replace("\0", "") + "\0" for text in texts).encode("utf-8", errors)


class Records:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.path = os.path.join(FOLDER, "python-{}-{}".format(self.pid, os.urandom(4).hex()))
        self.written: Set[bytes] = set()
        self.slots: Dict[bytes, int] = {}
        self.free_slots = iter(range(1, SLOTS))
        memory: Any = bytearray(SLOTS * SLOT_SIZE * 8)
        # Real bytes are written, because a hole in a mapped file causes SIGBUS when the disk is full.
        with contextlib.suppress(OSError), open(self.path + ".counters", "x+b") as file:
            file.write(memory)
            file.flush()
            memory = mmap.mmap(file.fileno(), 0)
        self.counters = memoryview(memory).cast("q")

    def write(self, kind: str, fields: Fields) -> None:
        """A record that was written before is dropped."""
        record = encoded(kind, [("pid", self.pid), *fields])
        if record not in self.written and len(self.written) < MAX_RECORDS:
            self.written.add(record)
            with contextlib.suppress(OSError), open(self.path + ".records", "ab") as file:
                file.write(record + b"\0")

    def add_session(self, key: bytes, fields: Fields) -> int:
        """Returns the slot for sessions with this key, or 0 if all are taken."""
        slot = next(self.free_slots, 0)
        if slot:
            self.write("session", [*fields, ("slot", slot)])
            self.slots[key] = slot
        return slot
