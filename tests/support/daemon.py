import http.client
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Daemon:
    subcommand = "serve"
    scheme = "http"

    def __init__(self, ortvet, *arguments, listen="127.0.0.1:0", env=None):
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        self.command = [*ortvet.command, self.subcommand, "--listen", listen, *map(str, arguments)]
        self.options = ortvet.options(env)
        self.start()

    def start(self):
        """Also after stop() or kill(). The log goes on."""
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.PIPE, stderr=self.errors, **self.options
        )
        self.banner = "".join(self.process.stdout.readline() for _ in range(3))
        assert "Dashboard" in self.banner, self.log()
        self.port = int(re.search(r":(\d+)/", self.banner)[1])
        self.url = f"{self.scheme}://127.0.0.1:{self.port}"

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def request(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def get(self, route, **headers):
        return self.request("GET", "/api/v1/" + route, headers=headers)

    def post(self, route, body=None, **headers):
        return self.request("POST", "/api/v1/" + route, body, headers)

    def history(self):
        return self.get("snapshots").json["items"]

    def log(self):
        # The daemon shares this file's offset: after a seek, it would write over its earlier lines.
        descriptor = self.errors.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        return self.kill()

    def kill(self):
        self.process.kill()
        self.process.stdout.close()
        return self.process.wait()

    def close(self):
        # pytest shows this only for a test that failed.
        print(f"ortvet {self.subcommand} ended with {self.kill()}, and logged:\n{self.log()[-4000:]}")
        self.errors.close()
