"""Debian's source of ONNX Runtime, in a root that has all its dependencies, so build.sh needs no network."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.debian_root import KEYRING, debian_root, entering, move_in
from support.environments import call
from support.program import ROOT

SUITE = "trixie"
PACKAGES = (
    *("diffutils", "findutils", "grep", "sed", "g++", "git", "make", "cmake", "ninja-build", "pkgconf"),
    *("libboost-dev", "libcpuinfo-dev", "libdlpack-dev", "libeigen3-dev", "libflatbuffers-dev"),
    *("libhowardhinnant-date-dev", "libmsgsl-dev", "libonnx-dev", "libpng-dev", "libprotobuf-dev"),
    *("libpthreadpool-dev", "libre2-dev", "libsafeint-dev", "nlohmann-json3-dev", "protobuf-compiler"),
    *("python3-dev", "python3-numpy", "python3-onnx", "python3-packaging", "python3-pybind11"),
    *("python3-setuptools", "python3-venv", "python3-wheel", "zlib1g-dev"),
)
# The free space that a command sees. It is a limit, and takes no memory.
AMPLE = "16g"
ISOLATED = ("/usr/bin/unshare", "--map-root-user", "--mount", "--net")

# Arguments: an empty directory, the root, the directory for /opt, the layers to share, the free space, and
# the command. With no free space given, the command writes to the one shared layer itself.
MOUNT = """
here=$1 root=$2 tools=$3 layers=$4 free=$5
shift 5
overlay() {
  mkdir "$here/$1" "$here/$1.upper" "$here/$1.work"
  mount -t overlay -o "userxattr,lowerdir=$2,upperdir=$here/$1.upper,workdir=$here/$1.work" none "$here/$1"
}
mount -t tmpfs -o "size=${free:-1g}" none "$here"
overlay root "$root"
if [ "$free" ]; then overlay shared "$layers"; else ln -s "$layers" "$here/shared"; fi
if [ "$tools" ]; then mkdir -p "$here/root/opt" && mount --bind "$tools" "$here/root/opt"; fi
# The packages' install scripts would make these links.
ln -s gcc "$here/root/usr/bin/cc"
ln -s g++ "$here/root/usr/bin/c++"
exec "$@"
"""


def unpack_source(suite, package, target):
    """Unpacks a source package with Debian's patches applied, using apt lists of its own."""
    mirror = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        folder = Path(name)
        (folder / "lists/partial").mkdir(parents=True)
        (folder / "sources.list").write_text(
            f"deb-src [signed-by={KEYRING}] {mirror.split()[0]} {suite} main\n"
        )
        settings = {
            "APT::Sandbox::User": "root",
            "Dir::Cache": folder,
            "Dir::Etc::SourceList": folder / "sources.list",
            "Dir::Etc::SourceParts": "/dev/null",
            "Dir::State::Lists": folder / "lists",
            "Dir::State::status": "/dev/null",
            "Debug::NoLocking": "true",
        }
        apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
        call(*apt, "update")
        call(*apt, "source", package, cwd=folder)
        (unpacked,) = folder.glob(f"{package}-*/")
        unpacked.rename(target)


class Source:
    """The source and its build tree, which build/lab keeps."""

    def __init__(self):
        self.root = debian_root(SUITE, *PACKAGES)
        self.folder = ROOT / "build/lab/ort-source"
        self.checkout = self.folder / "onnxruntime"
        if not self.checkout.exists():
            unpack_source(SUITE, "onnxruntime", self.checkout)
        (self.folder / "logs").mkdir(exist_ok=True)

    def kept_log(self, name, inputs, make):
        """Returns what `make` returned, and calls it again only when `inputs` or the machine change."""
        log, stamp = (self.folder / "logs" / f"{name}.{suffix}" for suffix in ("log", "key"))
        key = hashlib.sha256(repr((self.root.name, MOUNT, inputs)).encode()).hexdigest()
        if not (log.exists() and stamp.exists() and stamp.read_text() == key):
            log.write_text(make())
            stamp.write_text(key)
        return log.read_text()


class Machine:
    """Runs commands in the checkout, with no network. Each starts afresh, and its changes are thrown away."""

    def __init__(self, source, ortvet, prepare="", tools="", free=AMPLE):
        """From now on, that ortvet runs there too. `prepare` is shell code that runs before each command."""
        self.source, self.ortvet, self.prepare, self.tools = source, ortvet, prepare, tools
        self.mounts = ortvet.home / "mounts"
        self.mounts.mkdir()
        if subprocess.run([*self.mounting(ortvet.cwd, free), "true"], capture_output=True).returncode != 0:
            pytest.skip("this system allows no overlay in a user namespace")
        self.enter = self.entering(f"{ortvet.cwd}:{source.folder}", free)
        move_in(ortvet, source.root)
        ortvet.command[: len(entering(source.root, ortvet.cwd))] = self.enter

    def mounting(self, layers, free):
        mount = ["/bin/sh", "-ec", MOUNT, "sh", self.mounts, self.source.root, self.tools, layers, free]
        return [*ISOLATED, *mount]

    def entering(self, layers, free):
        shell = ["bash", "-ec", f'cd onnxruntime\n{self.prepare}\nexec "$@"', "bash"]
        return [*self.mounting(layers, free), *entering(self.mounts / "root", self.mounts / "shared"), *shell]

    def run(self, line, lasting=False):
        """With `lasting`, changes to the checkout stay."""
        enter = self.entering(self.source.folder, "") if lasting else self.enter
        return subprocess.run(
            ["nice", "-n", "19", *enter, "bash", "-ec", line],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            **self.ortvet.options(),
        )
