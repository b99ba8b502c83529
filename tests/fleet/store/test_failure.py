from fleet.answers import counts, problem
from fleet.constructed import healthy, numpy_clash
from fleet.store.direct import run_sql
from support.hub import answer

POSTGRES_FULL = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''no room''; END';
CREATE TRIGGER no_room BEFORE INSERT ON snapshots FOR EACH ROW EXECUTE FUNCTION no_room();
"""
SQLITE_FULL = "CREATE TRIGGER no_room BEFORE INSERT ON snapshots BEGIN SELECT raise(ABORT, 'no room'); END"


def test_what_cannot_be_stored_is_not_acknowledged_and_can_be_sent_again(hub):
    device = hub.add("a", numpy_clash())
    message = device.message(snapshot=healthy())
    run_sql(hub, SQLITE_FULL, POSTGRES_FULL)
    for _ in range(2):
        refused = device.deliver(message)
        problem(refused, 503)
        assert int(refused.headers["Retry-After"]) > 0
    assert (counts(hub), device.sequences()) == ({"error": 1}, [1])
    assert "no room" in hub.log()

    run_sql(hub, "DROP TRIGGER no_room", "DROP TRIGGER no_room ON snapshots")
    assert answer(device.deliver(message))["repeat"] is False
    hub.restart()
    assert (counts(hub), device.get("snapshots/2")) == ({"ok": 1}, healthy())
