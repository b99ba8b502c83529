"""The simulated devices of fleet.py: what each sends next, as requests for fleet_load.

Their snapshots are constructed from real ones. No two configurations are equal: they differ in a package's
version, the kernel and the memory. They also have many models of CPU, which a verdict may depend on.
"""

import copy
import hashlib
import itertools
import json
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleet_hub import JOIN_TOKEN

# fleet_load's blanks. json.dumps() writes their first byte as an escape, which body() undoes.
NAME, SITE, SEQUENCE, VALUE, CPU, MEMORY = (f"\1{number}" for number in range(6))
EMPTY, ENROLMENT, HEARTBEAT, FIRST_SNAPSHOT = range(4)
ONE_BROKEN_IN = 10
CPU_MODELS = 499


def body(document: Any, *numbers: str) -> str:
    text = json.dumps(document, separators=(",", ":")).replace("\\u0001", "\1")
    for blank in numbers:
        text = text.replace(f'"{blank}"', blank)
    return text


def bodies(snapshots: list[Any]) -> list[str]:
    device = {"name": NAME, "labels": {"site": SITE}}
    message = {"sequence": SEQUENCE, "nonce": f"nonce{SEQUENCE}", **device, "interval": 3600, "backlog": 0}
    heartbeat = {**message, "confirms": VALUE, "readings": snapshots[0]["readings"]}
    texts = ["", body({**device, "credential": VALUE}), body(heartbeat, SEQUENCE, VALUE)]
    for snapshot in copy.deepcopy(snapshots):
        snapshot["facts"]["hostname"] = NAME
        snapshot["facts"]["cpu"]["name"] = f"Model {CPU}"
        snapshot["facts"]["system"] |= {"kernel": f"6.1.{VALUE}", "memory_bytes": MEMORY}
        packages = snapshot["facts"]["environments"][0]["packages"]
        next(package for package in packages if package["name"] == "flatbuffers")["version"] = f"26.{VALUE}"
        texts.append(body({**message, "snapshot": snapshot}, SEQUENCE, MEMORY))
    return texts


@dataclass
class Device:
    number: int
    credential: str
    path: str
    # The sequence number of the last snapshot that was sent.
    sequence: int = 0
    configuration: int = -1

    def request(self, path: str, token: str, body_file: int, sequence: int, value: object) -> str:
        return f"POST {path} {token} {body_file} board-{self.number} lab{self.number % 50} {sequence} {value}"


@dataclass
class Request:
    line: str
    # For a snapshot: its sender, and that device's sequence and configuration once it is sent.
    effect: tuple[Device, int, int] | None = None


class Fleet:
    def __init__(self, size: int, healthy: list[Any], broken: Any, folder: Path) -> None:
        self.files = []
        for number, text in enumerate(bodies([broken, *healthy])):
            self.files.append(folder / f"body{number}")
            self.files[-1].write_text(text)
        self.devices = []
        for number in range(size):
            credential = hashlib.sha256(b"%d" % number).hexdigest()
            identity = hashlib.sha256(credential.encode()).hexdigest()[:16]
            self.devices.append(Device(number, credential, f"/api/v1/devices/{identity}"))
        # Gaps are allowed, so one counter serves all.
        self.sequences = itertools.count(1)

    def body_file(self, configuration: int) -> int:
        healthy = len(self.files) - FIRST_SNAPSHOT - 1
        return FIRST_SNAPSHOT + (configuration % ONE_BROKEN_IN and 1 + configuration % healthy)

    def mean_kilobytes(self) -> float:
        return statistics.mean(self.files[self.body_file(n)].stat().st_size for n in range(100)) / 1000

    def broken(self) -> int:
        return sum(device.configuration % ONE_BROKEN_IN == 0 for device in self.devices)

    def enrolments(self) -> Iterator[Request]:
        for device in self.devices:
            yield Request(device.request("/api/v1/enroll", JOIN_TOKEN, ENROLMENT, 0, device.credential))

    def snapshot(self, device: Device, is_broken: bool) -> Request:
        """Moves the device to a configuration that no device has had."""
        sequence = next(self.sequences)
        configuration = sequence * ONE_BROKEN_IN + (0 if is_broken else 1 + device.number % 2)
        line = device.request(
            f"{device.path}/snapshots",
            device.credential,
            self.body_file(configuration),
            sequence,
            configuration,
        )
        memory = 8 * 10**9 + 4096 * (device.number % 1000)
        return Request(f"{line} {device.number % CPU_MODELS} {memory}", (device, sequence, configuration))

    def snapshots(self) -> Iterator[Request]:
        """Never ends. The devices take turns, and the same ones are always broken."""
        return (self.snapshot(one, one.number % ONE_BROKEN_IN == 0) for one in itertools.cycle(self.devices))

    def heartbeats(self) -> Iterator[Request]:
        for device in itertools.cycle(self.devices):
            path = f"{device.path}/heartbeats"
            yield Request(
                device.request(path, device.credential, HEARTBEAT, next(self.sequences), device.sequence)
            )


def health_checks() -> Iterator[Request]:
    return itertools.repeat(Request(f"GET /healthz none {EMPTY}"))


def record(sent: Iterable[Request]) -> None:
    for request in sent:
        if request.effect:
            device, sequence, configuration = request.effect
            device.sequence, device.configuration = sequence, configuration
