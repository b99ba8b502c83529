"""Builds real images with buildah, and runs their programs with bubblewrap. Both need root.

No registry is used. The bases are Debian roots from mmdebstrap, under the names that ortvet's fixes use.
"""

import json
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support.applications import relu_model
from support.environments import call
from support.kept import kept
from support.program import ROOT, ids

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
WITH_PYTHON = "--variant=minbase --include=python3,python3-venv,python3-pip,ca-certificates"
# mmdebstrap's arguments, the architecture, and the names.
BASES = {
    "bookworm": (f"{WITH_PYTHON} bookworm", "amd64", ["python:3.11-slim"]),
    "trixie": (f"{WITH_PYTHON} trixie", "amd64", ["python:3.13-slim", "debian:13-slim"]),
    "arm64": (
        "--variant=extract --arch=arm64 "
        "--include=python3,python3-pip,libstdc++6,dash,base-files,ca-certificates bookworm",
        "arm64",
        ["python-arm64:3.11"],
    ),
}
# app.py MODEL PROVIDER
APP = """
import sys, numpy, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=[sys.argv[2] + "ExecutionProvider"])
session.disable_fallback()
assert session.run(None, {"x": numpy.ones((1, 8), "f4")})[0].sum() == 8
sys.exit(session.get_providers()[0] != sys.argv[2] + "ExecutionProvider")
"""
# The kernel then starts ARM programs through qemu, in this namespace only.
WITH_QEMU = (
    "mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && "
    'cat /usr/lib/binfmt.d/qemu-aarch64.conf > /proc/sys/fs/binfmt_misc/register && exec "$@"'
)


def base_root(name):
    """Returns a tar file."""

    def make(folder):
        folder.mkdir()
        archive = call(
            "apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"
        ).split()[0]
        call("mmdebstrap", "--quiet", *BASES[name][0].split(), folder / f"{name}.tar", archive)

    return kept(f"base-{name}", make) / f"{name}.tar"


class Builder:
    def __init__(self, folder):
        tools = "need_debian bubblewrap buildah busybox-static mmdebstrap musl qemu-user-static skopeo umoci"
        call("bash", "-c", f'source "$0"; {tools}', ROOT / "scripts/lib/common.sh")
        self.storage = ["--root", folder / "storage", "--runroot", folder / "run"]
        self.pip_conf = folder / "pip.conf"
        self.npmrc = folder / "npmrc"
        self.npmrc.write_text(f"cafile={CERTIFICATES}\n")
        for name, (_, architecture, tags) in BASES.items():
            root = base_root(name)
            container = self.buildah("from", "--arch", architecture, "scratch").strip()
            self.buildah("add", "--quiet", container, root, "/")
            self.buildah("config", "--created-by", f"ADD {root.name} /", container)
            self.buildah("commit", "--rm", container, tags[0])
            self.buildah("tag", tags[0], *tags)

    def buildah(self, *arguments):
        return call("buildah", *self.storage, *arguments)

    def build(self, tag, dockerfile, context, wheels=None):
        """With `wheels`, pip takes its packages only from that directory."""
        offline = f"no-index = true\nfind-links = {wheels}\n" if wheels else ""
        self.pip_conf.write_text(f"[global]\ncert = {CERTIFICATES}\nno-compile = false\n{offline}")
        mounts = {
            CERTIFICATES: CERTIFICATES,
            self.pip_conf: "/etc/pip.conf",
            self.npmrc: "/usr/etc/npmrc",
        } | ({wheels: wheels} if wheels else {})
        (context / "Dockerfile").write_text(dockerfile)
        flags = [word for source, place in mounts.items() for word in ("--volume", f"{source}:{place}:ro")]
        self.buildah(
            "bud",
            "--layers",
            "--isolation",
            "chroot",
            "--pull-never",
            "--format",
            "docker",
            *flags,
            "--tag",
            tag,
            context,
        )


@dataclass
class Container:
    """An image that is judged twice: by running it, and with ortvet."""

    ortvet: object
    builder: Builder
    dockerfile: str
    flags: list = field(default_factory=list)
    # What the host adds, as NVIDIA's container toolkit would: the driver's directory, and variables.
    driver: Path = None
    variables: dict = field(default_factory=dict)
    wheels: Path = None

    def __post_init__(self):
        self.context = self.ortvet.cwd / "context"
        self.context.mkdir(exist_ok=True)
        (self.context / "app.py").write_text(APP)
        relu_model(self.context / "relu.onnx")
        relu_model(self.context / "new.onnx", ir=10, opset=21)
        self.archive = self.ortvet.cwd / "app.tar"

    def build(self, tag="app:1"):
        self.builder.build(tag, self.dockerfile, self.context, self.wheels)
        self.archive.unlink(missing_ok=True)
        self.builder.buildah("push", tag, f"docker-archive:{self.archive}:{tag}")
        return self

    def run(self, tag="app:1"):
        image = json.loads(self.builder.buildah("inspect", "--type", "image", tag))["OCIv1"]
        config = image["config"]
        container = self.builder.buildah("from", "--pull-never", tag).split()[-1]
        try:
            root = self.builder.buildah("mount", container).strip()
            command = [
                "bwrap",
                "--bind",
                root,
                "/",
                "--proc",
                "/proc",
                "--dev",
                "/dev",
                "--ro-bind",
                "/sys",
                "/sys",
            ]
            command += ["--unshare-net", "--cap-add", "ALL", "--chdir", config.get("WorkingDir") or "/"]
            user = config.get("User")
            env = {
                "PATH": "/usr/local/bin:/usr/bin:/bin",
                "HOME": f"/home/{user}" if user else "/root",
                "ORT_DISABLE_TELEMETRY": "1",
            }
            env |= dict(entry.split("=", 1) for entry in config.get("Env") or []) | self.variables
            if self.driver:
                command += ["--ro-bind", self.driver, "/run/driver"]
                env["LD_LIBRARY_PATH"] = ":".join(filter(None, [env.get("LD_LIBRARY_PATH"), "/run/driver"]))
            command += ["--clearenv", *(word for entry in env.items() for word in ("--setenv", *entry))]
            if user:
                command += ["setpriv", "--reuid", user, "--regid", user, "--clear-groups", "env"]
            if image["architecture"] == "arm64":
                command = ["unshare", "-Urm", "sh", "-c", WITH_QEMU, "sh", *command]
            command += (config.get("Entrypoint") or []) + (config.get("Cmd") or [])
            done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        finally:
            self.builder.buildah("rm", container)
        print(f"the program: {done.stdout}{done.stderr[-1200:]}[{done.returncode}]")
        return done

    def check(self, *more):
        print(self.ortvet.run("--image", self.archive, *self.flags, *more).stdout)
        return self.ortvet.check("--image", self.archive, *self.flags, *more)

    def is_healthy(self):
        report = self.check()
        assert (self.run().returncode, report["status"], ids(report)) == (0, "ok", [])
        assert "nothing was run" in report["summary"]
        return report

    def is_broken(self, *findings):
        report = self.check()
        assert (self.run().returncode != 0, report["status"], ids(report, "error")) == (
            True,
            "error",
            list(findings),
        )
        assert all(finding["layers"] for finding in report["findings"] if finding["severity"] == "error")
        return report

    def add_lines(self, lines):
        """As the user is told to: a FROM replaces the last one, and the rest goes at the end."""
        assert lines
        for line in lines:
            if line.startswith("FROM "):
                last = list(re.finditer(r"^FROM .*$", self.dockerfile, re.MULTILINE))[-1]
                self.dockerfile = self.dockerfile[: last.start()] + line + self.dockerfile[last.end() :]
            else:
                self.dockerfile += line + "\n"
        return self.build()

    def follow_plan(self, report):
        return self.add_lines([line for step in report["plan"] for line in step["commands"]]).is_healthy()
