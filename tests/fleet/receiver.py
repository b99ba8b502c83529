"""A webhook's receiver, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.daemon import eventually


class Receiver:
    def __init__(self):
        # Each call as its headers and its body, and the messages that it took.
        self.calls, self.taken = [], []
        # Gives the status of the next answer. With None, it takes the message and answers nothing.
        self.status = lambda: 204
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                body = self.rfile.read(length)
                if len(body) < length:
                    return
                receiver.calls.append((self.headers, body))
                status = receiver.status()
                if status in (None, 204):
                    receiver.taken.append(json.loads(body))
                if status:
                    self.send_response(status)
                    self.send_header("Location", receiver.url + "/elsewhere")
                    self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/hooks/the-secret-path"
        self.settings = f'[[webhook]]\nurl = "{self.url}"\n'
        threading.Thread(target=self.server.serve_forever, args=[0.05]).start()

    def wait_for(self, count, seconds=60):
        eventually(lambda: len(self.taken) >= count, seconds)
        return list(self.taken)

    def close(self):
        self.server.shutdown()
        self.server.server_close()
