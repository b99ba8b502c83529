import hashlib

from fleet.answers import counts, problem
from fleet.constructed import healthy, numpy_clash, old_runtime
from support.hub import answer

CREDENTIAL = "0123456789abcdef" * 4


def test_a_device_that_has_only_enrolled_is_unknown(hub):
    device = hub.add("new", labels={"site": "lab2"})
    summary = device.get()
    assert (summary["name"], summary["labels"], summary["status"]) == ("new", {"site": "lab2"}, "unknown")
    assert (counts(hub), device.sequences()) == ({"unknown": 1}, [])
    assert (hub.get(f"{device.route}/gate").status, hub.get("fleet/gate").status) == (503, 503)
    problem(hub.get(f"{device.route}/snapshots/latest"), 404)


def test_enrolling_again_with_the_same_credential_is_harmless(hub):
    first = answer(hub.enrol(name="a", credential=CREDENTIAL))
    assert first == {"device": hashlib.sha256(CREDENTIAL.encode()).hexdigest()[:16], "credential": CREDENTIAL}
    assert answer(hub.enrol(name="a", credential=CREDENTIAL)) == first
    assert hub.names() == ["a"]


def test_enrolment_never_replaces_a_device(hub):
    first = hub.add("board", healthy())
    answer(hub.enrol(name="board", credential=first.credential))
    second = hub.add("board", numpy_clash())
    assert (first.sequences(), first.get()["status"], second.get()["status"]) == ([1], "ok", "error")
    problem(first.deliver(first.message(sequence=1, snapshot=healthy(1))), 409)


def test_the_device_limit_stops_only_newcomers(start_hub):
    hub = start_hub(env={"ORTVET_DEVICE_LIMIT": 2})
    first, second = hub.add("a"), hub.add("b")
    assert "device_limit" in problem(hub.enrol(name="c"), *range(400, 500))
    answer(hub.enrol(name="a", credential=first.credential))
    answer(first.send(healthy()))
    answer(hub.as_admin("DELETE", f"{second.route}?forget=true"))
    hub.add("c")
    assert hub.names() == ["a", "c"]


def test_a_revoked_device_is_out_and_its_history_stays(hub):
    hub.add("good", healthy())
    bad = hub.add("bad", numpy_clash())
    assert counts(hub) == {"ok": 1, "error": 1}
    assert answer(hub.as_admin("DELETE", bad.route))["revoked"] is True
    for _ in range(2):
        assert "revoked" in problem(bad.send(healthy()), 403)
        problem(bad.beat(), 403)
        problem(hub.enrol(name="bad", credential=bad.credential), 403)
        assert (counts(hub), hub.names(), hub.names("revoked=true")) == ({"ok": 1}, ["good"], ["bad"])
        assert bad.sequences() == [1]
        hub.restart()


def test_a_revoked_device_passes_no_gate(hub):
    device = hub.add("a", healthy())
    answer(hub.as_admin("DELETE", device.route))
    assert (hub.get(f"{device.route}/gate").status, hub.get("fleet/gate").status) == (503, 503)


def test_a_forgotten_device_leaves_nothing_behind(hub):
    kept, gone = hub.add("kept", healthy()), hub.add("gone", old_runtime())
    answer(gone.send(numpy_clash()))
    assert len(hub.items("regressions")) == 1
    answer(hub.as_admin("DELETE", f"{gone.route}?forget=true"))
    for _ in range(2):
        for part in ("", "/report", "/snapshots", "/snapshots/1"):
            problem(hub.get(gone.route + part), 404)
        problem(gone.send(healthy()), 401, 403)
        assert (hub.names(), hub.names("revoked=true"), hub.items("regressions")) == (["kept"], [], [])
        # The two shared their list of kernels.
        assert kept.get("snapshots/latest")["facts"] == healthy()["facts"]
        hub.restart()
    problem(hub.as_admin("DELETE", gone.route), 404)
