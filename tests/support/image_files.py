"""Writes constructed images, entry by entry, so that a test can make what no builder would."""

import gzip
import hashlib
import io
import json
import tarfile
from pathlib import Path


def entry(name, kind=tarfile.REGTYPE, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.type, info.mode, info.size = kind, 0o755, len(content)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, content


def link(name, target, kind=tarfile.SYMTYPE):
    return entry(name, kind, linkname=target)


def tar_of(*entries, **files):
    """An entry is the result of `entry` or `link`, or a dictionary from names to bytes or paths."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for one in (*entries, files):
            contents = one.items() if isinstance(one, dict) else []
            made = [
                entry(name, content=data.read_bytes() if isinstance(data, Path) else data)
                for name, data in contents
            ]
            for info, content in made if isinstance(one, dict) else [one]:
                archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


class Layout:
    """An OCI layout."""

    def __init__(self):
        self.files, self.manifests = {}, []

    def blob(self, content):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        digest = hashlib.sha256(content).hexdigest()
        self.files[f"blobs/sha256/{digest}"] = content
        return {"digest": f"sha256:{digest}", "size": len(content)}

    def add(
        self, *layers, name="app:1", platform="linux/amd64", history=None, compress=gzip.compress, **config
    ):
        system, architecture = platform.split("/")
        description = {
            "os": system,
            "architecture": architecture,
            "config": config,
            "rootfs": {"diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}" for layer in layers]},
            "history": [{"created_by": line, "empty_layer": "ENV " in line} for line in history or []],
        }
        manifest = {
            "config": self.blob(description),
            "layers": [self.blob(compress(layer)) for layer in layers],
        }
        self.manifests.append(self.blob(manifest) | {"annotations": {"io.containerd.image.name": name}})
        return self

    def save(self, path):
        path.write_bytes(
            tar_of(self.files, {"index.json": json.dumps({"manifests": self.manifests}).encode()})
        )
        return path
