"""What a receiver gets. The devices are simulated, and their snapshots constructed."""

import hashlib
import hmac
import random
import re
import socket
import time

import pytest

from fleet.answers import events, metrics, told
from fleet.constructed import numpy_clash, old_runtime
from fleet.load import KEEP_ALL
from support.daemon import eventually
from support.hub import Hub, answer


def break_new_device(hub, name):
    device = hub.add(name, old_runtime())
    answer(device.send(numpy_clash()))
    return device


def test_an_event_is_signed_and_a_chat_message_keeps_device_text_as_text(ortvet, launch, settings, receiver):
    (ortvet.home / "secret").write_bytes(b"\xef\xbb\xbfa-shared-secret\r\n")
    hub = launch(
        Hub, *settings(f'{receiver.settings}secret_file = "secret"\n{receiver.settings}format = "slack"\n')
    )
    break_new_device(hub, "<!channel> `@here` & <http://a|b>")
    receiver.wait_for(2)
    ((headers, body),) = [call for call in receiver.calls if "X-Ortvet-Signature" in call[0]]
    assert (
        headers["X-Ortvet-Signature"]
        == "sha256=" + hmac.new(b"a-shared-secret", body, hashlib.sha256).hexdigest()
    )
    event, chat = sorted(receiver.taken, key=lambda message: "text" in message)
    assert ([event], headers["X-Ortvet-Event"]) == (hub.items("events"), "1")
    assert chat["text"].startswith(
        "ortvet event 1: `&lt;!channel&gt; '@here' &amp; &lt;http://a|b&gt;` regressed.\nCause: `"
    )
    assert "the-secret-path" not in hub.log() + hub.get("webhooks").text + str(metrics(hub))


def test_a_failing_or_dead_receiver_loses_nothing_and_delays_no_other(launch, settings, receiver):
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        dead = f'[[webhook]]\nurl = "http://127.0.0.1:{never_answers.getsockname()[1]}/"\n'
        receiver.status = lambda: 307
        hub = launch(Hub, *settings(dead + receiver.settings))
        answer(break_new_device(hub, "one").send(old_runtime()))
        events(hub, 2)
        state = eventually(lambda: (state := hub.items("webhooks")[1])["problem"] and state)
        assert (state["pending"], state["problem"]) == (2, "the receiver answered with the status 307")
        assert metrics(hub)[f'webhook_failing{{webhook="{state["name"]}"}}'] == 1
        hub.restart()
        receiver.status = lambda: 204
        assert [one["kind"] for one in receiver.wait_for(2)] == ["regressed", "recovered"]
        eventually(
            lambda: [(one["pending"], one["delivered"]) for one in hub.items("webhooks")] == [(2, 0), (0, 2)]
        )


@pytest.mark.parametrize("ending", ["restart", pytest.param("minute", marks=pytest.mark.full)])
def test_a_rollout_is_a_few_events_and_a_summary(launch, settings, receiver, ending):
    hub = launch(Hub, *settings(receiver.settings))
    devices = [break_new_device(hub, f"board-{number:02}") for number in range(12)]
    last = events(hub, 12)[-1]["device"]["id"]
    # Its regression is held, so its recovery must not go first.
    answer(next(device for device in devices if device.id == last).send(old_runtime()))
    events(hub, 13)
    assert [one["id"] for one in receiver.wait_for(5)] == [1, 2, 3, 4, 5]
    if ending == "restart":
        hub.restart()
    (summary,) = receiver.wait_for(6, seconds=90)[5:]
    assert [summary[key] for key in ("kind", "id", "events", "devices", "first", "last")] == [
        "summary",
        14,
        8,
        7,
        6,
        13,
    ]
    assert [(group["kind"], group["events"]) for group in summary["groups"]] == [
        ("regressed", 7),
        ("recovered", 1),
    ]


@pytest.mark.parametrize("rounds", [2, pytest.param(50, marks=pytest.mark.full)])
def test_no_event_is_lost_through_kills_and_a_receiver_that_fails(
    launch, settings, receiver, database, rounds
):
    chance = random.Random(rounds)
    receiver.status = lambda: chance.choice([204] * 8 + [500, None])
    flags = settings(receiver.settings)
    hubs = [
        launch(Hub, *flags, state=state, database=database, env=KEEP_ALL)
        for state in ("ab" if database else "a")
    ]
    devices = [hubs[0].add(f"board-{number}", old_runtime()) for number in range(3)]
    for _ in range(rounds):
        for device in devices:
            for snapshot in (numpy_clash(), old_runtime()):
                device.hub = chance.choice(hubs)
                answer(device.send(snapshot))
        # Now and then, a pause that is long enough for another hub to take over.
        time.sleep(chance.uniform(0, 0.5) + (4 if database and chance.random() < 0.4 else 0))
        victim = chance.choice(hubs)
        victim.kill()
        victim.start()
    stored = {event["id"]: event for event in events(hubs[0], 6 * rounds)}
    eventually(lambda: {message["id"] for message in receiver.taken} == set(stored), seconds=600)
    assert all(told(message) == told(stored[message["id"]]) for message in receiver.taken)
    for device in devices:
        kinds = {one["id"]: one["kind"] for one in receiver.taken if one["device"]["id"] == device.id}
        assert list(kinds.values()) == ["regressed", "recovered"] * rounds
    print(f"{len(stored)} events, {len(receiver.taken) - len(stored)} repeats, {len(receiver.calls)} calls")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('url = "file:///the-secret-path"', "url of webhook 1 is not a URL"),
        ('url = "hooks.example/the-secret-path"', "url of webhook 1 is not a URL"),
        ('format = "json"', r"line \d+: a webhook needs a url"),
        ('url = "http://127.0.0.1:9/"\nformat = "teams"', "must be json or slack"),
        ('url = "http://127.0.0.1:9/"\nsecret_file = "none"', "webhook 1: .*none"),
    ],
)
def test_a_wrong_webhook_stops_the_start(ortvet, settings, text, message):
    refusal = ortvet.refusal("hub", "--listen", "127.0.0.1:0", *settings(f"[[webhook]]\n{text}\n"))
    assert re.search(message, refusal)
    assert "the-secret-path" not in refusal
