// What ONNX Runtime did in a watched program.
import { el } from "../lib/dom.js";
import { counted, formatBytes, formatMilliseconds, formatNumber, listed, providerLabel } from "../lib/format.js";
import { bar, barRow } from "./bars.js";
import { section } from "./common.js";
import { badge } from "./status.js";

/** @import {ProgramRun, WatchedSession} from "ortvet/daemon" */

const meanTime = (/** @type {WatchedSession} */ { run_ms, runs }) => (runs > 0 ? run_ms / runs : 0);

/** @param {WatchedSession} session */
function providerBadges({ providers_requested: asked, providers_used: used }) {
  return [...new Set([...asked, ...(used ?? [])])].map((name) => {
    if (!used) return badge("unknown", `${providerLabel(name)} asked for`);
    return used.includes(name)
      ? badge("ok", `${providerLabel(name)} used`)
      : badge("error", `${providerLabel(name)} not used`);
  });
}

/**
 * @param {WatchedSession} session
 * @param {number} longest The time that fills a bar.
 */
function sessionItem(session, longest) {
  const { model, model_bytes, source, called_from, error, runs, created, threads } = session;
  const placed = Object.entries(session.nodes ?? {});
  const total = placed.reduce((sum, [, count]) => sum + count, 0);
  const rows = [
    runs > 0 &&
      barRow("Time per run", `${formatMilliseconds(meanTime(session))} on average`, bar(meanTime(session) / longest)),
    ...placed.map(([name, count]) =>
      barRow(`Nodes on ${providerLabel(name)}`, `${formatNumber(count)} of ${formatNumber(total)}`, bar(count / total)),
    ),
  ].filter(Boolean);
  return el(
    "li",
    "stack tight small",
    el(
      "div",
      "spread",
      el("h3", "", model ?? `A model of ${formatBytes(model_bytes ?? 0)} in memory`),
      el("span", "row tight", providerBadges(session)),
    ),
    el(
      "p",
      "quiet",
      listed(
        [
          called_from ?? source,
          created > 1 && `created ${formatNumber(created)} times`,
          counted(runs, "run"),
          threads && counted(threads, "thread"),
        ],
        " · ",
      ),
    ),
    error && el("p", "", error),
    rows.length > 0 && el("ul", "shares", rows),
  );
}

/** @param {ProgramRun} run */
export function sessionsSection({ program, exit_status, sessions }) {
  const longest = Math.max(...(sessions ?? []).map(meanTime));
  return section(
    "Sessions",
    el("span", "quiet small", listed([program, exit_status !== null && `exit status ${exit_status}`], " · ")),
    sessions?.length
      ? el(
          "ul",
          "card flush divided",
          sessions.map((session) => sessionItem(session, longest)),
        )
      : el("p", "card quiet", "ortvet saw no session in this program."),
  );
}
