"""Drives the machine's own Chromium, and holds every page to the same standard."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from support.program import ROOT

CHROMIUM = shutil.which("chromium")
AXE = ROOT / "node_modules/axe-core/axe.min.js"
# It leads to loopback, and the browser treats it as any other machine on plain http.
LAB_HOST = "device.test"
SIZES = {"wide": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
PATIENCE_MS = 90_000

VIOLATIONS = """async () => {
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => [id, html, failureSummary]));
}"""
# Text that a card cuts off is as lost as text beyond the screen's edge.
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".card, .verdict, dialog")]
  .filter((node) => node.scrollWidth > node.clientWidth + 1)
  .map((node) => node.className || node.tagName)"""
# Each control stays in `unreached` until it has had the focus, with an outline that shows it.
WATCH_FOCUS = """() => {
  const controls = [...(document.querySelector("dialog[open]") ?? document)
    .querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']")]
    .filter((node) => node.checkVisibility() && !node.disabled);
  const before = document.activeElement, scrolled = scrollY, unreached = new Set(controls);
  const isOutlined = (node) => node && getComputedStyle(node).outlineStyle !== "none";
  const reach = ({ target }) => {
    if (![target, target.closest(".dropzone"), target.nextElementSibling].some(isOutlined)) return;
    // The arrow keys lead to the other buttons of a radio group.
    for (const node of target.type === "radio" ? document.getElementsByName(target.name) : [target])
      unreached.delete(node);
  };
  addEventListener("focusin", reach);
  window.endWatch = () => {
    removeEventListener("focusin", reach);
    document.activeElement.blur();
    before.focus();
    scrollTo(0, scrolled);
    return [...unreached].filter((node) => node.isConnected).map((node) => node.outerHTML.slice(0, 200));
  };
  return controls.length;
}"""
DROP = """(target, [name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  for (const type of ["dragover", "drop"])
    target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
}"""


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    flags = ["--no-proxy-server", f"--host-resolver-rules=MAP {LAB_HOST} 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


class Tab:
    """A page in a profile of its own. `errors` holds what its console complained of."""

    def __init__(self, browser):
        self.context = browser.new_context(viewport=SIZES["wide"], locale="en-GB", reduced_motion="reduce")
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.errors, self.tolerated = [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.main, self.dialog = self.page.locator("main"), self.page.get_by_role("dialog")
        self.verdict = self.page.locator(".verdict")

    def tolerate(self, *failures):
        """Chromium itself logs each request that fails, by its status or its network error."""
        self.tolerated += [re.compile(f"Failed to load resource: .*{failure}") for failure in failures]

    def complaints(self):
        return [text for text in self.errors if not any(pattern.match(text) for pattern in self.tolerated)]

    def open(self, url, place="", token=None):
        if token:
            self.page.goto(f"{url}/#token={token}")
            self.settle()
        self.page.goto("about:blank")
        self.page.goto(f"{url}/#/{place}")
        self.settle()
        return self

    def settle(self):
        expect(self.page.locator("main:not([aria-busy]) h1")).to_be_visible()
        expect(self.page.locator("[aria-busy]")).to_have_count(0)

    def heading(self, name):
        return self.page.get_by_role("heading", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def section(self, title):
        return self.page.locator("section.section").filter(has=self.heading(title))

    def wait_for_a_poll(self):
        """The page's clock must have been installed before the page was opened."""
        self.page.clock.fast_forward("00:15")

    def drop(self, name, content):
        self.page.locator(".dropzone, .chosen-file").evaluate(DROP, [name, list(content)])

    def copied(self, button):
        """What that button puts on the clipboard, as another page gets it by pasting."""
        button.click()
        expect(self.page.locator(".toast").last).to_have_text("Copied")
        with contextlib.closing(self.context.new_page()) as other:
            other.set_content("<textarea></textarea>")
            other.locator("textarea").press("Control+V")
            return other.locator("textarea").input_value()

    def downloaded(self, button):
        with self.page.expect_download() as started:
            button.click()
        return started.value.path().read_text()

    def inspect(self, name):
        """In both themes, at both widths and by keyboard. SCREENSHOTS names a folder for pictures."""
        if self.page.evaluate("typeof axe") == "undefined":
            self.page.evaluate(AXE.read_text())
        for size, theme in (("phone", "light"), ("phone", "dark"), ("wide", "dark"), ("wide", "light")):
            self.page.set_viewport_size(SIZES[size])
            self.page.emulate_media(color_scheme=theme)
            expect(self.page.locator("html")).to_have_attribute("data-theme", theme)
            if folder := os.environ.get("SCREENSHOTS"):
                self.page.locator(".toast").evaluate_all("all => all.forEach((one) => one.remove())")
                path = Path(folder) / f"{name}-{size}-{theme}.png"
                self.page.screenshot(path=path, full_page=self.dialog.count() == 0)
            assert self.page.evaluate(OVERFLOWING) == [], (name, size, theme)
            # A theme changes only colours and a width only the layout, so two of the four show all.
            if (size == "phone") == (theme == "dark"):
                assert self.page.evaluate(VIOLATIONS) == [], (name, size, theme)
        assert self.out_of_the_keyboards_reach() == [], name

    def out_of_the_keyboards_reach(self):
        # The browser's own bar and the areas that scroll also take the focus.
        for _ in range(self.page.evaluate(WATCH_FOCUS) + 10):
            self.page.keyboard.press("Tab")
        return self.page.evaluate("endWatch()")

    def close(self):
        self.context.close()
