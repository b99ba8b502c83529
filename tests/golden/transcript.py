"""Runs a case, and writes down each command with its output. Times and ortvet's version are masked."""

import filecmp
import functools
import json
import os
import re
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from golden import compact_json
from golden.cases import HERE, Case
from golden.model_files import MODELS, SIZES
from golden.recordings import Json
from golden.snapshots import snapshot_of
from support.hook_files import write_hook_files
from support.hub import Device, Hub, answer
from support.program import ROOT, Ortvet

KNOWLEDGE = HERE / "knowledge"
# The flags that a hub takes as parameters of the same name.
HUB_FLAGS = ("--require", "--install", "--ignore", "--build", "--ort-version", "--strict", "--model")


@functools.cache
def tables_to_override() -> list[Path]:
    """ortvet parses a given table at every start, and its own only on use. So equal ones are not given."""
    built_in = ROOT / "config/knowledge"
    equal = filecmp.cmpfiles(KNOWLEDGE, built_in, os.listdir(KNOWLEDGE), shallow=False)[0]
    return [table for table in KNOWLEDGE.iterdir() if table.name not in equal]


def isolated_ortvet(folder: Path) -> Ortvet:
    """It has the frozen knowledge, and none of this machine's settings."""
    ortvet = Ortvet(folder)
    (ortvet.home / "ortvet.toml").touch()
    ortvet.env |= {
        "ORTVET_CONFIG": str(ortvet.home / "ortvet.toml"),
    }
    if tables_to_override():
        (ortvet.home / "knowledge").mkdir()
        ortvet.env["ORTVET_KNOWLEDGE"] = str(ortvet.home / "knowledge")
    for table in tables_to_override():
        (ortvet.home / "knowledge" / table.name).symlink_to(table)
    return ortvet


def masked(text: str) -> str:
    text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME", text)
    return re.sub(r'("ortvet": "|\bortvet )\d+\.\d+\.\d+[\w.+-]*\b', r"\1VERSION", text)


def without_device_ids(value: Any) -> Any:
    """A hub chooses the ids at random."""
    if isinstance(value, list):
        return [without_device_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    is_device = {"id", "name"} <= value.keys()
    return {
        key: "ID" if is_device and key == "id" else without_device_ids(item) for key, item in value.items()
    }


def usual_hosts(ortvet: Ortvet) -> dict[str, Any]:
    """The two commonest values of a report's `host`, by the case that shows each in full."""
    healthy = ortvet.check("--snapshot", "-", input=json.dumps(snapshot_of("healthy")))
    return {"lab/healthy": healthy["host"], "explain/no-cause": ortvet.explain("Done.", "--no-probe")["host"]}


class Transcript:
    def __init__(self, case: Case, ortvet: Ortvet, hub: Hub, hosts: dict[str, Any]) -> None:
        self.case, self.ortvet, self.hub = case, ortvet, hub
        self.parts = [f"# {case.label}\n"]
        # A report's `host` is long, so each is written only once.
        self.hosts = {f"as in {name}": host for name, host in hosts.items() if name != case.name}
        self.where = ["--snapshot", "snapshot.json"] if case.on else []
        self.device: Device | None = None

    def text(self) -> str:
        case = self.case
        for path, content in case.files.items():
            self.write(path, content.encode())
        if case.on:
            self.write("snapshot.json", json.dumps(snapshot_of(case.on, case.patch)).encode())
        for flags in case.check:
            self.check(shlex.split(flags))
        if case.diff_from:
            self.write("earlier.json", json.dumps(snapshot_of(case.diff_from)).encode())
            self.parts.append(f"# earlier.json: {case.diff_from}\n")
            for name in ("text", "json"):
                self.run(
                    "diff", "earlier.json", "snapshot.json", *shlex.split(case.check[0]), "--format", name
                )
        for log in case.explain:
            self.explain(log)
        for flags in case.run:
            self.watch(shlex.split(flags))
        return masked("\n".join(self.parts).replace(str(self.ortvet.cwd), "/srv/work"))

    def write(self, path: str, content: bytes) -> None:
        file = self.ortvet.cwd / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        os.truncate(file, SIZES.get(path, len(content)))

    def check(self, flags: list[str]) -> None:
        for name in MODELS.keys() & flags:
            self.write(name, MODELS[name])
        report = self.run("check", *self.where, *flags, "--format", "json")
        for name in self.case.formats:
            if name != "json":
                self.run(*(["fix"] if name == "fix" else ["check", "--format", name]), *self.where, *flags)
        if self.case.on and report["plan"]:
            self.ask_hub(flags)

    def explain(self, log: str) -> None:
        self.write("error.log", log.encode())
        self.parts.append(f"# error.log ends with: {log.strip().splitlines()[-1][:160]}\n")
        flags = shlex.split(self.case.explain_flags)
        for name in self.case.formats:
            if name != "fix":
                self.run("explain", "error.log", *(self.where or ["--no-probe"]), *flags, "--format", name)
        if self.case.also_no_probe:
            self.run("explain", "error.log", "--no-probe", *flags, "--format", "json")

    def watch(self, flags: list[str]) -> None:
        python = snapshot_of(self.case.on, self.case.patch)["facts"]["environments"][0]["path"]
        write_hook_files(
            self.ortvet.cwd / "records", json.loads(json.dumps(self.case.records).replace("PYTHON", python))
        )
        self.write("app.sh", f'cp records/* "$ORTVET_RUN_RECORDS"; exit {self.case.exit_status}'.encode())
        for name in self.case.formats:
            self.run("run", *self.where, *flags, "--output", "-", "--format", name, "sh", "app.sh")

    def run(self, *arguments: str) -> Any:
        done = self.ortvet.run(*arguments)
        assert done.stderr == "", f"ortvet {shlex.join(arguments)}\n{done.stderr}"
        # The length of the temporary directory's path must not decide where JSON is wrapped.
        output, report = done.stdout.replace(str(self.ortvet.cwd), "/srv/work"), None
        if "json" in arguments:
            report = json.loads(output)
            if "host" in report:
                known = next((name for name, host in self.hosts.items() if host == report["host"]), None)
                self.hosts["as above"] = report["host"]
                report["host"] = known or report["host"]
            output = compact_json.dumps(report) + "\n"
        self.parts.append(f"$ ortvet {shlex.join(arguments)}\n{output}exit status {done.returncode}\n")
        return report

    def compare_with_whole_facts(self, fleet: Json, route: str, model: bytes | None) -> None:
        """A fleet's answer comes from the relevant facts alone, and a device's report from all its facts."""
        reply = self.hub.get(route) if model is None else self.hub.post(route, model)
        # A fleet is judged as of today, and a device as of its snapshot.
        if reply.status != 200 or fleet["devices"] == 0 or "snapshot" in self.case.patch:
            return
        whole = {(finding["id"], finding["title"][:100]) for finding in reply.json["findings"]}
        reduced = {(cause["id"], cause["titles"][0]["value"][:100]) for cause in fleet["causes"]}
        assert (fleet["status"], reduced - whole) == (reply.json["status"], set()), (
            fleet["summary"],
            reduced,
            whole,
        )

    def ask_hub(self, flags: list[str]) -> None:
        """For the group plans of a fleet that has only this machine."""
        query, model = [], None
        words = iter(word for flag in flags for word in (flag.split("=", 1) if flag[:2] == "--" else [flag]))
        for flag in words:
            if flag not in HUB_FLAGS:
                return
            if flag == "--model":
                model = MODELS[next(words)]
            else:
                query.append((flag[2:], "true" if flag == "--strict" else next(words)))
        if not self.device:
            snapshot = snapshot_of(self.case.on, self.case.patch)
            self.device = self.hub.add(self.case.name, snapshot, labels={"case": self.case.name})
        route = "fleet?" + urlencode([*query, ("label", f"case={self.case.name}")])
        fleet = answer(self.hub.get(route) if model is None else self.hub.post(route, model))
        self.compare_with_whole_facts(fleet, f"devices/{self.device.id}/report?{urlencode(query)}", model)
        causes = [
            {key: cause[key] for key in ("id", "provider", "status", "titles", "plans")}
            for cause in fleet["causes"]
        ]
        self.parts.append(f"hub: the causes in {route}\n{compact_json.dumps(causes)}\n")
