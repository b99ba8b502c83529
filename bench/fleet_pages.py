"""Times the dashboard's pages in Chromium."""

import itertools
import shutil
import time

from fleet_hub import READ_TOKEN, Hub
from playwright.sync_api import sync_playwright

ROUNDS = 5
# Each page's path, and a part that it has only when its answer is drawn.
PAGES = {"Fleet": ("", ".tile"), "Devices": ("devices", "tbody tr")}
# Ends one frame after the part appears.
UNTIL_DRAWN = """async (part) => {
  while (!document.querySelector(part)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}"""


def drawing_times(hub: Hub) -> dict[str, list[float]]:
    """The seconds to load each page from nothing, in a browser that is logged in."""
    url = f"{hub.scheme}://127.0.0.1:{hub.port}/"
    times: dict[str, list[float]] = {name: [] for name in PAGES}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-proxy-server"]
        )
        page = browser.new_page(ignore_https_errors=True)
        page.goto(f"{url}#token={READ_TOKEN}")
        page.wait_for_selector("nav")
        for _, (name, (path, drawn)) in itertools.product(range(ROUNDS), PAGES.items()):
            page.wait_for_load_state("networkidle")
            page.goto("about:blank")
            began = time.perf_counter()
            page.goto(f"{url}#/{path}", wait_until="commit")
            page.evaluate(UNTIL_DRAWN, drawn)
            times[name].append(time.perf_counter() - began)
    return times
