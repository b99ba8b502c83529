"""A real hub. Its devices are simulated, and send the snapshots of the real environments."""

import contextlib
import csv
import re
import shlex

import pytest
from playwright.sync_api import expect

from dashboard.curl import curl_line, typed
from support.hub import Hub
from support.models import model
from support.program import FIXTURES

BOARDS = 55


@pytest.fixture(scope="module")
def fleet(lab, healthy, broken, mixed):
    """55 boards work, a GPU node has a warning, 3 cameras took NumPy 2, and one device is silent."""
    working = healthy.get("snapshots/latest").json
    with contextlib.closing(Hub(lab)) as hub:
        for number in range(1, BOARDS + 1):
            hub.add(f"board-{number:02}", working, labels={"site": "lab1" if number > 5 else "lab2"})
        for number in range(1, 4):
            camera = hub.add(f"camera-{number}", broken.get("snapshots/1").json, labels={"site": "lab2"})
            assert camera.send(broken.get("snapshots/2").json).status == 200
        hub.add("gpu-node", mixed.get("snapshots/latest").json, labels={"site": "rack"})
        assert hub.add("late-riser", labels={"site": "rack"}).send(working, backlog=1).status == 200
        yield hub


def visit(tab, hub, place="", role="reader"):
    return tab.open(hub.url, place, token=hub.tokens[role])


def names(tab):
    return tab.page.get_by_role("rowheader").get_by_role("link")


def test_the_fleets_health_causes_spread_and_regressions(tab, fleet):
    visit(tab, fleet)
    expect(tab.heading("3 of 60 devices are broken")).to_be_visible()
    expect(tab.page.locator(".tile")).to_have_text(
        ["Works 55", "Works, with warnings 1", "Unknown 1", "Broken 3"]
    )
    cause = tab.section("Top causes").get_by_role("article").first
    expect(cause).to_contain_text("built for NumPy 1")
    assert tab.copied(cause.get_by_role("button")).endswith("pip install numpy==1.26.4")
    expect(tab.section("Distribution").get_by_role("listitem").filter(has_text="1.17.3")).to_have_text(
        "onnxruntime 1.17.33"
    )
    regressions = tab.section("Recent regressions")
    expect(regressions).to_contain_text(re.compile("numpy 1.26.4 to 2.2.6.*camera-3 and 2 others"))
    tab.inspect("fleet")

    tab.link("See the change").click()
    expect(tab.section("What it caused")).to_contain_text("built for NumPy 1")
    tab.inspect("device-history")


def test_a_label_narrows_the_fleet_and_the_lists_behind_it(tab, fleet):
    visit(tab, fleet).page.get_by_label("Filter by label").select_option("site=lab2")
    expect(tab.heading("3 of 8 devices are broken")).to_be_visible()
    choices = tab.page.get_by_label("Filter by label").get_by_role("option")
    expect(choices).to_have_text(["All devices", "site=lab1", "site=lab2", "site=rack"])
    tab.link("Works 5").click()
    expect(names(tab)).to_have_count(5)
    tab.button("Remove the filter site=lab2").click()
    expect(names(tab)).to_have_count(50)


def test_which_devices_can_run_a_model(tab, ortvet, fleet):
    visit(tab, fleet, "ask?label=site=lab2").drop("new.onnx", model(ir=99))
    tab.button("Check").click()
    expect(tab.heading("No device can run this")).to_be_visible()
    tab.inspect("fleet-ask")
    line = curl_line(tab)
    assert fleet.tokens["reader"] not in line
    (ortvet.cwd / "new.onnx").write_bytes(model(ir=99))
    done = typed(ortvet, line, {"ORTVET_READ_TOKEN": fleet.tokens["reader"]})
    assert (done.returncode, "model.ir-too-new" in done.stdout) == (22, True)

    tab.button("Export").click()
    assert "IR 99" in tab.copied(tab.button("Copy as Markdown"))
    tab.button("Close").click()
    # The model follows the links, to the list and on to one device.
    tab.link("No 8").click()
    expect(tab.page.get_by_role("row").filter(has_text="board-01")).to_contain_text("IR 99")
    tab.link("board-01").click()
    expect(tab.verdict).to_contain_text("IR 99")


def test_the_list_pages_searches_filters_and_exports(tab, new_tab, fleet):
    visit(tab, fleet, "devices")
    expect(names(tab)).to_have_count(50)
    expect(tab.main).to_contain_text("50 of 60 devices")
    tab.button("Next").click()
    expect(names(tab)).to_have_text(fleet.names()[50:])
    tab.inspect("devices")
    tab.button("Previous").click()
    expect(names(tab).first).to_have_text("board-01")

    tab.page.get_by_label("Search").fill("LAB2")
    expect(names(tab)).to_have_count(8)
    tab.page.get_by_role("combobox", name="Status").select_option("Broken")
    cameras = ["camera-1", "camera-2", "camera-3"]
    expect(names(tab)).to_have_text(cameras)
    rows = csv.DictReader(tab.downloaded(tab.button("Export CSV")).splitlines())
    assert [row["name"] for row in rows] == cameras
    expect(names(visit(new_tab(), fleet, tab.page.url.partition("#/")[2]))).to_have_text(cameras)

    tab.page.get_by_label("Search").fill("no such thing")
    expect(tab.heading("No device matches")).to_be_visible()


def test_a_device_has_the_daemons_pages(tab, fleet):
    visit(tab, fleet, "devices?cause=ort.numpy-abi").link("camera-1").click()
    expect(tab.heading("Broken")).to_be_visible()
    expect(tab.page.get_by_role("button", name=re.compile("Rescan|Revoke"))).to_have_count(0)
    expect(tab.link("Access")).to_have_count(0)
    tab.inspect("device")
    tab.button("Export").click()
    assert "ort.numpy-abi" in tab.copied(tab.button("Copy as Markdown"))
    tab.button("Close").click()
    tab.link("Explain a log").click()
    tab.drop("job.log", b"AttributeError: _ARRAY_API not found\n")
    expect(tab.section("Findings")).to_contain_text("Confirmed")


def test_a_devices_other_environments_can_be_seen(tab, fleet):
    visit(tab, fleet, "devices?q=gpu").link("gpu-node").click()
    rows = tab.section("Environments").get_by_role("rowheader")
    expect(rows).to_have_count(1)
    tab.link("judge all its environments").click()
    expect(rows).to_have_count(2)


def test_a_silent_device_is_never_said_to_work(tab, fleet):
    visit(tab, fleet, "devices?status=unknown")
    expect(tab.page.get_by_role("row").last).to_contain_text("Silent")
    tab.link("late-riser").click()
    expect(tab.heading("Unknown")).to_be_visible()
    expect(tab.section("Findings")).to_contain_text("has not yet delivered")


def test_an_empty_hub_says_how_to_join_and_a_join_token_cannot_log_in(tab, ortvet, hub):
    tab.tolerate(403)
    tab.page.goto(f"{hub.url}/#token={hub.tokens['join']}")
    expect(tab.page.get_by_role("alert")).to_be_visible()
    tab.page.get_by_label("Token").fill(hub.tokens["reader"])
    tab.button("Log in").click()
    expect(tab.heading("No device has joined yet")).to_be_visible()
    expect(tab.main).to_contain_text(re.compile("state directory.*--name.*--label.*push"))
    tab.inspect("fleet-empty")

    (ortvet.cwd / "join-token").write_text(hub.tokens["join"])
    program, command, *flags = shlex.split(tab.copied(tab.button("Copy the command")))
    assert (program, command) == ("ortvet", "serve")
    # `push` takes the same flags, and ends.
    assert ortvet.run("push", *flags, "--snapshot", FIXTURES / "healthy.json").returncode == 0
    tab.page.reload()
    expect(tab.heading("Every device works")).to_be_visible()
    tab.inspect("fleet-healthy")


def test_the_admin_revokes_and_deletes_a_device_whose_name_is_markup(tab, hub):
    name = "<img src=x onerror=alert(1)>"
    device = hub.add(name, labels={"note": "<b>bold"})
    visit(tab, hub, "devices", "admin").link(name).click()
    expect(tab.page.locator(".device-header")).to_contain_text("note=<b>bold")
    expect(tab.heading("Environments")).to_have_count(0)
    tab.button("Revoke").click()
    expect(tab.heading(f"Revoke {name}?")).to_be_visible()
    expect(tab.page.locator("main, dialog").locator("img, b")).to_have_count(0)
    tab.inspect("revoke")
    tab.button("Cancel").click()
    assert not device.get()["revoked"]

    tab.button("Revoke").click()
    tab.dialog.get_by_role("button", name="Revoke").click()
    expect(tab.page.locator(".device-header .badge")).to_have_text("Revoked")
    assert device.get()["revoked"]
    tab.link("Devices").first.click()
    tab.link(name).click()
    tab.button("Delete").click()
    tab.dialog.get_by_role("button", name="Delete").click()
    expect(tab.heading("No device matches")).to_be_visible()
    assert hub.get(device.route).status == 404


def test_the_admin_rotates_tokens_which_logs_a_reader_out(tab, new_tab, hub):
    reader = visit(new_tab(), hub, "access")
    expect(reader.heading("Only the admin can open Access")).to_be_visible()
    reader.tolerate(401)
    visit(tab, hub, "access", "admin")
    for role, title in (("join", "join"), ("reader", "read")):
        tab.button(f"Rotate the {title} token").click()
        tab.button("Rotate").click()
        card = tab.page.locator(".card").filter(has=tab.heading(f"{title.capitalize()} token"))
        old, hub.tokens[role] = hub.tokens[role], tab.copied(card.get_by_label("Copy"))
        assert hub.call(old, "GET", "about").status == 401
    assert (hub.enrol(name="newcomer").status, hub.get("about").status) == (200, 200)
    tab.inspect("access")
    reader.page.reload()
    expect(reader.heading("Log in")).to_be_visible()
