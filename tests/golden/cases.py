"""A case is a snapshot, or none, and the questions to ask. Each recording is a case; cases/ has more."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from golden import recordings
from golden.recordings import Json
from golden.snapshots import PATCH_KEYS, read_toml

HERE = Path(__file__).parent


@dataclass
class Case:
    # "GROUP/NAME".
    name: str
    # A recording's name, and then the names of patches.
    on: str = ""
    # The case's own patch, from the keys that patches.toml describes.
    patch: Json = field(default_factory=dict)
    # The flags of each `ortvet check`.
    check: list[str] = field(default_factory=list)
    # The log of each `ortvet explain`, and the flags for all of them. With no snapshot, --no-probe is added.
    explain: list[str] = field(default_factory=list)
    explain_flags: str = ""
    # Each log is also explained with --no-probe.
    also_no_probe: bool = False
    # The earlier snapshot for `ortvet diff`, described as in `on`. The goal is that of the first check.
    diff_from: str = ""
    # The flags of each `ortvet run`, on a program that leaves these records and exits with this status.
    run: list[str] = field(default_factory=list)
    records: list[Json] = field(default_factory=list)
    exit_status: int = 0
    # Text files for the working folder, by their paths.
    files: dict[str, str] = field(default_factory=dict)
    # The formats of each report. "fix" is the script of `ortvet fix`.
    formats: list[str] = field(default_factory=lambda: ["json"])

    @property
    def expected(self) -> Path:
        return HERE / "expected" / f"{self.name}.txt"

    @property
    def label(self) -> str:
        if not self.on:
            return "No snapshot."
        if self.patch or " " in self.on:
            return f"Constructed snapshot, from: {self.on}."
        return f"Recorded snapshot: {self.on}."


def recorded_case(name: str) -> Case:
    log = recordings.log(name)
    fixed = f"{name}-fixed"
    if fixed in recordings.names():
        earlier = fixed
    else:
        earlier = name.removesuffix("-fixed") if name.endswith("-fixed") else "healthy"
    return Case(
        f"lab/{name}",
        on=name,
        check=[shlex.join(recordings.goal(name))],
        explain=[log] if log else [],
        also_no_probe=True,
        diff_from=earlier,
        formats=["text", "fix", "json"],
    )


def listed_case(name: str, fields: Json) -> Case:
    patch = {key: fields.pop(key) for key in list(fields) if key in PATCH_KEYS}
    for key in ("check", "explain"):
        if isinstance(fields.get(key), str):
            fields[key] = [fields[key]]
    if "explain" not in fields and "run" not in fields:
        fields.setdefault("check", [""])
    return Case(name, patch=patch, **fields)


def all_cases() -> list[Case]:
    return [recorded_case(name) for name in recordings.names()] + [
        listed_case(f"{path.stem}/{name}", fields)
        for path in sorted((HERE / "cases").glob("*.toml"))
        for name, fields in read_toml(path).items()
    ]
