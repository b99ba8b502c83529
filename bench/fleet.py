"""Measures hubs with a simulated fleet, in which all devices differ. Every request takes a fresh connection.

The load comes from this machine too, so the hub's own CPU time per request is printed beside each rate.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fleet_devices import ONE_BROKEN_IN, Fleet, Request, health_checks, record
from fleet_hub import Hub, Receiver, behind_nginx, make_certificate, postgres, running
from fleet_pages import drawing_times

FLOWING_PER_SECOND = 200
ROLLOUT_SHARE = 0.05
# More than a hub can handle, so that a timed run does not run out of requests.
MOST_PER_SECOND = 20_000
POLICIES = {
    "cpu": 'require = ["cpu"]',
    "strict": 'require = ["avx2"]\nstrict = true',
    "cuda": 'require = ["cuda"]\nlabels = ["site=lab1"]',
    "model": 'model = "{model}"',
    "next": 'upgrade = "1.31.1"',
}
QUESTIONS = [
    "require=openvino",
    "install=onnxruntime==1.31.1",
    "install=onnxruntime==1.17.3&install=numpy%3E=2",
    "install=fastembed",
    "upgrade=latest",
    "build=--build_wheel&ort-version=1.31.1",
]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ortvet")
    parser.add_argument("fleet_load")
    parser.add_argument("--nginx", required=True)
    parser.add_argument("--postgres", type=Path, help="the directory of initdb and pg_ctl")
    parser.add_argument("--healthy", required=True, action="append", metavar="PYTHON")
    parser.add_argument("--broken", required=True, metavar="PYTHON")
    parser.add_argument("--model", required=True, type=Path)
    parser.add_argument("--devices", type=int, default=100_000, metavar="N")
    parser.add_argument("--seconds", type=float, default=4, help="length of each timed run")
    parser.add_argument("--connections", type=int, default=128, metavar="N", help="connections open at once")
    parser.add_argument("--folder", help="directory for the hub's data; use a real disk, so that syncs count")
    return parser.parse_args()


def row(title: str, figure: float, rest: str) -> None:
    print(f"  {title:<48}{figure:7,.0f} {rest}")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.perf_counter() + 600
    while not condition():
        if time.perf_counter() > deadline:
            raise SystemExit("the hub did not get there in ten minutes")
        time.sleep(0.2)


class Trial:
    def __init__(self, options: argparse.Namespace, fleet: Fleet, receiver: Receiver) -> None:
        self.options, self.fleet, self.receiver = options, fleet, receiver
        self.heartbeats = fleet.heartbeats()
        self.working = (one for one in reversed(fleet.devices) if one.number % ONE_BROKEN_IN)

    def load(
        self, hub: Hub, requests: list[Request], mode: str = "", pace: int = 0, seconds: float = 1e6
    ) -> Any:
        connections = 16 if pace else self.options.connections
        settings = [hub.port, mode or hub.scheme, connections, pace, seconds, *self.fleet.files]
        lines = "\n".join(request.line for request in requests)
        run = json.loads(
            subprocess.check_output([self.options.fleet_load, *map(str, settings)], input=lines, text=True)
        )
        if run["failed"]:
            raise SystemExit(f"{run['failed']} of {run['sent']} requests failed")
        record(requests[: run["sent"]])
        return run

    def send(
        self, title: str, hub: Hub, source: Iterator[Request], mode: str = "", each_once: bool = False
    ) -> None:
        """One request for each device, or else for the set time."""
        seconds = self.options.seconds
        requests = list(
            itertools.islice(source, len(self.fleet.devices) if each_once else int(MOST_PER_SECOND * seconds))
        )
        before = hub.cpu_seconds()
        run = self.load(hub, requests, mode, seconds=1e6 if each_once else seconds)
        cpu = (hub.cpu_seconds() - before) / run["sent"]
        row(title, run["sent"] / run["seconds"], f"a second; {cpu * 1000:.2f} ms of CPU each")

    def tls_heartbeats(self, title: str, server: Hub) -> None:
        self.send(f"{title}, full handshake", server, self.heartbeats)
        self.send(f"{title}, resumed", server, self.heartbeats, "resumed")

    @contextlib.contextmanager
    def heartbeats_flowing(self, hubs: list[Hub]) -> Iterator[None]:
        ending, runs = threading.Event(), []

        def flow() -> None:
            for hub in itertools.takewhile(lambda _: not ending.is_set(), itertools.cycle(hubs)):
                requests = list(itertools.islice(self.heartbeats, 2 * FLOWING_PER_SECOND))
                runs.append(self.load(hub, requests, "resumed", FLOWING_PER_SECOND))

        with ThreadPoolExecutor() as pool:
            flowing = pool.submit(flow)
            try:
                yield
            finally:
                ending.set()
            flowing.result()
        rate = sum(run["sent"] for run in runs) / sum(run["seconds"] for run in runs)
        row(
            "heartbeats meanwhile",
            rate,
            f"a second; worst p99 {max(run['p99'] for run in runs) * 1000:.0f} ms",
        )

    def ask(self, title: str, hub: Hub, route: str, body: bytes | None = None) -> None:
        first, again = hub.ask(route, body)[0], hub.ask(route, body)[0]
        row(title, first * 1000, f"ms at first, {again * 1000:,.0f} ms again")

    def ask_all(self, hub: Hub) -> None:
        for question in QUESTIONS:
            self.ask(question, hub, f"fleet?{question}")
        self.ask(self.options.model.name, hub, "fleet", self.options.model.read_bytes())
        self.ask("a search for the last device", hub, f"devices?q=board-{len(self.fleet.devices) - 1}")
        self.ask("regressions", hub, "regressions")
        times = []
        for name in list(POLICIES) * 4:
            times.append(hub.ask(f"fleet?profile={name}")[0])
            time.sleep(0.1)
        row(
            "a standing policy",
            statistics.median(times) * 1000,
            f"ms; the slowest of {len(times)}: {max(times) * 1000:.0f} ms",
        )

    @staticmethod
    def draw_pages(title: str, hub: Hub) -> None:
        for name, times in drawing_times(hub).items():
            slowest = f"ms; the slowest of {len(times)}: {max(times) * 1000:.0f} ms"
            row(f"the {name} page, {title}", statistics.median(times) * 1000, slowest)

    def wait_for_start(self, hubs: list[Hub], began: float) -> None:
        """Also shows that the hubs hold what was sent."""
        expected = len(self.fleet.devices), len(self.fleet.devices), self.fleet.broken(), 0
        for hub in hubs:
            report = hub.ask("fleet")[1]
            found = (
                report["devices"],
                report["configurations"],
                report["counts"]["error"],
                report["counts"]["unknown"],
            )
            if found != expected:
                raise SystemExit(
                    f"expected devices, configurations, errors and unknowns {expected}, and got {found}"
                )
        row("from the start to the first answer", time.perf_counter() - began, "s")
        self.wait_for_rest(hubs)

    @staticmethod
    def wait_for_rest(hubs: list[Hub]) -> None:
        def is_idle() -> bool:
            before = sum(hub.cpu_seconds() for hub in hubs)
            time.sleep(2)
            return sum(hub.cpu_seconds() for hub in hubs) - before < 0.15

        wait_until(is_idle)

    def break_devices(self, hubs: list[Hub], count: int) -> None:
        """Reports to the last hub, which does not hold the lease if there are two."""
        devices = list(itertools.islice(self.working, count))
        names = {f"board-{device.number}" for device in devices}
        self.receiver.messages.clear()
        open_before = hubs[0].ask("policies")[1]["items"][0]["open_events"]
        began = time.perf_counter()
        self.load(hubs[-1], [self.fleet.snapshot(device, True) for device in devices], "resumed")

        def arrivals() -> list[float]:
            return [
                at for at, message in self.receiver.messages if message.get("device", {}).get("name") in names
            ]

        wait_until(arrivals)
        row(f"{count} break: the first event arrives after", (arrivals()[0] - began) * 1000, "ms")
        if count == 1:
            return
        while hubs[0].ask("policies")[1]["items"][0]["open_events"] < open_before + count:
            time.sleep(2)
        row("  all their events are stored after", time.perf_counter() - began, "s")
        wait_until(lambda: self.receiver.messages[-1][1]["kind"] == "summary")
        row(
            "  sent up to the first summary",
            len(self.receiver.messages),
            f"messages; it has {self.receiver.messages[-1][1]['events']:,} events",
        )

    def watch(self, title: str, folder: Path, database: str = "", count: int = 1) -> None:
        print(f"{title}, over TLS, with {len(POLICIES)} policies")
        with contextlib.ExitStack() as stack:
            began = time.perf_counter()
            hubs = [
                stack.enter_context(running(self.options.ortvet, folder, True, database))
                for _ in range(count)
            ]
            self.wait_for_start(hubs, began)
            self.tls_heartbeats("heartbeats", hubs[0])
            with self.heartbeats_flowing(hubs):
                self.ask_all(hubs[-1])
                self.draw_pages("with heartbeats", hubs[-1])
            self.draw_pages("with no heartbeats", hubs[-1])
            self.break_devices(hubs, 1)
            if not database:
                self.break_devices(hubs, int(len(self.fleet.devices) * ROLLOUT_SHARE))
            row("peak resident memory of a hub", max(hub.megabytes("VmHWM") for hub in hubs), "MB")


def measure(options: argparse.Namespace, fleet: Fleet, folder: Path) -> None:
    receiver = Receiver()
    profiles = "".join(f"[profile.{name}]\n{text}\n" for name, text in POLICIES.items()).format(
        model=options.model
    )
    (folder / "settings.toml").write_text(
        f'{profiles}[[webhook]]\nurl = "http://127.0.0.1:{receiver.server_port}/"\n'
    )
    make_certificate(folder)
    trial = Trial(options, fleet, receiver)
    print(f"{len(fleet.devices):,} devices, with snapshots of {fleet.mean_kilobytes():.0f} kB on average")
    print("One hub on SQLite, over plain HTTP")
    with running(options.ortvet, folder) as hub:
        trial.send("/healthz", hub, health_checks())
        trial.send("enrolments", hub, fleet.enrolments(), each_once=True)
        trial.send("snapshots", hub, fleet.snapshots(), each_once=True)
        trial.wait_for_rest([hub])
        trial.send("heartbeats", hub, trial.heartbeats)
        with behind_nginx(options.nginx, folder, hub) as nginx:
            trial.tls_heartbeats("nginx alone, in front", nginx)
        row("peak resident memory", hub.megabytes("VmHWM"), "MB")
    row("on disk", sum(path.stat().st_size for path in folder.glob("hub/*")) / 10**6, "MB")
    trial.watch("One hub on SQLite", folder)
    if not options.postgres:
        return
    with postgres(options.postgres) as url:
        command = [options.ortvet, "migrate", "--state", folder / "hub", "--database", url]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        trial.watch("One hub on PostgreSQL", folder, url)
        trial.watch("Two hubs on PostgreSQL", folder, url, 2)


def main() -> None:
    options = arguments()
    env = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
    broken, *healthy = (
        json.loads(subprocess.check_output([options.ortvet, "snapshot", "--python", python], env=env))
        for python in (options.broken, *options.healthy)
    )
    with tempfile.TemporaryDirectory(dir=options.folder, prefix="fleet-") as folder:
        measure(options, Fleet(options.devices, healthy, broken, Path(folder)), Path(folder))


if __name__ == "__main__":
    main()
