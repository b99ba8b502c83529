"""Packs the binaries that scripts/release has built: as archives, wheels and Debian packages."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomllib
import ziglang
from wheel.wheelfile import WheelFile

ROOT = Path(__file__).resolve().parents[2]
CROSS = ROOT / "build/cross"
DIST = ROOT / "build/dist"
VERSION = re.findall(r"project\(ortvet VERSION ([0-9.]+)", (ROOT / "CMakeLists.txt").read_text())[0]
SUMMARY = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["description"]

# The wheel's platforms, and Debian's architecture.
PLATFORMS: dict[str, tuple[list[str], str | None]] = {
    "linux-x86_64": (["manylinux_2_17_x86_64", "manylinux2014_x86_64"], "amd64"),
    "linux-aarch64": (["manylinux_2_17_aarch64", "manylinux2014_aarch64"], "arm64"),
    "linux-armv7": (["manylinux_2_17_armv7l", "manylinux2014_armv7l"], "armhf"),
    "linux-x86_64-musl": (["musllinux_1_2_x86_64"], None),
    "linux-aarch64-musl": (["musllinux_1_2_aarch64"], None),
    "windows-x86_64": (["win_amd64"], None),
    "windows-aarch64": (["win_arm64"], None),
}


def licences(target: str) -> str:
    """The licences of everything that is linked in."""
    sources, zig = CROSS / "sources", Path(ziglang.__path__[0])
    files = {
        "cpp-httplib": sources / "cpp-httplib/LICENSE",
        "curl": sources / "curl/COPYING",
        "Expat": sources / "expat/expat/COPYING",
        "fmt": sources / "fmtlib/LICENSE.rst",
        "libarchive": sources / "libarchive/COPYING",
        "LibYAML": sources / "libyaml/License",
        "OpenSSL": sources / "openssl/LICENSE.txt",
        "RE2": sources / "re2/LICENSE",
        "spdlog": sources / "spdlog/LICENSE",
        "SQLite": sources / "sqlite3/LICENSE.md",
        "zlib": sources / "zlib/LICENSE",
        "zstd": sources / "libzstd/LICENSE",
        "CLI11": Path("/usr/share/doc/libcli11-dev/copyright"),
        "JSON for Modern C++": Path("/usr/share/doc/nlohmann-json3-dev/copyright"),
        "protozero": Path("/usr/share/doc/libprotozero-dev/copyright"),
        "toml++": Path("/usr/share/doc/libtomlplusplus-dev/copyright"),
        "UTF8-CPP": Path("/usr/share/doc/libutfcpp-dev/copyright"),
        "LLVM's libc++, libc++abi and libunwind": zig / "lib/libcxx/LICENSE.TXT",
        "Zig's compiler runtime": zig / "LICENSE",
        "The C library's start-up code": zig
        / "lib/libc"
        / (
            "mingw/COPYING"
            if "windows" in target
            else "musl/COPYRIGHT"
            if "musl" in target
            else "glibc/LICENSES"
        ),
    }
    return "\n".join(
        f"{'=' * 79}\n{name}\n{'=' * 79}\n\n{path.read_text('utf-8')}" for name, path in files.items()
    )


def install(target: str, prefix: Path) -> Path:
    """Returns the program's path."""
    command: list[str | Path] = ["cmake", "--install", CROSS / target / "ortvet", "--prefix", prefix]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (prefix / "share/doc/ortvet/LIBRARIES.txt").write_text(licences(target), "utf-8")
    return next((prefix / "bin").iterdir())


def write_wheel(target: str, program: Path) -> None:
    platforms, name = PLATFORMS[target][0], f"ortvet-{VERSION}"
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    about = f"Metadata-Version: 2.1\nName: ortvet\nVersion: {VERSION}\nSummary: {SUMMARY}\n"
    readme = "Description-Content-Type: text/markdown\n\n" + (ROOT / "README.md").read_text("utf-8")
    with WheelFile(DIST / f"{name}-py3-none-{'.'.join(platforms)}.whl", "w") as wheel:
        wheel.write(program, f"{name}.data/scripts/{program.name}")
        if target.startswith("linux"):
            wheel.write(ROOT / "scripts/gpu-check", f"{name}.data/data/share/ortvet/gpu-check")
        wheel.writestr(f"{name}.dist-info/LIBRARIES.txt", licences(target))
        wheel.writestr(f"{name}.dist-info/METADATA", about + readme)
        wheel.writestr(
            f"{name}.dist-info/WHEEL",
            f"Wheel-Version: 1.0\nGenerator: ortvet\nRoot-Is-Purelib: false\n{tags}",
        )


def write_deb(target: str, architecture: str, tree: Path) -> None:
    install(target, tree / "usr")
    # Debian's tools look here, on old systems too.
    (tree / "usr/lib").rename(tree / "lib")
    (tree / "usr/share/zsh/site-functions").rename(tree / "usr/share/zsh/vendor-completions")
    (tree / "usr/share/doc/ortvet/LIBRARIES.txt").rename(tree / "usr/share/doc/ortvet/copyright")
    subprocess.run(["gzip", "-9n", tree / "usr/share/man/man1/ortvet.1"], check=True)
    (tree / "etc/ortvet").mkdir(parents=True)
    shutil.copy(ROOT / "config/ortvet.toml", tree / "etc/ortvet")
    size = sum(path.stat().st_size for path in tree.rglob("*"))
    shutil.copytree(ROOT / "config/debian", tree / "DEBIAN")
    (tree / "DEBIAN/conffiles").write_text("/etc/ortvet/ortvet.toml\n")
    fields = {
        "Package": "ortvet",
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": os.environ.get("DEB_MAINTAINER", "The developers of ortvet"),
        "Installed-Size": size // 1024,
        "Depends": "libc6 (>= 2.17)",
        "Suggests": "ca-certificates, libpq5",
        "Section": "devel",
        "Priority": "optional",
        "Description": f"diagnostics for ONNX Runtime\n {SUMMARY}.",
    }
    (tree / "DEBIAN/control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    package = DIST / f"ortvet_{VERSION}_{architecture}.deb"
    subprocess.run(
        ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree, package],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def main(targets: list[str]) -> None:
    os.umask(0o022)
    DIST.mkdir(exist_ok=True)
    for target in targets:
        name = f"ortvet-{VERSION}-{target}"
        with tempfile.TemporaryDirectory() as folder:
            program = install(target, Path(folder, name))
            kind = "zip" if "windows" in target else "gztar"
            shutil.make_archive(str(DIST / name), kind, folder, name, owner="root", group="root")
            write_wheel(target, program)
            if architecture := PLATFORMS[target][1]:
                write_deb(target, architecture, Path(folder, "deb"))
            print(f"{target}: {program.stat().st_size / 1e6:.1f} MB")
    files = sorted(DIST.glob(f"ortvet[-_]{VERSION}[-_]*"))
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (DIST / "SHA256SUMS").write_text("".join(sums))
    print(f"{len(files)} files and SHA256SUMS are in build/dist")


if __name__ == "__main__":
    main(sys.argv[1:])
