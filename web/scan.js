import { ask } from "./api.js";
import { el } from "./dom.js";
import { notify } from "./notice.js";
import { button } from "./parts.js";
import { action } from "./pending.js";
import { redraw } from "./router.js";
import { repeat } from "./time.js";
import { counted } from "./words.js";

/** @import {ScanProgress} from "./types.js" */

/**
 * Shows how far the daemon's scan has come, whenever one runs, until the signal aborts.
 * @param {AbortSignal} signal
 */
export function scanProgress(signal, hidden = false) {
  const bar = el("progress", { "aria-label": "Scan" });
  const text = el("span", "quiet small", "Looking for environments…");
  const node = el("div", { class: "scan-progress", hidden }, bar, text);
  void repeat(300, signal, async () => {
    // The request that this one accompanies tells of any failure.
    const progress = await /** @type {Promise<ScanProgress>} */ (ask("scans", { signal })).catch(() => null);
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
 * @param {AbortSignal} leaving
 */
export function rescanButton(place, leaving) {
  const rescan = async () => {
    const scanning = new AbortController();
    place.append(scanProgress(scanning.signal));
    try {
      /** @type {{changed: boolean | null}} */
      const { changed } = await ask("scans", { method: "POST" });
      notify(changed === null ? "Scanned." : `Scanned. ${changed ? "Something" : "Nothing"} has changed.`);
      if (!leaving.aborted) redraw();
    } finally {
      scanning.abort();
      place.replaceChildren();
    }
  };
  return button("Rescan", action(rescan), { symbol: "refresh" });
}
