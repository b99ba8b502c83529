import stat

from fleet.answers import problem
from fleet.constructed import healthy
from fleet.store.direct import dump
from support.hub import TOKEN_VARIABLES, answer

FILES = {"admin": "token", "reader": "read-token", "join": "join-token"}


def rotate(hub, name):
    return answer(hub.as_admin("POST", f"tokens/{name}"))["token"]


def test_tokens_that_are_not_set_are_made_once_and_kept_private(start_hub):
    hub = start_hub(env=dict.fromkeys(TOKEN_VARIABLES.values()))
    hub.tokens = {role: (hub.state / name).read_text().strip() for role, name in FILES.items()}
    assert len(set(hub.tokens.values())) == 3
    assert {stat.S_IMODE((hub.state / name).stat().st_mode) for name in FILES.values()} == {0o600}
    # The files only hand the tokens over, so a careful owner deletes them.
    for name in FILES.values():
        (hub.state / name).unlink()
    for _ in range(2):
        hub.add("a")
        assert [
            answer(hub.call(hub.tokens[role], "GET", "about"))["role"] for role in ("admin", "reader")
        ] == [
            "admin",
            "reader",
        ]
        assert not any(token in hub.banner + hub.log() for token in hub.tokens.values())
        hub.restart()


def test_a_rotated_token_stays_dead_though_its_variable_still_holds_it(hub):
    device, old = hub.add("a", healthy()), dict(hub.tokens)
    hub.tokens |= {"join": rotate(hub, "join"), "reader": rotate(hub, "read")}
    for _ in range(2):
        problem(hub.call(old["join"], "POST", "enroll", {"name": "b"}), 401)
        problem(hub.call(old["reader"], "GET", "fleet"), 401)
        assert hub.add("b").get()["name"] == "b"
        answer(device.beat())
        hub.restart()


def test_a_new_value_in_the_variable_replaces_a_token(hub):
    old = dict(hub.tokens)
    for role, variable in TOKEN_VARIABLES.items():
        hub.tokens[role] = hub.options["env"][variable] = "another-" + old[role]
    hub.restart()
    for token in old.values():
        problem(hub.call(token, "GET", "about"), 401)
    answer(hub.as_admin("DELETE", hub.add("a").route))
    assert hub.names("revoked=true") == ["a"]


def test_the_database_and_the_log_hold_no_secret(start_hub):
    hub = start_hub(env={"ORTVET_LOG_LEVEL": "debug"})
    device = hub.add("a-name-to-find", healthy())
    secrets = [device.credential, *hub.tokens.values(), rotate(hub, "join"), rotate(hub, "read")]
    stored = dump(hub)
    assert "a-name-to-find" in stored
    assert [secret for secret in secrets if secret in stored + hub.log()] == []
