"""A real hub, and the two ways to report to it: a simulated device and a real agent."""

import contextlib
import http.client
import json
import re
import secrets
import socket
import ssl

from support.daemon import Daemon, eventually

TOKEN_VARIABLES = {"admin": "ORTVET_TOKEN", "reader": "ORTVET_READ_TOKEN", "join": "ORTVET_JOIN_TOKEN"}
TOKENS = {role: f"the-{role}-token-of-the-tests-0123456789" for role in TOKEN_VARIABLES}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def answer(reply):
    """The JSON of a reply that must be a success."""
    assert reply.status == 200, reply.text
    return reply.json


class Hub(Daemon):
    """It keeps its port while it is stopped, so that agents find it again and never find a stranger."""

    subcommand = "hub"

    def __init__(self, ortvet, *arguments, state="hub", database=None, certificate=None, env=None):
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.state, self.database, self.certificate = ortvet.home / state, database, certificate
        self.tokens = dict(TOKENS)
        arguments += ("--state", self.state, *(["--database", database] if database else []))
        if certificate:
            self.scheme = "https"
            arguments += ("--tls-cert", certificate.file, "--tls-key", certificate.key)
        env = {TOKEN_VARIABLES[role]: token for role, token in TOKENS.items()} | (env or {})
        super().__init__(ortvet, *arguments, listen=f"127.0.0.1:{self.reservation.getsockname()[1]}", env=env)

    def connect(self):
        if not self.certificate:
            return super().connect()
        context = ssl.create_default_context(cafile=self.certificate.authority)
        # Some tests give the hub a certificate for another name, to see agents refuse it.
        context.check_hostname = False
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=context)

    def call(self, token, method, route, body=None, **headers):
        body = json.dumps(body) if isinstance(body, dict) else body
        return self.request(method, "/api/v1/" + route, body, bearer(token) | headers)

    def get(self, route, **headers):
        return self.call(self.tokens["reader"], "GET", route, **headers)

    def post(self, route, body=None, **headers):
        return self.call(self.tokens["reader"], "POST", route, body, **headers)

    def as_admin(self, method, route):
        return self.call(self.tokens["admin"], method, route)

    def enrol(self, **fields):
        return self.call(self.tokens["join"], "POST", "enroll", fields)

    def add(self, name, snapshot=None, **options):
        """Enrols a simulated device, which sends that snapshot if there is one."""
        device = Device(self, name, **options)
        if snapshot:
            answer(device.send(snapshot))
        return device

    def items(self, route):
        """Of every page of a list."""
        page = answer(self.get(route))
        items = page["items"]
        while page["next"]:
            page = answer(self.get(f"{route}{'&' if '?' in route else '?'}cursor={page['next']}"))
            items += page["items"]
        return items

    def names(self, query=""):
        return [device["name"] for device in self.items("devices" + (query and "?" + query))]

    def sequences(self, device):
        """The ids of the snapshots of the device with that id, oldest first."""
        return [entry["id"] for entry in self.items(f"devices/{device}/snapshots?limit=1000")][::-1]

    def restart(self):
        assert self.stop() == 0, self.log()
        self.start()

    @contextlib.contextmanager
    def away(self):
        assert self.stop() == 0, self.log()
        yield
        self.start()

    def close(self):
        super().close()
        self.reservation.close()


class Device:
    """Simulated: it speaks the agents' protocol, and says whatever a test wants it to."""

    def __init__(self, hub, name, labels=None, interval=3600):
        self.hub, self.name, self.labels, self.interval = hub, name, labels or {}, interval
        enrolled = answer(hub.enrol(name=name, labels=self.labels))
        self.id, self.credential = enrolled["device"], enrolled["credential"]
        self.route = f"devices/{self.id}"
        self.sequence = self.latest_snapshot = 0

    def message(self, **fields):
        """The next one. Fields that are given replace the usual ones."""
        self.sequence += 1
        usual = {"name": self.name, "labels": self.labels, "interval": self.interval, "backlog": 0}
        return {"sequence": self.sequence, "nonce": secrets.token_hex(8), **usual, **fields}

    def encoded(self, **fields):
        return json.dumps(self.message(**fields)).encode()

    def deliver(self, message, kind="snapshots"):
        return self.hub.call(self.credential, "POST", f"{self.route}/{kind}", message)

    def send(self, snapshot, **fields):
        message = self.message(snapshot=snapshot, **fields)
        self.latest_snapshot = message["sequence"]
        return self.deliver(message)

    def beat(self, **fields):
        usual = {"confirms": self.latest_snapshot, "readings": {}}
        return self.deliver(self.message(**usual | fields), "heartbeats")

    def get(self, part=""):
        """What a reader is told about this device."""
        return answer(self.hub.get(self.route + (part and "/" + part)))

    def sequences(self):
        return self.hub.sequences(self.id)


def joining(env=None):
    return {"ORTVET_JOIN_TOKEN": TOKENS["join"], **(env or {})}


class Agent(Daemon):
    """The real `ortvet serve --hub URL`."""

    def __init__(self, ortvet, url, *arguments, state="agent", interval=1, env=None):
        self.state = ortvet.home / state
        arguments += ("--hub", url, "--state", self.state, "--interval", interval)
        super().__init__(ortvet, *arguments, env=joining(env))

    def delivered(self):
        """The device id and the sequence number of each snapshot that was acknowledged."""
        found = re.findall(r"delivered snapshot (\d+) as device (\w+)", self.log())
        return [(device, int(sequence)) for sequence, device in found]

    def device(self):
        """Its id, once it has delivered something."""
        return eventually(self.delivered)[0][0]


def push(ortvet, url, *arguments, state="agent", env=None):
    """Runs the real `ortvet push`."""
    return ortvet.run("push", "--hub", url, "--state", ortvet.home / state, *arguments, env=joining(env))


def pushed(*arguments, **options):
    """The device id of a push that must succeed."""
    done = push(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return re.search(r"as device (\w+)", done.stdout)[1]
