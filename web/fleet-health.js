import { el } from "./dom.js";
import { icon } from "./icons.js";
import { merged } from "./query.js";
import { href } from "./router.js";
import { STATUSES, STATUS_WORDS, verdict } from "./status.js";
import { ago } from "./time.js";
import { counted, figure } from "./words.js";

/**
 * @import {Child} from "./dom.js"
 * @import {FleetReport, Status} from "./types.js"
 */

/** @type {Record<Status, string>} */
const ANSWER_WORDS = { ok: "Can", warning: "With warnings", unknown: "Unknown", error: "Cannot" };

/**
 * @param {FleetReport} fleet
 * @param {URLSearchParams} address The goal and the labels, which the links to the device list keep.
 * @param {"health" | "question"} kind
 * @param {Child} actions
 */
export function fleetVerdict(
  { status, summary, devices, configurations, counts, answered_at },
  address,
  kind,
  actions = null,
) {
  const isHealth = kind === "health";
  const passing = `${figure(counts.ok + counts.warning)} of ${counted(devices, "device")}`;
  const headline = isHealth ? `${passing} ${devices === 1 ? "is" : "are"} fit` : `${passing} can run this`;
  /** @param {Status} one */
  const segment = (one) => {
    const node = el("span", one);
    node.style.flexGrow = String(counts[one]);
    return counts[one] > 0 && node;
  };
  /** @param {Status} one */
  const tile = (one) =>
    el(
      "a",
      { class: `tile ${counts[one] > 0 ? one : "idle"}`, href: href("devices", merged(address, { status: one })) },
      el("span", "row tight", icon(one), (isHealth ? STATUS_WORDS : ANSWER_WORDS)[one]),
      " ",
      el("strong", "", figure(counts[one])),
    );
  return verdict(
    {
      status,
      headline: devices > 0 ? headline : "No device matches",
      summary,
      heading: isHealth ? "h1" : "h2",
      details: [counted(configurations, "distinct configuration"), " · answered ", ago(answered_at)],
      actions,
    },
    devices > 0 && [
      el("div", { class: "health-bar", "aria-hidden": "true" }, STATUSES.map(segment)),
      el("div", "tiles", STATUSES.map(tile)),
    ],
  );
}
