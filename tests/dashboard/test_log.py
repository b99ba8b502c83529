import re
import subprocess

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def log(lab, broken):
    """What the broken environment really prints."""
    command = [broken.python, "-c", "import onnxruntime"]
    return subprocess.run(command, capture_output=True, **lab.options()).stderr


def test_a_pasted_log_is_confirmed_and_its_line_is_marked(tab, broken, log):
    tab.open(broken.url, "log")
    tab.inspect("log-empty")
    tab.context.grant_permissions(["clipboard-write"])
    tab.page.evaluate("text => navigator.clipboard.writeText(text)", log)
    tab.page.get_by_role("textbox", name="Log").press("Control+V")
    expect(tab.heading("Cause found")).to_be_visible()
    line = broken.post("explain", log).json["findings"][0]["log"]
    expect(tab.page.locator(".marked .line-number")).to_have_text(str(line["number"]))
    expect(tab.page.locator("mark")).to_contain_text(log.splitlines()[line["number"] - 1])
    expect(tab.section("Findings")).to_contain_text("Confirmed")
    expect(tab.section("What to do")).to_contain_text("numpy==1.26.4")
    tab.inspect("log")


def test_a_dropped_log_is_contradicted_unless_it_is_said_to_be_from_elsewhere(tab, healthy, log):
    # The traceback's paths are those of another environment.
    tab.open(healthy.url, "log").drop("job.log", log.encode())
    expect(tab.section("Findings")).to_contain_text("Not checkable")
    tab.drop("job.log", b"AttributeError: _ARRAY_API not found")
    expect(tab.section("Findings")).to_contain_text("Not present now")
    tab.page.get_by_label("The log is from another machine").check()
    expect(tab.verdict).to_contain_text(re.compile("Cause found.*from another machine"))
    expect(tab.section("Findings")).not_to_contain_text("Not present now")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_line_is_found_deep_in_a_large_file(tab, tmp_path, healthy, encoding):
    noise = "".join(f"\x1b[32mstep\x1b[0m {number} <b>é</b>\r\n" for number in range(1, 200_001))
    cause = "ModuleNotFoundError: No module named 'onnxruntime'"
    (tmp_path / "job.log").write_bytes((noise + cause).encode(encoding))
    tab.open(healthy.url, "log").page.locator("[type=file]").set_input_files(tmp_path / "job.log")
    rows = tab.page.locator(".excerpt > div")
    expect(rows.last).to_have_text(f"200001The cause: {cause}")
    expect(rows.nth(3)).to_have_text("200000step 200000 <b>é</b>")


def test_a_mistake_in_the_program_is_not_called_harmless(tab, healthy):
    tab.open(healthy.url, "log").drop("job.log", b"INVALID_ARGUMENT : Invalid rank for input: x Got: 3")
    expect(tab.heading("Mistake in the program")).to_be_visible()


def test_an_unknown_error_and_a_file_that_is_no_log(tab, healthy):
    tab.tolerate(415)
    tab.open(healthy.url, "log").page.get_by_role("textbox", name="Log").fill("KeyError: 'batch'")
    tab.button("Explain").click()
    expect(tab.heading("Not recognised")).to_be_visible()
    tab.drop("job.log.gz", b"\x1f\x8b\x08\x00")
    expect(tab.page.get_by_role("alert")).to_contain_text("unpack it first")
