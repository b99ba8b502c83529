// A status is always shown three ways at once: by a word, a shape and a colour.
import { el } from "../lib/dom.js";
import { withLocalTimes } from "../lib/format.js";
import { icon } from "./icons.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {IconName} from "./icons.js"
 * @import {Report} from "ortvet/daemon"
 * @typedef {Report["status"]} Status
 * @typedef {Status | "info" | "idle"} Tone
 */

/** @type {Record<Status, string>} For an environment or a device, from the best to the worst. */
export const STATUS_WORDS = { ok: "Works", warning: "Works, with warnings", unknown: "Unknown", error: "Broken" };

/** @type {Record<Status, string>} For the answer to a question. */
export const ANSWER_WORDS = { ok: "Yes", warning: "Yes, with warnings", unknown: "Unknown", error: "No" };

export const STATUSES = /** @type {Status[]} */ (Object.keys(STATUS_WORDS));

/**
 * @param {Tone} tone
 * @param {string} word
 * @param {IconName} symbol
 */
export const badge = (tone, word, symbol = tone) => el("span", `badge ${tone}`, icon(symbol), word);

/** @param {Status} status */
export const statusBadge = (status) => badge(status, STATUS_WORDS[status]);

/**
 * @param {Status} status
 * @param {boolean} isNarrow The shape and the colour still show a warning.
 */
export const answerBadge = (status, isNarrow = false) =>
  isNarrow && status === "warning"
    ? el("span", "badge warning", icon("warning"), "Yes", el("span", "unseen", ", with warnings"))
    : badge(status, ANSWER_WORDS[status]);

/**
 * @param {Status} from
 * @param {Status} to
 */
export const statusChange = (from, to) =>
  el("span", "row tight", statusBadge(from), icon("arrow"), el("span", "unseen", "became"), statusBadge(to));

/**
 * The banner at the top of an answer.
 * @param {{status: Tone, headline: string, summary: string, heading?: "h1" | "h2", details?: Child, actions?: Child}} parts
 * @param {...Child} below
 */
export function verdict({ status, headline, summary, heading = "h2", details, actions }, ...below) {
  return el(
    "section",
    `verdict ${status}`,
    el(
      "div",
      "verdict-top",
      el("div", "emblem", icon(status)),
      el(
        "div",
        "verdict-text",
        el(heading, "", headline),
        el("p", "summary", withLocalTimes(summary)),
        details && el("p", "quiet small", details),
      ),
      actions && el("div", "row", actions),
    ),
    below,
  );
}
