import re

from playwright.sync_api import expect

from support.environments import site_packages
from support.program import FIXTURES


def test_the_latest_change_is_shown_with_what_it_caused(tab, broken):
    tab.open(broken.url, "history")
    expect(tab.page.locator(".timeline strong")).to_have_text(["Broken", "Works"])
    expect(tab.page.locator(".timeline li").first).to_contain_text(
        f"numpy 1.26.4 to 2.2.6 in {broken.python}"
    )
    expect(tab.section("What it caused")).to_contain_text(re.compile("Appeared.*built for NumPy 1"))
    numpy = tab.section("What changed").get_by_role("row").filter(has_text="Likely cause")
    expect(numpy).to_contain_text(re.compile("numpy.*1.26.4.*2.2.6"))
    tab.inspect("history")

    tab.link("report #1").click()
    expect(tab.heading("Works")).to_be_visible()
    expect(tab.main).to_contain_text("This is the machine as it was")
    tab.inspect("overview-past")


def test_any_two_can_be_compared_and_the_link_shared(tab, new_tab, broken):
    tab.open(broken.url, "history").page.locator(".timeline button").last.click()
    expect(tab.heading("Nothing earlier to compare with")).to_be_visible()
    tab.page.get_by_label("Compare from").select_option("2")
    expect(tab.section("What it caused")).to_contain_text("Disappeared")
    other = new_tab()
    other.page.goto(tab.page.url)
    expect(other.section("What it caused")).to_contain_text("Disappeared")


def test_another_machines_snapshot_can_be_dropped(tab, broken):
    tab.tolerate(400)
    tab.open(broken.url, "history").drop("mine.json", (FIXTURES / "healthy.json").read_bytes())
    expect(tab.section("What changed")).to_contain_text(re.compile("onnxruntime.*1.31.1.*1.17.3"))
    expect(tab.section("What it caused")).to_contain_text("built for NumPy 1")
    tab.inspect("history-foreign")
    tab.drop("notes.txt", b"it works on mine")
    expect(tab.page.get_by_role("alert")).to_contain_text(re.compile("snapshot|JSON"))
    tab.button("Remove the file").click()
    expect(tab.section("What changed")).to_contain_text("1.26.4")


def test_a_lone_snapshot_has_nothing_to_be_compared_with(tab, healthy):
    tab.open(healthy.url, "history")
    expect(tab.heading("Nothing earlier to compare with")).to_be_visible()
    tab.inspect("history-empty")


def test_a_long_timeline_comes_in_pages(tab, serve, bare_python):
    daemon = serve("--python", bare_python)
    for number in range(22):
        metadata = site_packages(bare_python) / f"p{number}-1.dist-info/METADATA"
        metadata.parent.mkdir()
        metadata.write_text(f"Name: p{number}\nVersion: 1\n")
        assert daemon.get("report").status == 200
    entries = tab.open(daemon.url, "history").page.locator(".timeline li")
    expect(entries).to_have_count(20)
    tab.button("Show older").click()
    expect(entries).to_have_count(len(daemon.history()))
    expect(tab.button("Show older")).to_be_hidden()


def test_a_history_that_cannot_be_kept_is_announced(tab, ortvet, serve, bare_python):
    (ortvet.cwd / "ortvet.db").write_text("damaged " * 100)
    daemon = serve("--python", bare_python, "--state", ".")
    daemon.get("report")
    tab.open(daemon.url, "")
    expect(tab.main).to_contain_text(re.compile("not being stored.*not a database.*not installed"))
    tab.inspect("history-failing")
