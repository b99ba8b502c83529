import json
import re

from playwright.sync_api import expect

from support.browser import LAB_HOST
from support.environments import site_packages, virtual_environment


def test_a_broken_machine_shows_its_verdict_and_the_cure_on_the_first_screen(tab, broken):
    tab.open(broken.url)
    expect(tab.heading("Broken")).to_be_in_viewport()
    expect(tab.verdict).to_contain_text("onnxruntime 1.17.3 was built for NumPy 1")
    plan = tab.section("What to do")
    expect(plan.locator("pre").first).to_be_in_viewport()
    expect(plan.locator(".badge")).to_have_text("ortvet fix can run it")
    tab.inspect("overview-broken")
    assert tab.copied(plan.get_by_role("button").first) == f"{broken.python} -m pip install numpy==1.26.4"


def test_a_finding_has_its_evidence_its_fixes_with_their_costs_and_its_background(tab, broken):
    finding = tab.open(broken.url).page.get_by_role("article").filter(has_text="built for NumPy 1")
    expect(finding.get_by_label("Evidence")).to_contain_text("_ARRAY_API not found")
    finding.get_by_text("2 ways to fix it").click()
    expect(finding.get_by_text("Cost: 1 package; your models run on another runtime")).to_be_visible()
    finding.get_by_text("Why this happens").click()
    expect(finding.get_by_text("Wheels before 1.19 were built for NumPy 1")).to_be_visible()
    expect(finding.get_by_role("link")).to_have_attribute("href", re.compile("^https://github.com/"))
    tab.inspect("finding")


def test_a_healthy_machine_asks_for_nothing(tab, healthy):
    tab.open(healthy.url)
    expect(tab.heading("Works")).to_be_visible()
    expect(tab.heading("What to do")).to_have_count(0)
    host = healthy.get("report").json["host"]
    machine = tab.section("Machine")
    expect(machine.locator(".tags").first.get_by_role("listitem")).to_have_text(host["cpu_features"])
    expect(machine).to_contain_text(host["system"]["distribution"])
    expect(machine.locator(".toolchains li")).to_contain_text([tool["name"] for tool in host["toolchains"]])
    tab.inspect("overview-healthy")


def test_a_cell_opens_the_stages_and_the_missing_libraries_and_so_does_its_link(tab, new_tab, mixed):
    tab.open(mixed.url)
    expect(tab.heading("Works, with warnings")).to_be_visible()
    tab.inspect("overview-mixed")
    tab.button("Broken").click()
    expect(tab.dialog.locator(".stages .badge")).to_have_text(["Failed", *["Not reached"] * 4])
    tab.inspect("stages")

    other = new_tab()
    other.page.goto(tab.page.url)
    expect(other.dialog.locator(".tags")).to_contain_text("libamdhip64.so.7")
    other.button("Close").click()
    expect(other.page).to_have_url(f"{mixed.url}/#/")
    other.button("Works").first.click()
    expect(other.dialog.locator(".stages .badge")).to_have_text(["Passed"] * 5)


def test_an_environment_opens_its_limits_and_context(tab, healthy, healthy_python):
    tab.open(healthy.url).button(str(healthy_python)).click()
    expect(tab.dialog).to_contain_text("onnxruntime 1.31.1, reads up to IR 13 and opset 26")
    expect(tab.dialog).to_contain_text("ORT_DISABLE_TELEMETRY=1")
    tab.inspect("environment")


def test_a_constructed_snapshot_shows_its_board_and_gpu(tab, serve_constructed):
    def make_a_jetson(facts):
        gpu = {"name": "Orin", "compute_capability": "8.7", "memory_bytes": 8 << 30}
        facts["system"]["board"] = {"family": "jetson", "model": "Jetson Orin", "jetpack": "6.2"}
        facts["devices"] = {"nvidia": {"version": "540.4.0", "cuda": "12.6", "gpus": [gpu]}}

    machine = tab.open(serve_constructed(make_a_jetson).url).section("Machine")
    for text in ("Jetson Orin, JetPack 6.2", "Orin capability 8.7, 8.0 GiB", "540.4.0, up to CUDA 12.6"):
        expect(machine).to_contain_text(text)
    expect(tab.button("Rescan")).to_have_count(0)


def test_export_is_anonymous_unless_told_otherwise(tab, broken):
    tab.open(broken.url).button("Export").click()
    for query in ("anonymous=true", "anonymous=false"):
        expect(tab.button("Copy as Markdown")).to_be_visible()
        with_no_time = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+Z")
        markdown = broken.get(f"report?format=markdown&{query}").text
        assert with_no_time.sub("", tab.copied(tab.button("Copy as Markdown"))) == with_no_time.sub(
            "", markdown
        )
        saved = json.loads(tab.downloaded(tab.button("Download the snapshot")))
        assert saved["facts"] == broken.get(f"snapshots/latest?{query}").json["facts"]
        if query == "anonymous=true":
            assert saved["facts"]["hostname"] != broken.get("report").json["host"]["hostname"]
            tab.inspect("export")
            tab.dialog.get_by_role("checkbox").uncheck()


def test_copying_works_on_plain_http_beyond_loopback(tab, serve, bare_python):
    daemon = serve("--python", bare_python, env={"ORTVET_TOKEN": "secret"})
    tab.open(f"http://{LAB_HOST}:{daemon.port}", token="secret")
    assert tab.page.evaluate("navigator.clipboard === undefined")
    button = tab.section("What to do").locator(".steps").get_by_role("button").last
    assert " install --only-binary :all: onnxruntime==" in tab.copied(button)
    expect(button).to_be_focused()
    tab.button("Export").click()
    assert "ort.not-installed" in tab.copied(tab.button("Copy as Markdown"))


def test_a_rescan_shows_its_progress(tab, serve, bare_python, stalled):
    tab.open(serve("--python", bare_python).url)
    with stalled():
        tab.button("Rescan").click()
        expect(tab.verdict).to_contain_text("Probed 0 of 1 environment")
        tab.inspect("rescan")
    expect(tab.page.locator(".toast")).to_have_text("Scanned. Nothing has changed.")
    expect(tab.page.get_by_role("progressbar")).to_have_count(0)


def test_an_open_page_notices_a_change(tab, serve, bare_python):
    tab.page.clock.install()
    tab.open(serve("--python", bare_python).url)
    expect(tab.main).not_to_contain_text("a newcomer")
    (site_packages(bare_python) / "onnxruntime.py").write_text("raise ImportError('a newcomer')")
    tab.page.clock.fast_forward("01:00")
    expect(tab.main).to_contain_text("a newcomer")


def test_markup_in_a_path_or_a_package_stays_text(tab, ortvet, serve):
    markup = "<img src=x onerror=alert(1)>"
    python = virtual_environment(ortvet.home / markup, "3.11", manager="bare")
    daemon = serve("--python", python)
    tab.open(daemon.url).button(str(python)).click()
    expect(tab.dialog).to_contain_text(markup)
    expect(tab.section("What to do")).to_contain_text(markup)
    expect(tab.page.locator("main img, dialog img")).to_have_count(0)

    metadata = site_packages(python) / "marked-1.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: <b>bold\nVersion: 1<i>0\n")
    assert daemon.post("scans").status == 200
    changes = tab.open(daemon.url, "history").section("What changed")
    expect(changes.get_by_role("row").last).to_contain_text(re.compile("<b>bold.*1<i>0"))
    expect(tab.main.locator("img, b, i")).to_have_count(0)
