"""Times the check of an image: image_against_scanners.py ORTVET PYTHON TOOLS FOLDER.

The image is a Debian root and the packages of PYTHON, in gzip layers. TOOLS has trivy and syft.
"""

import gzip
import hashlib
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from measured_run import measured_run

ROUNDS = 3
OFFLINE = {
    "SYFT_CHECK_FOR_APP_UPDATE": "false",
    "TRIVY_DISABLE_TELEMETRY": "true",
    "TRIVY_SKIP_VERSION_CHECK": "true",
}


def store(layout: Path, file: Path, media_type: str) -> dict[str, object]:
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
    size = file.rename(layout / "blobs/sha256" / digest).stat().st_size
    return {
        "mediaType": f"application/vnd.oci.image.{media_type}",
        "digest": f"sha256:{digest}",
        "size": size,
    }


def write_image(layout: Path, tars: list[Path], command: list[str]) -> None:
    (layout / "blobs/sha256").mkdir(parents=True)
    draft = layout / "draft"
    layers, digests = [], []
    for tar in tars:
        with tar.open("rb") as opened:
            digests.append("sha256:" + hashlib.file_digest(opened, "sha256").hexdigest())
        with draft.open("wb") as packed:
            subprocess.run(["pigz", "-c", tar], stdout=packed, check=True)
        layers.append(store(layout, draft, "layer.v1.tar+gzip"))
    draft.write_text(
        json.dumps(
            {
                "os": "linux",
                "architecture": "amd64",
                "config": {"Cmd": command},
                "rootfs": {"type": "layers", "diff_ids": digests},
            }
        )
    )
    config = store(layout, draft, "config.v1+json")
    draft.write_text(
        json.dumps(
            {
                "schemaVersion": 2,
                "mediaType": "application/vnd.oci.image.manifest.v1+json",
                "config": config,
                "layers": layers,
            }
        )
    )
    (layout / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
    (layout / "index.json").write_text(
        json.dumps({"schemaVersion": 2, "manifests": [store(layout, draft, "manifest.v1+json")]})
    )


def run(command: list[str | Path], statuses: tuple[int, ...] = (0,)) -> tuple[float, float]:
    """Returns the seconds, and the peak resident memory in MB."""
    done = measured_run(command, os.environ | OFFLINE)
    if done.status not in statuses:
        sys.exit(f"{command} failed, so the time would mean nothing")
    return done.seconds, done.megabytes


def decompress(layers: list[Path]) -> float:
    """With zlib, which is faster than the program gzip."""
    start = time.perf_counter()
    for layer in layers:
        with gzip.open(layer) as opened:
            while opened.read(1 << 20):
                pass
    return time.perf_counter() - start


def compare_with_scanners(ortvet: str, python: str, tools: Path, folder: Path) -> None:
    layout = folder / "large"
    if not (layout / "index.json").exists():
        shutil.rmtree(layout, ignore_errors=True)
        environment = folder / "environment.tar"
        packages = Path(python).parents[1] / "lib/python3.11/site-packages"
        move = "s,^[.],usr/local/lib/python3.11/dist-packages,S"
        subprocess.run(["tar", "-cf", environment, "-C", packages, "--transform", move, "."], check=True)
        write_image(layout, [folder / "bookworm.tar", environment], ["python3"])
        environment.unlink()
    layers = [blob for blob in (layout / "blobs/sha256").iterdir() if blob.stat().st_size > 1 << 20]
    check: list[str | Path] = [
        ortvet,
        "--image",
        layout,
        "--require",
        "cuda",
        "--preload-dlls",
        "--ignore",
        "image.needs-host",
    ]
    rounds = [(*run(check), decompress(layers)) for _ in range(ROUNDS)]
    ours, memory, plain = (statistics.median(column) for column in zip(*rounds, strict=True))
    size = sum(layer.stat().st_size for layer in layers)
    print(f"{size / 1e9:.1f} GB in gzip layers: ortvet {ours:.1f} s in {memory:.0f} MB")
    print(f"  {ours / plain:.2f} times as long as decompressing, {plain:.1f} s")
    scanners: dict[str, list[str | Path]] = {
        "trivy": [
            "image",
            "--quiet",
            "--offline-scan",
            "--cache-backend",
            "memory",
            "--format",
            "cyclonedx",
            "--input",
            layout,
        ],
        "syft": ["--quiet", f"oci-dir:{layout}"],
    }
    for name, arguments in scanners.items():
        seconds, memory = run([tools / name, *arguments])
        print(f"  {ours / seconds:.2f} times as long as {name}, {seconds:.1f} s in {memory:.0f} MB")


def compare_file_counts(ortvet: str, folder: Path) -> None:
    results = []
    for count in (30_000, 300_000):
        layout, tar = folder / f"files-{count}", folder / "files.tar"
        if not layout.exists():
            with tarfile.open(tar, "w") as archive:
                for number in range(count):
                    info = tarfile.TarInfo(
                        f"srv/application/data/{number // 1000}/{number // 50}/file-{number}.txt"
                    )
                    info.size = 1000
                    archive.addfile(info, io.BytesIO(os.urandom(500).hex().encode()))
            write_image(layout, [tar], [])
            tar.unlink()
        results.append(sorted(run([ortvet, "--image", layout], (1,)) for _ in range(5))[2])
        print(f"{count} files: {results[-1][0]:.2f} s in {results[-1][1]:.0f} MB")
    print(f"  {results[1][0] / results[0][0]:.1f} times as long")


def main(ortvet: str, python: str, tools: str, folder: str) -> None:
    compare_file_counts(ortvet, Path(folder))
    compare_with_scanners(ortvet, python, Path(tools), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
