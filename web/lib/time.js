import { el } from "./dom.js";
import { counted, dateText } from "./format.js";

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** @param {string} stamp */
function ageText(stamp) {
  const age = Date.now() - Date.parse(stamp);
  // A board without a clock battery can report a time far in the future.
  if (age < -60_000) return dateText(stamp);
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? `${counted(Math.floor(age / unit[1]), unit[0])} ago` : "just now";
}

/** @param {string} stamp */
export const date = (stamp) => el("time", { datetime: stamp }, dateText(stamp));

/** @param {string} stamp */
export const ago = (stamp) => el("time", { class: "ago", datetime: stamp, title: dateText(stamp) }, ageText(stamp));

export function startAgeUpdates() {
  setInterval(() => {
    for (const node of document.querySelectorAll("time.ago"))
      node.textContent = ageText(node.getAttribute("datetime") ?? "");
  }, 20_000);
}

/**
 * Repeats `work` until the signal aborts. Runs never overlap.
 * @param {number} pause In milliseconds.
 * @param {AbortSignal} signal
 * @param {() => unknown} work
 */
export async function repeat(pause, signal, work) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted) return;
    await work();
  }
}
