// Whether a dependency file installs on the common platforms, with each recent Python.
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { listed, shellWord } from "../lib/format.js";
import { pickQuery } from "../lib/query.js";
import { asyncSlot } from "./async.js";
import { commands, section, table } from "./common.js";
import { openDialog } from "./dialog.js";
import { answerBadge } from "./status.js";

/**
 * @import {Answer} from "../lib/api.js"
 * @import {Goal} from "../lib/goal.js"
 * @import {PlatformVerdict} from "ortvet/daemon"
 */

/** @type {Record<string, string>} */
const PLATFORM_NAMES = {
  "linux/amd64": "Linux, x86-64",
  "linux/arm64": "Linux, ARM64",
  musllinux_1_2_x86_64: "Alpine, x86-64",
  "windows/amd64": "Windows, x64",
  "windows/arm64": "Windows, ARM64",
  "darwin/arm64": "macOS, Apple silicon",
};

const platformName = (/** @type {string} */ platform) => PLATFORM_NAMES[platform] ?? platform;

/**
 * @param {PlatformVerdict} verdict
 * @param {URLSearchParams} query
 */
function cell({ platform, python, status, summary }, query) {
  const flags = [...query].map(
    ([name, value]) => `${name === "file" ? "-r" : `--${name}`} ${shellWord(value.replace(/^-/, "./-"))}`,
  );
  const line = listed(["ortvet", ...flags, `--platform ${platform} --python-version ${python}`], " ");
  const onclick = () =>
    openDialog(`${platformName(platform)}, Python ${python}`, [
      el("p", "", answerBadge(status), " ", summary),
      el("p", "quiet small", "For the details and the fixes, run this where the file is:"),
      commands([line]),
    ]);
  return el(
    "button",
    { type: "button", class: "cell", "aria-haspopup": "dialog", onclick },
    el("span", "cell-name", python),
    " ",
    answerBadge(status, true),
  );
}

/**
 * The grid takes a few seconds, so it comes after the rest of the answer.
 * @param {Goal} goal
 * @param {AbortSignal} viewSignal
 */
export function platformsSection(goal, viewSignal) {
  const query = pickQuery(goal.query, ["file", "require", "extra", "group"]);
  const grid = asyncSlot(viewSignal);
  void grid.load("Checking other platforms…", async (signal) => {
    const { items } = /** @type {Answer<"post_platforms">} */ (
      await fetchJson("platforms", { query, body: goal.file, signal })
    );
    const distinct = (/** @type {"platform" | "python"} */ key) => [...new Set(items.map((item) => item[key]))];
    const rows = distinct("platform").map((platform) => [
      platformName(platform),
      ...items.filter((item) => item.platform === platform).map((item) => cell(item, query)),
    ]);
    return el(
      "div",
      "card flush scrolls",
      table("grid platforms small", ["Platform", ...distinct("python").map((python) => `Python ${python}`)], rows),
    );
  });
  return section("On other platforms", el("span", "quiet small", "Open a cell to see why"), grid.node);
}
