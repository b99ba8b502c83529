"""The servers of fleet.py: the hub, and beside it nginx, PostgreSQL and a receiver of webhooks."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from watching import Process

READ_TOKEN, JOIN_TOKEN = secrets.token_hex(16), secrets.token_hex(16)


@dataclass
class Hub(Process):
    scheme: str
    port: int
    trust: ssl.SSLContext | None

    def ask(self, route: str, body: bytes | None = None) -> tuple[float, Any]:
        """Returns the time in seconds, and the answer."""
        url = f"{self.scheme}://127.0.0.1:{self.port}/api/v1/{route}"
        headers = {"Authorization": f"Bearer {READ_TOKEN}", "Content-Type": "application/octet-stream"}
        direct = urllib.request.ProxyHandler({})
        opener = urllib.request.build_opener(direct, urllib.request.HTTPSHandler(context=self.trust))
        start = time.perf_counter()
        with opener.open(urllib.request.Request(url, body, headers)) as reply:
            text = reply.read()
        return time.perf_counter() - start, json.loads(text)


def make_certificate(folder: Path) -> None:
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub"
    make += " -addext subjectAltName=IP:127.0.0.1 -out hub.pem -keyout hub.key"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def running(ortvet: str, folder: Path, tls: bool = False, database: str = "") -> Iterator[Hub]:
    command: list[str | Path] = [ortvet, "hub", "--listen", "127.0.0.1:0", "--state", folder / "hub"]
    (folder / "settings.toml").touch()
    command += ["--config", folder / "settings.toml", *(["--database", database] if database else [])]
    trust = ssl.create_default_context(cafile=folder / "hub.pem") if tls else None
    if tls:
        command += ["--tls-cert", folder / "hub.pem", "--tls-key", folder / "hub.key"]
    env = {"HOME": str(folder), "ORTVET_READ_TOKEN": READ_TOKEN, "ORTVET_JOIN_TOKEN": JOIN_TOKEN}
    with (
        open(folder / "log", "a") as log,
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            address = next((line for line in process.stdout or () if "Dashboard" in line), None)
            if not address:
                raise SystemExit((folder / "log").read_text())
            port = int(re.findall(r":(\d+)/", address)[0])
            yield Hub(process.pid, "https" if tls else "http", port, trust)
        finally:
            process.terminate()


NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 2048; }}
http {{
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port} ssl backlog=1024;
    ssl_certificate hub.pem; ssl_certificate_key hub.key; ssl_protocols TLSv1.3; ssl_ecdh_curve X25519;
    location / {{ proxy_pass http://127.0.0.1:{hub_port}; }}
  }}
}}
"""


@contextlib.contextmanager
def behind_nginx(nginx: str, folder: Path, hub: Hub) -> Iterator[Hub]:
    """nginx ends TLS, with the same certificate and group as the hub, and passes each request on."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port, hub_port=hub.port))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None and not (folder / "nginx.pid").exists():
                time.sleep(0.05)
            yield Hub(process.pid, "https", port, None)
        finally:
            process.terminate()


@contextlib.contextmanager
def postgres(programs: Path) -> Iterator[str]:
    """Gives its URL. It has its default settings, so each commit is synced. It refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def control(name: str, *words: str) -> None:
            command = [str(programs / name), "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        control("initdb", "--username=ortvet", "--auth=trust", "--encoding=UTF8", "--no-sync")
        control("pg_ctl", "start", "--log", "log", "-o", f"-h '' -k {folder}")
        try:
            yield f"postgresql://ortvet@/postgres?host={folder}"
        finally:
            control("pg_ctl", "stop", "--mode", "immediate")


class Receiver(HTTPServer):
    def __init__(self) -> None:
        # Each with the time of its arrival.
        messages: list[tuple[float, Any]] = []
        self.messages = messages

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                messages.append((time.perf_counter(), json.loads(body)))
                self.send_response_only(204)
                self.end_headers()

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()
