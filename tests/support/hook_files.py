"""Writes constructed records, as the hooks of `ortvet run` would. src/watch/records.h has the format."""

import struct

COUNTS = ("created", "released", "replaced", "load_ns", "runs", "run_ns", "failed_runs")


def write_hook_files(folder, records):
    """A record is a table with a `kind`. A session also has its counts. A list repeats a field."""
    folder.mkdir(exist_ok=True)
    text, counters = "", bytearray(512 * 64)
    for slot, record in enumerate(records, 1):
        fields = {"pid": 7, **record}
        if record["kind"] == "session":
            fields = {
                "slot": slot,
                "created": 1,
                "load_ns": 40_000_000,
                "runs": 10,
                "run_ns": 25_000_000,
                **fields,
            }
            struct.pack_into("7q", counters, slot * 64 + 8, *(fields.pop(name, 0) for name in COUNTS))
        text += fields.pop("kind") + "\0"
        for name, values in fields.items():
            text += "".join(
                f"{name}={value}\0" for value in (values if isinstance(values, list) else [values])
            )
        text += "\0"
    (folder / "hook-7-1.records").write_text(text)
    (folder / "hook-7-1.counters").write_bytes(counters)
