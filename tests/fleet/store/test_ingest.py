"""What becomes of a device's messages. The snapshots are constructed."""

import re
from concurrent.futures import ThreadPoolExecutor

from fleet.answers import counts, everything, problem
from fleet.constructed import environment, healthy, kernels, numpy_clash, old_runtime, with_kernels
from fleet.store.direct import dump
from support.hub import answer
from support.program import ids


def test_a_repeat_is_harmless_even_after_a_restart(hub):
    device = hub.add("a")
    message = device.message(snapshot=healthy())
    assert answer(device.deliver(message)) == {"sequence": 1, "repeat": False, "wants_snapshot": False}
    assert answer(device.deliver(message))["repeat"] is True
    hub.restart()
    assert answer(device.deliver(message))["repeat"] is True
    heartbeat = device.message(confirms=1, readings={})
    assert [answer(device.deliver(heartbeat, "heartbeats"))["repeat"] for _ in range(2)] == [False, True]
    assert device.sequences() == [1]


def test_a_repeat_that_arrives_late_undoes_nothing(hub):
    device = hub.add("a")
    first = device.message(snapshot=healthy())
    answer(device.deliver(first))
    answer(device.send(numpy_clash()))
    assert device.deliver(first).status in (200, 409)
    assert (device.sequences(), device.get()["status"]) == ([1, 2], "error")


def test_repeats_that_race_are_stored_once(hub):
    device = hub.add("a")
    with ThreadPoolExecutor(8) as pool:
        for revision in range(5):
            replies = pool.map(device.deliver, [device.message(snapshot=healthy(revision))] * 8)
            assert sorted(answer(reply)["repeat"] for reply in replies) == [False] + [True] * 7
    assert device.sequences() == [1, 2, 3, 4, 5]


def test_sequence_numbers_may_have_gaps(hub):
    device = hub.add("a")
    numbers = [3, 10, 2**31, 2**53 - 1]
    for number in numbers:
        assert answer(device.send(healthy(number), sequence=number))["sequence"] == number
    assert device.sequences() == numbers
    difference = device.get("diff")
    assert [difference[side]["snapshot"] for side in ("from", "to")] == numbers[-2:]


def test_a_wrong_device_clock_misorders_nothing(hub):
    device = hub.add("a")
    for snapshot, time in (
        (healthy(), "2099-01-01T00:00:00Z"),
        (old_runtime(), "2001-01-01T00:00:00Z"),
        (numpy_clash(), "1970-01-01T00:00:00Z"),
    ):
        answer(device.send(snapshot | {"probed_at": time}))
    summary = device.get()
    assert (device.sequences(), summary["causes"], summary["silent"]) == ([1, 2, 3], ["ort.numpy-abi"], False)
    (regression,) = hub.items("regressions")
    assert (regression["from"], regression["to"]) == (2, 3)
    assert summary["enrolled_at"] <= regression["at"] <= summary["seen_at"] < "2099"


def test_a_second_sender_with_the_same_credential_is_turned_away(hub):
    device = hub.add("a", healthy())
    answer(device.send(healthy(1), sequence=5))
    for number in (5, 4, 1):
        problem(device.send(numpy_clash(), sequence=number, name="clone"), 409)
        problem(device.beat(sequence=number, confirms=1, name="clone"), 409)
    assert (device.sequences(), hub.names("status=ok")) == ([1, 5], ["a"])


def test_a_heartbeat_adds_no_history_and_overwrites_the_readings(hub):
    device = hub.add("a", healthy())
    assert answer(device.beat(readings={"memory_available_bytes": 12345}))["wants_snapshot"] is False
    hub.restart()
    assert device.sequences() == [1]
    assert device.get("report")["host"]["readings"]["memory_available_bytes"] == 12345


def test_a_heartbeat_cannot_confirm_facts_that_the_hub_lacks(hub):
    device = hub.add("a")
    assert answer(device.beat(confirms=1, sequence=2))["wants_snapshot"] is True
    answer(device.send(healthy(), sequence=3))
    assert answer(device.beat(confirms=4, sequence=5))["wants_snapshot"] is True
    assert counts(hub) == {"unknown": 1}
    assert answer(device.send(healthy(), sequence=6))["wants_snapshot"] is False
    assert answer(device.beat(sequence=7))["wants_snapshot"] is False
    assert counts(hub) == {"ok": 1}


def test_a_device_with_a_backlog_is_unknown_until_it_has_caught_up(hub):
    device = hub.add("a")
    answer(device.send(healthy(), backlog=1))
    assert (counts(hub), device.get()["silent"]) == ({"unknown": 1}, True)
    answer(device.send(healthy(1)))
    assert (counts(hub), device.get()["silent"]) == ({"ok": 1}, False)


def test_facts_may_return_to_what_they_were(hub):
    device = hub.add("a")
    for snapshot in (old_runtime(), numpy_clash(), old_runtime()):
        answer(device.send(snapshot))
    timeline = hub.items(f"{device.route}/snapshots?limit=2")
    assert [(entry["id"], entry["status"]) for entry in timeline] == [(3, "ok"), (2, "error"), (1, "ok")]
    assert "numpy 1.26.4 to 2.2.6" in timeline[1]["change"]
    assert timeline[0]["facts_hash"] == timeline[2]["facts_hash"]


def test_history_is_bounded_and_what_others_share_stays(start_hub):
    hub = start_hub(env={"ORTVET_DEVICE_HISTORY": 3})
    steady, busy = hub.add("steady", healthy()), hub.add("busy", healthy())
    for revision in range(1, 6):
        answer(busy.send(with_kernels(f"ai.onnx Op{revision} 1-\n", revision)))
    hub.restart()
    assert busy.sequences() == [4, 5, 6]
    problem(hub.get(f"{busy.route}/snapshots/3"), 404)
    assert steady.get("snapshots/1")["facts"] == healthy()["facts"]


def test_what_falls_out_of_the_history_leaves_the_database(start_hub):
    hub = start_hub(env={"ORTVET_DEVICE_HISTORY": 2})
    device, hashes = hub.add("a"), []
    for revision in range(1, 21):
        answer(device.send(with_kernels(f"text {revision}", revision)))
        answer(device.beat())
        if revision % 10 == 0:
            hashes.append(len(re.findall(r"\b[0-9a-f]{32}\b", dump(hub))))
    assert hashes[0] == hashes[1] > 0
    answer(hub.as_admin("DELETE", f"{device.route}?forget=true"))
    assert "text 20" not in dump(hub)


def test_a_text_that_many_share_is_stored_once(hub):
    for revision in range(3):
        hub.add("a", with_kernels("a shared text", revision))
    assert dump(hub).count("a shared text") == 1


def test_a_text_that_was_dropped_can_come_back(start_hub):
    hub = start_hub(env={"ORTVET_DEVICE_HISTORY": 1})
    device = hub.add("a")
    for snapshot in (healthy(), numpy_clash(), healthy()):
        answer(device.send(snapshot))
    hub.restart()
    assert device.get("snapshots/3")["facts"] == healthy()["facts"]


def test_snapshots_come_back_as_they_were_sent(hub):
    awkward = kernels(healthy()) + "é \\ \" ' \t \U0001f600 \u2028 \\x00 %s $1\n"
    sent = [healthy(), with_kernels(awkward), numpy_clash()]
    for number, snapshot in enumerate(sent):
        snapshot["facts"]["hostname"] = f"host{number}"
    twin = healthy()
    device, other = hub.add("a"), hub.add("b", twin)
    for snapshot in sent:
        answer(device.send(snapshot))
    hub.restart()
    assert [device.get(f"snapshots/{number}") for number in (1, 2, 3)] == sent
    assert other.get("snapshots/latest") == twin


def test_one_device_cannot_change_the_text_that_others_share(hub):
    liar = healthy()
    (key,) = liar["facts"]["bulk"]
    liar["facts"]["bulk"][key] = "not the text with that hash"
    assert hub.add("liar").send(liar).status in (200, 400)
    honest = hub.add("honest", healthy())
    hub.restart()
    assert honest.get("snapshots/latest")["facts"] == healthy()["facts"]


def test_a_newer_agents_fields_are_kept(hub):
    snapshot = healthy() | {"ortvet": "9.0.0", "signature": {"by": ["x", 1.5, None, True]}}
    snapshot["facts"]["npu"] = {"tops": 40}
    snapshot["readings"]["temperature"] = 61
    environment(snapshot)["packages"][0]["licence"] = "MIT"
    plain, device = hub.add("plain", healthy()), hub.add("newer")
    answer(device.send(snapshot, battery="low"))
    hub.restart()
    assert (device.get("snapshots/1"), plain.get("snapshots/1")) == (snapshot, healthy())
    assert counts(hub) == {"ok": 2}


def test_a_change_in_an_unknown_field_alone_is_kept_too(hub):
    device = hub.add("a")
    for tops in (40, 80):
        snapshot = healthy()
        snapshot["facts"]["npu"] = {"tops": tops}
        answer(device.send(snapshot))
    assert device.get("snapshots/latest")["facts"]["npu"] == {"tops": 80}


def test_a_newer_schema_is_stored_whole_and_is_unknown(hub):
    snapshot = {"schema": 2, "ortvet": "9.0.0", "facts": {"hostname": ["a"], "environments": 7, "bulk": [1]}}
    device = hub.add("a", snapshot)
    hub.restart()
    assert (device.get("snapshots/1"), counts(hub)) == (snapshot, {"unknown": 1})
    assert (device.get("report")["status"], device.sequences()) == ("unknown", [1])


def test_an_older_agents_snapshot_is_accepted(hub):
    snapshot = healthy() | {"ortvet": "0.0.1"}
    for name in ("devices", "toolchains", "bulk"):
        del snapshot["facts"][name]
    del snapshot["readings"], environment(snapshot)["runtime"]["kernels"]
    device = hub.add("a", snapshot)
    assert (ids(device.get("report")), counts(hub)) == ([], {"ok": 1})


def test_a_nul_in_a_snapshot_is_kept(hub):
    snapshot = with_kernels("before\0after")
    snapshot["facts"]["hostname"] = "host\0name"
    snapshot["facts"]["cpu"]["name"] = "c\0pu"
    device = hub.add("a", snapshot)
    hub.restart()
    assert device.get("snapshots/1") == snapshot


def test_a_nul_in_a_regression_does_not_block_the_device(hub):
    device = hub.add("a", old_runtime())
    answer(device.send(numpy_clash(numpy="2.2.6+a\0b")))
    assert (device.get()["status"], len(hub.items("regressions"))) == ("error", 1)


def test_every_answer_survives_a_restart(hub):
    for name in "abc":
        device = hub.add(name, old_runtime(), labels={"site": name})
        answer(device.send(numpy_clash() if name == "a" else healthy()))
        answer(device.beat())
    before = everything(hub)
    hub.restart()
    assert everything(hub) == before
