"""Bodies in memory share one budget. The snapshots are constructed."""

import contextlib
import json

import pytest

from fleet.answers import problem
from fleet.constructed import healthy, with_kernels
from fleet.machine import HEALTHY
from support.daemon import eventually
from support.hub import Agent, answer, push
from support.models import field, model
from support.raw_client import begin_body, head, open_socket, read_response

MIB = 2**20
MAX_SMALL_BODY = 2**16


def is_refused(server, route, token, length):
    request = head("POST", "/api/v1/" + route, token, Content_Length=length, Expect="100-continue")
    with open_socket(server, request) as connection:
        return connection.recv(4096).startswith(b"HTTP/1.1 429")


@contextlib.contextmanager
def budget_in_use(server, route, token=None, smallest=MAX_SMALL_BODY + 1):
    """Opens stalled uploads, each half as large as the last one refused, until `smallest` is refused.

    They hold the budget for the 10 s that the server waits for them.
    """
    with contextlib.ExitStack() as held:
        length = 8 * MIB
        for _ in range(100):
            request = head("POST", "/api/v1/" + route, token, Content_Length=length, Expect="100-continue")
            if held.enter_context(open_socket(server, request)).recv(12) == b"HTTP/1.1 429":
                if length == smallest:
                    break
                length = max(length // 2, smallest)
        else:
            pytest.fail("the server never answered 429")
        yield


def hub_budget_in_use(hub, **options):
    route = hub.add("compared", healthy()).route + "/diff"
    return budget_in_use(hub, route, hub.tokens["reader"], **options)


def test_past_the_budget_a_snapshot_gets_429_and_small_messages_get_through(hub):
    device = hub.add("a", healthy())
    message = device.encoded(snapshot=with_kernels("x" * MIB, 1))
    with hub_budget_in_use(hub):
        for body in (message, iter([message[:1000], message[1000:]])):
            reply = device.deliver(body)
            assert "32 MiB" in problem(reply, 429)
            assert reply.headers["Retry-After"] == "5"
        assert is_refused(hub, device.route + "/snapshots", device.credential, len(message))
        other = hub.add("b")
        answer(other.beat(readings={"padding": "x" * 60_000}))
    eventually(lambda: device.deliver(iter([message])).status == 200)
    assert device.sequences() == [1, 2]


def test_every_route_that_holds_a_body_shares_the_budget(serve):
    daemon = serve(*HEALTHY)
    snapshot, log = json.dumps(with_kernels("x" * MIB)), b"a line\n" * 100_000
    with budget_in_use(daemon, "diff"):
        assert [daemon.post("diff", snapshot).status, daemon.post("explain", log).status] == [429, 429]
        # A model goes to disk, under upload_quota.
        assert daemon.post("gate", model(extra=field(6, "x" * MIB))).status == 200
    eventually(lambda: daemon.post("diff", snapshot).status == 200)
    # A log is a stream, so only one block of it counts.
    with begin_body(daemon, "explain", None, 500 * MIB):
        assert daemon.post("explain", log).status == 200


def test_large_bodies_leave_room_for_a_usual_snapshot(hub):
    device = hub.add("a")
    with hub_budget_in_use(hub, smallest=8 * MIB):
        answer(device.send(healthy()))


def test_one_device_cannot_take_the_whole_budget(hub):
    greedy, other = hub.add("greedy"), hub.add("other")
    with budget_in_use(hub, greedy.route + "/snapshots", greedy.credential):
        assert "this device" in problem(greedy.send(with_kernels("x" * MIB)), 429)
        answer(other.send(with_kernels("x" * 7 * MIB)))


def test_chunked_bodies_count_as_they_come(hub):
    """The sizes leave room for the five bodies and one more request, in whatever order they are read."""
    late, *devices = [hub.add(str(number)) for number in range(6)]
    chunk = b"%x\r\n" % (7 * MIB // 2) + b" " * (7 * MIB // 2) + b"\r\n"

    def begin(device):
        route = f"/api/v1/{device.route}/snapshots"
        return open_socket(hub, head("POST", route, device.credential, Transfer_Encoding="chunked") + chunk)

    with contextlib.ExitStack() as held:
        clients = [held.enter_context(begin(device)) for device in devices]
        eventually(lambda: late.deliver(iter([b" " * 8 * MIB])).status == 429, 5)
        for client in clients:
            client.sendall(b"0\r\n\r\n")
        # A body of spaces that was read whole gets 400.
        assert [read_response(client)[0] for client in clients] == [400] * 5
    eventually(lambda: late.deliver(iter([b" " * 8 * MIB])).status == 400)


def test_agents_retry_after_429_and_lose_nothing(ortvet, launch, hub):
    (ortvet.cwd / "large.json").write_text(json.dumps(with_kernels("x" * 2 * MIB)))
    arguments = [hub.url, "--snapshot", "large.json"]
    with hub_budget_in_use(hub):
        agent = launch(Agent, *arguments)
        done = push(ortvet, *arguments, state="pushing")
        assert (done.returncode, "429" in done.stderr, "wait 5 s" in done.stderr) == (3, True, True), (
            done.stderr
        )
        eventually(lambda: "429" in agent.log())
    assert hub.sequences(agent.device()) == [1]
    assert push(ortvet, *arguments, state="pushing").returncode == 0
    assert len(hub.names()) == 3
    assert [hub.sequences(device["id"]) for device in hub.items("devices")] == [[1]] * 3
