// The share of a policy's devices that pass, over time.
import { el, svg } from "../lib/dom.js";
import { date } from "../lib/time.js";

/** @import {PolicySample, Tally} from "ortvet/hub" */

const [WIDTH, HEIGHT] = [1000, 100];

/** @param {Tally} counts */
export function passingShare({ ok, warning, unknown, error }) {
  const total = ok + warning + unknown + error;
  return total > 0 ? (ok + warning) / total : null;
}

/** @param {number} share Rounded down, so that one failing device in a large fleet is not 100%. */
export const percentText = (share) => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

/**
 * @param {PolicySample[]} history
 * @param {Tally} counts The present ones.
 */
export function shareChart(history, counts) {
  const now = Date.now();
  const points = [...history, { at: new Date(now).toISOString(), counts }].flatMap((sample) => {
    const share = passingShare(sample.counts);
    return share === null ? [] : [{ at: sample.at, share }];
  });
  if (points.length < 2) return null;
  const start = Math.min(Date.parse(points[0].at), now - 1);
  const lowest = Math.min(...points.map(({ share }) => share));
  // The axis starts just below the lowest share, so that a small drop shows.
  const floor = Math.max(0, Math.ceil(lowest * 10 - 1.5) / 10);
  const x = (/** @type {string} */ at) =>
    Math.round((WIDTH * Math.min(Date.parse(at) - start, now - start)) / (now - start));
  const y = (/** @type {number} */ share) => Math.round((HEIGHT * (1 - share)) / (1 - floor));
  // A sample holds until the next one.
  const line = `M0 ${y(points[0].share)}${points.map(({ at, share }) => `H${x(at)}V${y(share)}`).join("")}`;
  const label = `The passing share over time. The lowest was ${percentText(lowest)}.`;
  return el(
    "div",
    "share-chart quiet",
    el("div", "axis", el("span", "", "100%"), el("span", "", percentText(floor))),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      svg("path", { class: "area", d: `${line}V${HEIGHT}H0z` }),
      svg("path", { class: "line", d: line }),
    ),
    el("div", "spread", date(points[0].at), el("span", "", "now")),
  );
}
