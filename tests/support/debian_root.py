"""A root of a newer Debian, unpacked from its packages. Making it and entering it need no privileges."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.environments import call
from support.kept import kept
from support.program import BINARY

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LIBRARIES = "usr/lib/x86_64-linux-gnu"
BASE = ("base-files", "bash", "coreutils", "dash", "libc-bin")
IN_NAMESPACE = ("/usr/bin/unshare", "--map-root-user", "--mount")

# Arguments: the root, the directory to share, and the command. Debian's ONNX Runtime aborts without /proc.
ENTER = """
root=$1 shared=$2
shift 2
for folder in dev proc sys; do mount --rbind "/$folder" "$root/$folder"; done
mount -t tmpfs none "$root/tmp"
mkdir "$root/tmp/shared"
mount --bind "$shared" "$root/tmp/shared"
exec /usr/sbin/chroot "$root" /usr/bin/env --chdir=/tmp/shared HOME=/root "$@"
"""


def download(folder, suite, packages):
    """Downloads the packages and their dependencies, with apt lists of its own."""
    mirror = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian")
    for name in ("lists/partial", "archives/partial", "sources.list.d"):
        (folder / name).mkdir(parents=True)
    (folder / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirror.split()[0]} {suite} main\n")
    settings = {
        "APT::Sandbox::User": "root",
        "Dir::Cache": folder,
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": folder / "sources.list.d",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": "/dev/null",
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
    call(*apt, "update")
    call(*apt, "install", "--download-only", "--yes", "--no-install-recommends", *packages)
    return sorted((folder / "archives").glob("*.deb"))


def configure(root):
    """Does what the packages' install scripts would do, as far as Python and NumPy need."""
    (root / "etc/passwd").write_text("root:x:0:0:root:/root:/bin/bash\n")
    (root / "etc/group").write_text("root:x:0:\n")
    for library in (*root.glob(f"{LIBRARIES}/blas/*.so.3"), *root.glob(f"{LIBRARIES}/lapack/*.so.3")):
        (root / LIBRARIES / library.name).symlink_to(library.relative_to(root / LIBRARIES))
    call(*IN_NAMESPACE, "/usr/sbin/chroot", root, "/sbin/ldconfig")


def debian_root(suite, *packages):
    """Returns the root, which is cached in build/lab until this file or the list of packages changes."""
    if subprocess.run([*IN_NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no user namespace")
    if not os.path.exists(KEYRING):
        pytest.skip("this system is not Debian")
    key = hashlib.sha256(Path(__file__).read_bytes() + " ".join(packages).encode()).hexdigest()[:8]

    def unpack(root):
        with tempfile.TemporaryDirectory() as folder:
            for package in download(Path(folder, "apt"), suite, (*BASE, *packages)):
                call("dpkg-deb", "--extract", package, root)
        configure(root)

    return kept(f"debian-{suite}-{key}", unpack)


def entering(root, shared):
    """Returns the words that run a command in the root. Its working directory is `shared`."""
    return [*IN_NAMESPACE, "/bin/sh", "-ec", ENTER, "sh", root, shared]


def move_in(ortvet, root):
    """From now on, that ortvet runs in the root, and still sees the files in its working directory.

    The development build needs libraries that the root lacks. They are given to the root's loader as an
    argument, because ortvet would record LD_LIBRARY_PATH, and pass it on to the runtime.
    """
    folder = ortvet.cwd / ".ortvet"
    folder.mkdir()
    shutil.copy(BINARY, folder / "ortvet")
    for name, path in re.findall(r"(\S+) => (/\S+)", call("ldd", BINARY)):
        if not (root / LIBRARIES / name).exists():
            shutil.copy(path, folder / name)
    inside = f"/tmp/shared/{folder.name}"
    loader = [f"/{LIBRARIES}/ld-linux-x86-64.so.2", "--library-path", inside]
    ortvet.command = [*entering(root, ortvet.cwd), *loader, f"{inside}/ortvet"]
