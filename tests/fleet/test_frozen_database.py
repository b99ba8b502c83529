"""A real PostgreSQL that is frozen with SIGSTOP, stopped, or only slow."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from fleet.answers import counts, metrics, problem
from fleet.constructed import healthy, numpy_clash
from support.daemon import eventually
from support.hub import Hub, answer, bearer
from support.postgres import program, sql


def test_a_frozen_database_gives_503_and_loses_nothing(launch, postgres):
    database = postgres.new_database()
    hub, stopped = (launch(Hub, state=state, database=database) for state in "ab")
    devices = [hub.add(f"device{number}", healthy()) for number in range(20)]
    messages = {device: device.message(snapshot=numpy_clash()) for device in devices}
    route = devices[0].route
    reads = ["fleet", "fleet/gate", "devices", "regressions", route, f"{route}/report", f"{route}/snapshots"]
    # More callers than the hub has connections, so that it opens new ones and the rest wait.
    calls = [
        *(lambda device=device: device.deliver(messages[device]) for device in devices),
        *(lambda read=read: hub.get(read) for read in reads * 5),
        lambda: hub.enrol(name="late"),
        lambda: hub.as_admin("DELETE", route),
        lambda: hub.as_admin("POST", "tokens/read"),
        lambda: hub.request("GET", "/healthz"),
    ]
    with ThreadPoolExecutor(100) as pool, postgres.frozen():
        deadline = time.monotonic() + 10
        replies = [pool.submit(call) for call in calls]
        scrape = pool.submit(metrics, hub)
        for _ in range(10):
            pool.submit(stopped.get, "fleet")
        time.sleep(0.5)
        stopped.process.terminate()
        assert stopped.process.wait(5) == 0
        assert "exiting at once" not in stopped.log()
        for reply in replies:
            assert str(postgres.folder) not in problem(reply.result(deadline - time.monotonic()), 503)
        assert scrape.result(deadline - time.monotonic())["database_up"] == 0
        problem(pool.submit(hub.get, "fleet").result(10), 503)

    eventually(lambda: hub.request("GET", "/healthz").status == 200)
    for device in devices:
        answer(device.deliver(messages[device]))
        assert device.sequences() == [1, 2]
    assert (counts(hub), metrics(hub)["database_up"]) == ({"error": 20}, 1)


def test_a_hub_that_waits_for_its_database_at_the_start_can_be_stopped(ortvet, postgres):
    database = postgres.new_database()
    command = [*ortvet.command, "hub", "--listen", "127.0.0.1:0", "--database", database]
    with postgres.frozen(), subprocess.Popen(command, **ortvet.options()) as starting:
        # It makes its state folder just before it connects.
        eventually((ortvet.home / ".local/state/ortvet-hub").exists)
        starting.terminate()
        assert starting.wait(5) == 0


def test_metrics_can_be_scraped_while_the_database_is_stopped(launch, postgres):
    hub = launch(Hub, database=postgres.new_database())
    rotated_away = hub.tokens["reader"]
    hub.tokens["reader"] = answer(hub.as_admin("POST", "tokens/read"))["token"]
    postgres.stop()
    unlabelled = {name: value for name, value in metrics(hub).items() if "{" not in name}
    assert unlabelled == {"database_up": 0, "history_failing": 1}
    for token in (None, "a-stranger", rotated_away, hub.tokens["join"]):
        problem(hub.request("GET", "/metrics", headers=bearer(token)), 401, 403, 503)
    problem(hub.get("about"), 503)
    postgres.start()
    assert metrics(hub)["database_up"] == 1


def test_work_that_takes_long_is_not_cut_off(ortvet, launch, hub, postgres):
    """A lock makes a question, a snapshot, a hub's start and `migrate` each take over 10 s."""
    hub.add("a", healthy())
    assert hub.stop() == 0
    used, empty = postgres.new_database(), postgres.new_database()
    running = launch(Hub, state="running", database=used)
    device = running.add("b", healthy())
    assert launch(Hub, state="tried", database=empty).stop() == 0
    script = "BEGIN; LOCK TABLE devices, ortvet_format; SELECT pg_sleep(11); COMMIT"
    psql = [program("psql"), "--no-psqlrc", "-qc", script]
    with (
        subprocess.Popen([*psql, used], stdout=subprocess.DEVNULL),
        subprocess.Popen([*psql, empty], stdout=subprocess.DEVNULL),
        ThreadPoolExecutor(4) as pool,
    ):
        eventually(
            lambda: (
                sql(used, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").strip() == "2"
            )
        )
        question = pool.submit(running.get, "fleet")
        delivery = pool.submit(device.send, numpy_clash())
        start = pool.submit(launch, Hub, state="starting", database=used)
        migration = pool.submit(ortvet.run, "migrate", "--state", hub.state, "--database", empty)
        assert running.request("GET", "/healthz").status == 200
    assert (answer(question.result())["devices"], answer(delivery.result())["repeat"]) == (1, False)
    assert counts(start.result()) == {"error": 1}
    assert migration.result().returncode == 0, migration.result().stderr
