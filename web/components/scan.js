import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { redraw, updateQuery } from "../lib/router.js";
import { repeat } from "../lib/time.js";
import { asyncHandler } from "./async.js";
import { button } from "./common.js";
import { notify } from "./toast.js";

/** @import {ScanProgress, ScanResult} from "ortvet/daemon" */

/**
 * Shows the progress of any running scan, until the signal aborts.
 * @param {AbortSignal} signal
 */
export function scanProgress(signal, hidden = false) {
  const bar = el("progress", { "aria-label": "Scan" });
  const text = el("span", "quiet small", "Looking for environments…");
  const node = el("div", { class: "scan-progress", hidden }, bar, text);
  void repeat(300, signal, async () => {
    // The view's main request reports any failure.
    const progress = await /** @type {Promise<ScanProgress>} */ (fetchJson("scans", { signal })).catch(() => null);
    if (!progress?.scanning) return;
    node.hidden = false;
    if (progress.total === 0) return;
    Object.assign(bar, { max: progress.total, value: progress.done });
    text.textContent = `Probed ${progress.done} of ${counted(progress.total, "environment")}…`;
  });
  return node;
}

/**
 * @param {HTMLElement} place Where the progress goes.
 * @param {number | null} drawn The id of the snapshot that the page shows.
 * @param {AbortSignal} viewSignal
 */
export function rescanButton(place, drawn, viewSignal) {
  const rescan = async () => {
    const scanning = new AbortController();
    place.append(scanProgress(scanning.signal));
    try {
      /** @type {ScanResult} */
      const { snapshot } = await fetchJson("scans", { method: "POST" });
      if (viewSignal.aborted) return;
      // The daemon also scans by itself, so the scan that found a change may have been an earlier one.
      notify(snapshot !== null && snapshot === drawn ? "Scanned. Nothing has changed." : "Scanned.");
      updateQuery({ since: snapshot !== drawn && drawn });
      redraw();
    } finally {
      scanning.abort();
      place.replaceChildren();
    }
  };
  return button("Rescan", asyncHandler(rescan), { symbol: "refresh" });
}
