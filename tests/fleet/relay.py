"""A proxy that leads to one hub and nowhere else. It notes what passes, and can be told to misbehave."""

import contextlib
import json
import select
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Passage:
    # "enroll", "snapshots", "heartbeats", or "tunnel" for CONNECT.
    kind: str
    body: bytes = b""

    @property
    def json(self):
        return json.loads(self.body)


class Relay(ThreadingHTTPServer):
    """Agents can take its `url` for the hub's, or for a proxy's."""

    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), Handler)
        self.hub, self.url = hub, f"http://127.0.0.1:{self.server_port}"
        self.passages = []
        # By kind: the status, headers and text to answer with, in place of the hub.
        self.own_answers = {}
        # The kinds that reach the hub, though the sender never hears back.
        self.unanswered = set()
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def seen(self, kind):
        return [passage for passage in self.passages if passage.kind == kind]

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        relay, path = self.server, urlsplit(self.path).path
        passage = Passage(path.rpartition("/")[2], self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        if own := relay.own_answers.get(passage.kind):
            self.reply(*own)
        else:
            headers = {"Authorization": self.headers["Authorization"], "Host": "hub.example"}
            reply = relay.hub.request("POST", path[path.index("/api/") :], passage.body, headers)
            if passage.kind not in relay.unanswered:
                self.reply(reply.status, {"Content-Type": reply.headers["Content-Type"]}, reply.text)
        relay.passages.append(passage)

    def reply(self, status, headers, text):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode()), "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_CONNECT(self):
        self.server.passages.append(Passage("tunnel"))
        self.close_connection = True
        self.send_response(200)
        self.end_headers()
        with (
            socket.create_connection(("127.0.0.1", self.server.hub.port)) as hub,
            contextlib.suppress(OSError),
        ):
            other_end = {hub: self.connection, self.connection: hub}
            while data := (ready := select.select(other_end, [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)

    def log_message(self, *_):
        pass
