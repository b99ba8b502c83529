import { el } from "../lib/dom.js";
import { capitalised, counted, listed } from "../lib/format.js";
import { href } from "../lib/router.js";
import { date } from "../lib/time.js";
import { link, section, table } from "./common.js";
import { icon } from "./icons.js";
import { badge, statusBadge } from "./status.js";

/** @import {Diff, DiffSide, Effect} from "ortvet/daemon" */

/**
 * @param {string} label
 * @param {DiffSide} side
 * @param {string} base
 * @param {(id: number) => string | undefined} timeOf
 */
function sideSummary(label, { snapshot, hostname, probed_at, status }, base, timeOf) {
  return el(
    "div",
    "stack tight",
    el("p", "eyebrow", label),
    el("p", "row tight", statusBadge(status), el("span", "strong", hostname)),
    el(
      "p",
      "quiet small",
      date((snapshot !== null && timeOf(snapshot)) || probed_at),
      snapshot !== null && [" · ", link(href(base, { snapshot }), `report #${snapshot}`)],
    ),
  );
}

/**
 * @param {Effect} effect
 * @param {Diff} diff
 */
function effectItem({ turn, severity, title, causes }, diff) {
  const isWorse = turn === "appeared" || turn === "worsened";
  return el(
    "li",
    "stack tight",
    el("div", "row", badge(isWorse ? severity : "ok", capitalised(turn))),
    el("p", "strong", title),
    causes.length > 0 &&
      el("p", "quiet small", `Likely cause: ${causes.map((index) => diff.changes[index].text).join("; ")}`),
  );
}

/** @param {Diff} diff Its own summary names findings by their ids. */
export function diffHeadline({ summary, effects, changes }) {
  if (effects.length === 0) return summary;
  return listed(effects[0].causes.slice(0, 3).map((index) => changes[index].text)) || counted(changes.length, "change");
}

/** @param {Diff} diff */
function changeTables({ changes, effects, environments }) {
  const blamed = new Set(effects.flatMap(({ causes }) => causes.map((index) => changes[index])));
  const value = (/** @type {string | null} */ text, /** @type {string} */ word) => [
    el("span", "cell-name", `${word} `),
    text === null ? el("span", "quiet", "none") : el("span", "mono", text),
  ];
  return [...new Set(changes.map(({ environment }) => environment))].map((id) => {
    const pair = environments.find((one) => one.id === id);
    const paths = [...new Set([pair?.from, pair?.to].filter(Boolean))];
    const rows = changes
      .filter(({ environment }) => environment === id)
      .map((change) => [
        el(
          "span",
          "row tight",
          el("span", "strong", change.name),
          !change.name.toLowerCase().includes(change.kind) && el("span", "quiet", change.kind),
          blamed.has(change) && badge("info", "Likely cause", "bolt"),
        ),
        value(change.from, "from"),
        value(change.to, "to"),
      ]);
    return el(
      "div",
      "card flush",
      el("h3", `card-title ${pair ? "mono" : ""}`, paths.join(" → ") || "Machine"),
      table("changes small", ["What", "From", "To"], rows),
    );
  });
}

/**
 * @param {Diff} diff
 * @param {string} base
 * @param {(id: number) => string | undefined} timeOf When a snapshot began, as the timeline shows it.
 */
export function diffView(diff, base, timeOf) {
  const { effects, changes } = diff;
  return [
    el(
      "div",
      "card stack",
      el("h2", "diff-summary", diffHeadline(diff)),
      el(
        "div",
        "sides",
        sideSummary("From", diff.from, base, timeOf),
        icon("arrow"),
        sideSummary("To", diff.to, base, timeOf),
      ),
    ),
    effects.length > 0 &&
      section(
        "What it caused",
        null,
        el(
          "ul",
          "card flush divided",
          effects.map((effect) => effectItem(effect, diff)),
        ),
      ),
    changes.length > 0 &&
      section("What changed", el("span", "quiet small", counted(changes.length, "change")), changeTables(diff)),
  ];
}
