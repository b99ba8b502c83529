"""The page never shows the answer to another question, about another environment, or from another time."""

import contextlib
import json
import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from dashboard.conftest import watching
from dashboard.curl import typed
from fleet.constructed import numpy_clash, old_runtime
from support.environments import install, site_packages, virtual_environment
from support.hub import answer
from support.models import model
from support.program import BINARY, FIXTURES


@pytest.fixture(scope="module")
def both(lab, healthy_python, broken):
    """The healthy environment is the first, and so the default."""
    with watching(lab, "both", healthy_python, broken.python) as daemon:
        yield daemon


def traceback_of(ortvet, python):
    return subprocess.run(
        [python, "-c", "import onnxruntime"], capture_output=True, **ortvet.options()
    ).stderr


def test_each_change_of_the_question_gets_a_new_answer(tab, both, broken):
    tab.open(both.url, "ask").drop("old.onnx", model())
    tab.button("Check").click()
    expect(tab.verdict).to_contain_text(re.compile("^Yes.*About old.onnx"))
    tab.drop("new.onnx", model(ir=99))
    expect(tab.verdict).to_contain_text(re.compile("^No.*About new.onnx"))
    tab.drop("old.onnx", model())
    tab.page.get_by_label("CUDA").check()
    expect(tab.verdict).to_contain_text(re.compile("^No.*About CUDA · old.onnx"))
    tab.page.get_by_label("CUDA").uncheck()
    expect(tab.heading("Yes")).to_be_visible()
    tab.page.get_by_role("combobox", name="Environment").select_option(label=str(broken.python))
    expect(tab.verdict).to_contain_text(re.compile(f"^No.*, in {re.escape(str(broken.python))}"))
    tab.page.get_by_label("Packages to install").fill("onn")
    expect(tab.heading("The question has changed")).to_be_visible()
    expect(tab.verdict).to_have_count(0)


def test_a_hub_answers_anew_and_a_reloaded_link_asks_for_its_file(tab, hub):
    hub.add("camera", old_runtime())
    tab.open(hub.url, "ask", token=hub.tokens["reader"]).drop("old.onnx", model())
    tab.button("Check").click()
    expect(tab.heading("Every device can run this")).to_be_visible()
    tab.drop("new.onnx", model(ir=99))
    expect(tab.verdict).to_contain_text(re.compile("^No device can run this.*About new.onnx"))

    tab.page.reload()
    tab.button("Check").click()
    expect(tab.main).to_contain_text("This question is about new.onnx")
    expect(tab.verdict).to_have_count(0)
    tab.inspect("ask-missing-file")
    tab.button("Ask without the file").click()
    expect(tab.heading("Every device can run this")).to_be_visible()


def test_a_traceback_is_checked_against_its_own_environment(tab, ortvet, both, broken, healthy_python):
    tab.open(both.url, "log").page.get_by_role("textbox", name="Log").fill(
        traceback_of(ortvet, broken.python)
    )
    tab.button("Explain").click()
    expect(tab.verdict).to_contain_text(f"checked against {broken.python}")
    expect(tab.section("What to do")).to_contain_text(f"{broken.python} -m pip install numpy==1.26.4")
    tab.inspect("log-two-environments")

    tab.link("History").click()
    expect(tab.heading("History")).to_be_visible()
    tab.page.go_back()
    expect(tab.heading("Cause found")).to_be_visible()
    tab.page.get_by_role("combobox", name="Environment").select_option(label=str(healthy_python))
    expect(tab.verdict).to_contain_text(f"which is not from {healthy_python}")


def test_a_working_twin_is_compared_with_the_broken_environment(tab, both, broken, healthy_python):
    twin = broken.get("snapshots/1").text.replace(str(broken.python.parents[1]), "/opt/twin")
    snapshot = json.loads(twin)
    snapshot["facts"]["environments"][0]["id"] = "0123abcd"
    tab.open(both.url, "history").drop("twin.json", json.dumps(snapshot).encode())
    blamed = tab.section("What changed").get_by_role("row").filter(has_text="Likely cause")
    expect(blamed).to_have_text(re.compile("numpy.*1.26.4.*2.2.6"))
    chooser = tab.page.get_by_label("Environment on this machine")
    expect(chooser).to_have_value(str(broken.python))
    tab.inspect("history-twin")
    chooser.select_option(str(healthy_python))
    expect(tab.section("What changed")).to_contain_text(re.compile("onnxruntime.*1.17.3.*1.31.1"))


def test_the_fix_command_and_what_the_page_says_afterwards(tab, ortvet, serve, healthy_python):
    """One environment is broken, fixed by the page's own command, and then explained."""
    python = virtual_environment(ortvet.home / "an app", "3.11", "onnxruntime==1.17.3", "numpy==1.26.4")
    daemon = serve("--python", healthy_python, "--python", python)
    # With no polls, the page stays as it was drawn.
    tab.page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    tab.open(daemon.url)
    install(python, "numpy==2.2.6")
    # The daemon has seen the change before Rescan is pressed.
    assert daemon.get("report").json["status"] == "error"
    log = traceback_of(ortvet, python)
    tab.button("Rescan").click()
    expect(tab.main).to_contain_text("Since the page was drawn: numpy 1.26.4 to 2.2.6")
    expect(tab.heading("Broken in 1 of 2 environments")).to_be_visible()
    tab.inspect("overview-two-environments")

    tab.open(daemon.url, "ask?require=cpu").page.get_by_role("combobox", name="Environment").select_option(
        label=str(python)
    )
    expect(tab.heading("No")).to_be_visible()
    line = tab.copied(tab.section("What to do").locator(".card-foot").get_by_role("button"))
    assert line == f"ortvet fix --apply --python '{python}' --require cpu"
    script = typed(ortvet, line.replace("ortvet fix --apply", f"{BINARY} fix", 1)).stdout
    assert tab.section("What to do").locator("pre").first.text_content() in script

    install(python, "numpy==1.26.4")
    tab.open(daemon.url, "log").drop("job.log", log.encode())
    expect(tab.verdict.get_by_role("heading")).to_have_text("Not present now")
    expect(tab.heading("What to do")).to_have_count(0)
    tab.inspect("log-cured")


def test_an_open_history_gets_new_snapshots(tab, serve, bare_python):
    tab.page.clock.install()
    daemon = serve("--python", bare_python)
    daemon.get("report")
    tab.open(daemon.url, "history")
    metadata = site_packages(bare_python) / "newcomer-1.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: newcomer\nVersion: 1\n")
    daemon.get("report")
    tab.wait_for_a_poll()
    expect(tab.section("What changed")).to_contain_text("newcomer")


def test_an_open_device_list_shows_a_regression(tab, hub):
    tab.page.clock.install()
    device = hub.add("camera", old_runtime())
    badge = tab.open(hub.url, "devices", token=hub.tokens["reader"]).page.locator("tbody .badge")
    expect(badge).to_have_text("Works")
    answer(device.send(numpy_clash()))
    tab.wait_for_a_poll()
    expect(badge).to_have_text("Broken")


@contextlib.contextmanager
def frozen(server):
    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.process.pid, signal.SIGCONT)


def test_a_frozen_daemon_is_noticed_and_so_is_its_return(tab, serve):
    daemon = serve("--snapshot", FIXTURES / "healthy.json")
    notice = tab.open(daemon.url, "history").page.get_by_text("The daemon has not answered since")
    with frozen(daemon):
        expect(notice).to_be_visible()
        tab.inspect("frozen")
    expect(notice).to_have_count(0)


def test_a_stopped_hub_is_noticed_and_so_is_its_return(tab, hub):
    tab.tolerate("net::ERR_")
    tab.open(hub.url, "devices", token=hub.tokens["reader"])
    notice = tab.page.get_by_text("The hub has not answered since")
    with hub.away():
        expect(notice).to_be_visible()
    expect(notice).to_have_count(0)


def test_a_page_whose_code_did_not_arrive_is_drawn_when_the_hub_answers_again(tab, hub):
    tab.tolerate("net::ERR_")
    page = tab.open(hub.url, "devices", token=hub.tokens["reader"]).page
    page.route("**/views/events.js", lambda route: route.abort(), times=1)
    page.get_by_role("link", name="Events").click()
    expect(page.get_by_role("heading", name="does not answer")).to_be_visible()
    expect(page.get_by_role("heading", name="Events", exact=True)).to_be_visible()
