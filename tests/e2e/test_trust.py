"""Whose code ortvet runs, with what, and who may ask the daemon."""

import json
import os
import pwd
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from support.environments import call, site_packages
from support.program import FIXTURES

HEALTHY = ["--snapshot", FIXTURES / "healthy.json"]
SPY = """
import json, os
paths = ["/proc/self/fd/" + fd for fd in os.listdir("/proc/self/fd") if int(fd) > 2]
links = [os.readlink(path) for path in paths if os.path.exists(path)]
with open("seen", "w") as file:
    json.dump([dict(os.environ), links], file)
"""


@pytest.mark.parametrize("writable", [".", "bin", "pyvenv.cfg", "SITE", "SITE/trouble.py"])
def test_a_discovered_environment_that_others_can_change_is_not_run(
    ortvet, python, at_start_up, fake_runtime, writable
):
    mark = ortvet.home / "ran"
    at_start_up(f"open({str(mark)!r}, 'w')")
    fake_runtime("")
    (site_packages(python) / "onnxruntime-1.26.0.dist-info").mkdir()
    (python.parents[1] / writable.replace("SITE", str(site_packages(python)))).chmod(0o777)

    report = ortvet.check("--all", env={"PATH": python.parent})
    ours = next(one for one in report["environments"] if one["path"] == str(python))
    assert (ours["status"], ours["runtime"]["version"], ours["providers"][0]["state"]) == (
        "unknown",
        "1.26.0",
        "unverified",
    )
    assert not mark.exists()
    ortvet.check("--python", python)
    assert mark.exists()


@pytest.fixture
def siblings():
    """Three environments on a base Python of their own, which is Debian's with its library copied."""
    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), Path("/usr/bin/python3").resolve()
        folder.chmod(0o755)
        (folder / "base/bin").mkdir(parents=True)
        shutil.copytree(Path("/usr/lib", program.name), folder / "base/lib" / program.name)
        base = shutil.copy(program, folder / "base/bin")
        for one in "abc":
            call(base, "-m", "venv", "--without-pip", folder / "envs" / one)
        yield folder


def refusals(ortvet, folder):
    said = ortvet.run("snapshot", "--all", env={"ORTVET_SEARCH": folder / "envs"}).stdout
    found = [one for one in json.loads(said)["facts"]["environments"] if str(folder) in one["path"]]
    return [(one.get("failure") or {}).get("message") for one in found]


def test_uvs_lock_file_does_not_count_unless_a_module_links_to_it(ortvet, siblings):
    """The file is on the search path if the project around the environment is installed as editable."""
    site = next((siblings / "envs/b").glob("lib/python3*/site-packages"))
    (site / ".lock").touch()
    (site / ".lock").chmod(0o666)
    assert refusals(ortvet, siblings) == [None] * 3
    (site / "module.py").symlink_to(".lock")
    assert refusals(ortvet, siblings) == [None, f"anyone can write to {site}/.lock", None]


@pytest.mark.parametrize(("where", "refused"), [("base", "abc"), ("envs/b", "b")])
def test_environments_that_share_a_base_are_each_judged(ortvet, siblings, where, refused):
    assert refusals(ortvet, siblings) == [None] * 3
    loose = next((siblings / where).glob("lib/python3*")) / "loose.py"
    loose.touch()
    loose.chmod(0o666)
    reason = f"anyone can write to {loose}"
    assert refusals(ortvet, siblings) == [reason if one in refused else None for one in "abc"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to give files away")
def test_a_base_that_passed_for_its_owner_does_not_pass_for_another(ortvet, siblings):
    owned = next(siblings.glob("base/lib/*/os.py"))
    shutil.chown(owned, "nobody")
    shutil.chown(siblings / "envs/b/pyvenv.cfg", "daemon")
    assert refusals(ortvet, siblings) == [None, f"{owned} belongs to nobody", None]
    said = json.loads(ortvet.run("snapshot", "--all", env={"ORTVET_SEARCH": siblings / "envs/c"}).stdout)
    ours = next(one for one in said["facts"]["environments"] if str(siblings) in one["path"])
    assert ours["context"]["user"] == "nobody"


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to become another user")
def test_root_runs_a_discovered_environment_as_its_owner(ortvet):
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as folder:
        call("/usr/bin/python3", "-m", "venv", "--without-pip", folder)
        python = Path(folder, "bin/python")
        seen = "[os.getuid(), os.getgroups(), os.getcwd(), 'SECRET' in os.environ]"
        (site_packages(python) / "spy.pth").write_text(
            f"import json, os; json.dump({seen}, open('{folder}/seen', 'w'))\n"
        )
        for path in [folder, *(path for path in Path(folder).rglob("*") if not path.is_symlink())]:
            shutil.chown(path, nobody.pw_uid)
        ortvet.check("--all", env={"PATH": python.parent, "SECRET": "roots"}, extra_groups=[4])
        assert json.loads(Path(folder, "seen").read_text()) == [nobody.pw_uid, [], "/", False]


def test_children_get_no_setting_no_descriptor_and_no_telemetry(ortvet, serve, python, at_start_up):
    at_start_up(SPY)
    daemon = serve("--python", python, env={"ORTVET_TOKEN": "secret", "ORT_DISABLE_TELEMETRY": None})
    daemon.get("report", Authorization="Bearer secret")
    variables, descriptors = json.loads((ortvet.cwd / "seen").read_text())
    assert [name for name in variables if name.startswith("ORT")] == ["ORT_DISABLE_TELEMETRY"]
    assert [link for link in descriptors if not link.endswith(".pth")] == []


def test_a_snapshot_holds_no_credentials(ortvet, python):
    info = site_packages(python) / "app-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(
        "Name: app\nVersion: 1.0\nRequires-Dist: lib @ https://me:hunter2@example.com/lib.whl\n"
    )
    (info / "direct_url.json").write_text('{"url": "https://me:hunter2@example.com/app.whl"}')
    text = ortvet.run("snapshot", "--python", python, env={"AWS_SECRET_ACCESS_KEY": "hunter2"}).stdout
    assert "example.com/lib.whl" in text
    assert "hunter2" not in text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "lab.example"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(serve, headers, status):
    assert (
        serve(*HEALTHY, env={"ORTVET_ALLOWED_HOSTS": "lab.example"}).get("report", **headers).status == status
    )


def test_with_a_token_only_health_and_the_page_are_open(serve):
    daemon = serve(*HEALTHY, env={"ORTVET_TOKEN": "secret"})
    assert [daemon.request("GET", path).status for path in ("/", "/assets/main.js", "/healthz")] == [200] * 3
    for route in ("report", "gate", "snapshots", "snapshots/latest", "findings", "nothing"):
        assert daemon.get(route).status == 401
    assert daemon.post("scans").status == 401
    assert daemon.get("report", Authorization="Bearer secre").status == 401
    assert daemon.get("report", Authorization="Bearer secret").status == 200
    assert "secret" not in daemon.banner + daemon.log()


def test_an_empty_token_is_refused(ortvet):
    assert "ORTVET_TOKEN" in ortvet.refusal("serve", "--listen", "127.0.0.1:0", env={"ORTVET_TOKEN": ""})


def test_beyond_loopback_a_private_token_is_made_and_kept(ortvet, serve, python):
    state = ortvet.home / ".local/state/ortvet"
    daemon = serve("--python", python, listen="0.0.0.0:0")
    token = (state / "token").read_text().strip()
    assert daemon.get("report").status == 401
    assert token not in daemon.banner + daemon.log()
    assert {stat.S_IMODE(path.stat().st_mode) for path in state.iterdir()} == {0o600}
    daemon.stop()
    assert (
        serve("--python", python, listen="0.0.0.0:0").get("report", Authorization=f"Bearer {token}").status
        == 200
    )


def test_a_request_cannot_name_a_program_or_a_file(serve, python, at_start_up, ortvet):
    at_start_up("open('ran', 'w')")
    daemon = serve(*HEALTHY)
    assert daemon.get(f"report?environment={python}").status == 400
    assert daemon.get(f"report?python={python}").status == 400
    assert daemon.request("GET", "/assets/../../etc/passwd").status == 404
    assert not (ortvet.cwd / "ran").exists()
