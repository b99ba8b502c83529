"""A private certificate authority, made with the openssl command."""

from dataclasses import dataclass
from pathlib import Path

from support.environments import call


@dataclass
class Certificate:
    file: Path
    key: Path
    authority: Path


class Authority:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.file, self.key = self._make("authority", "-addext", "keyUsage=critical,keyCertSign")

    def issue(self, name="IP:127.0.0.1"):
        """For a server. The name is written as for subjectAltName."""
        extensions = ["-addext", f"subjectAltName={name}", "-addext", "basicConstraints=critical,CA:FALSE"]
        files = self._make(name.replace(":", "-"), "-CA", self.file, "-CAkey", self.key, *extensions)
        return Certificate(*files, self.file)

    def _make(self, name, *arguments):
        file, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
        call("openssl", "req", "-x509", *new_key, "-subj", f"/CN={name}", "-out", file, *arguments)
        return file, key
