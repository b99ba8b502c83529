import re

from fleet.answers import everything, problem
from fleet.constructed import healthy
from support.hub import TOKENS, answer, bearer

READERS = {"admin", "reader"}
DEVICE = "/api/v1/devices/{}"
ROLES = {
    "GET /": set(),
    "GET /assets/{}": set(),
    "GET /assets/{}/{}": set(),
    "GET /healthz": set(),
    "GET /metrics": READERS,
    "GET /api/v1/about": READERS,
    "GET /api/v1/findings": READERS,
    "GET /api/v1/openapi.json": READERS,
    "GET /api/v1/fleet": READERS,
    "POST /api/v1/fleet": READERS,
    "GET /api/v1/fleet/gate": READERS,
    "POST /api/v1/fleet/gate": READERS,
    "GET /api/v1/devices": READERS,
    "POST /api/v1/devices": READERS,
    "GET /api/v1/regressions": READERS,
    "GET /api/v1/labels": READERS,
    "POST /api/v1/platforms": READERS,
    "GET /api/v1/policies": READERS,
    "GET /api/v1/events": READERS,
    "GET /api/v1/webhooks": READERS,
    f"GET {DEVICE}": READERS,
    f"GET {DEVICE}/report": READERS,
    f"POST {DEVICE}/report": READERS,
    f"GET {DEVICE}/gate": READERS,
    f"POST {DEVICE}/gate": READERS,
    f"POST {DEVICE}/explain": READERS,
    f"GET {DEVICE}/snapshots": READERS,
    f"GET {DEVICE}/snapshots/{{}}": READERS,
    f"GET {DEVICE}/diff": READERS,
    f"POST {DEVICE}/diff": READERS,
    f"POST {DEVICE}/snapshots": {"device"},
    f"POST {DEVICE}/heartbeats": {"device"},
    "POST /api/v1/enroll": {"join"},
    "POST /api/v1/tokens/{}": {"admin"},
    f"DELETE {DEVICE}": {"admin"},
}


def calls(device):
    """The method, a real path and the roles of each route that needs a token."""
    for route, roles in ROLES.items():
        method, path = route.split()
        path = path.replace(DEVICE, DEVICE.format(device.id)).replace("tokens/{}", "tokens/join")
        if roles:
            yield method, path.replace("{}", "latest"), roles


def test_the_hub_has_these_routes_and_no_others(hub):
    declared = {
        f"{method.upper()} {re.sub('{[^}]*}', '{}', path)}": set(operation["x-roles"])
        for path, operations in answer(hub.get("openapi.json"))["paths"].items()
        for method, operation in operations.items()
        if method != "parameters"
    }
    assert declared == ROLES


def test_every_route_refuses_a_missing_token_and_each_wrong_role(hub):
    device, other, revoked = (hub.add(name, healthy()) for name in ("a", "b", "c"))
    answer(hub.as_admin("DELETE", revoked.route))
    before = everything(hub)
    known = TOKENS | {"device": device.credential, "other": other.credential, "revoked": revoked.credential}
    unknown = [None, "wrong", TOKENS["admin"][:-1], TOKENS["admin"] + "0", device.id, "0" * 64]
    for method, path, roles in calls(device):
        body = None if method != "POST" else device.encoded(snapshot=healthy(1), confirms=1)
        for token in unknown:
            reply = hub.request(method, path, body, bearer(token))
            assert (reply.status, reply.headers["WWW-Authenticate"][:6]) == (401, "Bearer"), (
                method,
                path,
                token,
            )
        for role in known.keys() - roles:
            assert hub.request(method, path, body, bearer(known[role])).status == 403, (method, path, role)
    assert everything(hub) == before


def test_every_route_admits_its_roles(hub):
    device = hub.add("a", healthy())
    tokens = TOKENS | {"device": device.credential}
    for method, path, roles in calls(device):
        for role in roles:
            status = hub.request(method, path, None, bearer(tokens[role])).status
            assert status in (200, 400, 404, 412), (method, path, role)
    assert [hub.request("GET", path).status for path in ("/", "/healthz")] == [200, 200]


def test_a_token_counts_only_in_its_header(hub):
    token = TOKENS["admin"]
    problem(hub.call(None, "GET", f"fleet?token={token}"), 401)
    problem(hub.call(None, "GET", "fleet", Cookie=f"token={token}"), 401)
    problem(hub.call(None, "GET", "fleet", Authorization="Bearer "), 401)
    assert hub.call(None, "HEAD", "fleet").status == 401


def test_a_stranger_cannot_tell_which_devices_exist(hub):
    device, other = hub.add("a"), hub.add("b")
    for token in (None, other.credential):
        real, absent = (hub.call(token, "GET", route) for route in (device.route, "devices/" + "0" * 16))
        assert real.json == absent.json


def test_the_admin_token_cannot_be_rotated_over_http(hub):
    problem(hub.as_admin("POST", "tokens/admin"), 400, 404)
    assert answer(hub.as_admin("GET", "about"))["role"] == "admin"


def test_one_token_cannot_have_two_roles(ortvet):
    env = {"ORTVET_TOKEN": TOKENS["admin"], "ORTVET_JOIN_TOKEN": TOKENS["admin"]}
    assert "ORTVET_JOIN_TOKEN" in ortvet.refusal("hub", "--listen", "127.0.0.1:0", env=env)
