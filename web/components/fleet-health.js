import { el } from "../lib/dom.js";
import { counted, formatNumber } from "../lib/format.js";
import { mergeQuery } from "../lib/query.js";
import { href } from "../lib/router.js";
import { ago } from "../lib/time.js";
import { icon } from "./icons.js";
import { ANSWER_WORDS, STATUSES, STATUS_WORDS, verdict } from "./status.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {FleetReport} from "ortvet/hub"
 * @import {Status} from "./status.js"
 */

/**
 * The headline describes the worst status, as the banner's colour does.
 * @param {Record<Status, number>} counts
 * @param {number} devices
 */
function healthHeadline({ error, unknown }, devices) {
  const count = error || unknown;
  if (count === 0) return "Every device works";
  return `${formatNumber(count)} of ${counted(devices, "device")} ${count === 1 ? "is" : "are"} ${error ? "broken" : "unknown"}`;
}

/**
 * @param {Record<Status, number>} counts
 * @param {number} devices
 */
function answerHeadline({ ok, warning, unknown }, devices) {
  const able = ok + warning;
  if (able === 0) return unknown > 0 ? "No device is known to run this" : "No device can run this";
  return `${able === devices ? "Every device" : `Only ${counted(able, "device")}`} can run this`;
}

/**
 * @param {FleetReport} fleet
 * @param {URLSearchParams} address The goal and the labels, which the links to the device list keep.
 * @param {"health" | "question"} kind
 * @param {{actions?: Child, about?: string}} more `about` is the question in words.
 */
export function fleetVerdict(
  { status, summary, devices, configurations, counts, causes, answered_at },
  address,
  kind,
  { actions, about },
) {
  const isHealth = kind === "health";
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
      { class: `tile ${counts[one] > 0 ? one : "idle"}`, href: href("devices", mergeQuery(address, { status: one })) },
      el("span", "row tight", icon(one), (isHealth ? STATUS_WORDS : ANSWER_WORDS)[one]),
      " ",
      el("strong", "", formatNumber(counts[one])),
    );
  return verdict(
    {
      status,
      headline:
        devices === 0
          ? causes.length > 0
            ? "The question has a mistake"
            : "No device matches"
          : (isHealth ? healthHeadline : answerHeadline)(counts, devices),
      summary,
      heading: isHealth ? "h1" : "h2",
      details: [
        about && `About ${about} · `,
        devices > 0 && `${counted(configurations, "distinct configuration")} · `,
        "answered ",
        ago(answered_at),
      ],
      actions,
    },
    devices > 0 && [
      el("div", { class: "health-bar", "aria-hidden": "true" }, STATUSES.map(segment)),
      el("div", "tiles", STATUSES.map(tile)),
    ],
  );
}
