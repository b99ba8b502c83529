import { callout, link } from "../components/common.js";
import { diffHeadline } from "../components/diff.js";
import { environmentsSection } from "../components/environments.js";
import { exportButton } from "../components/export.js";
import { findingsSection } from "../components/findings.js";
import { machineSection } from "../components/machine.js";
import { planSection } from "../components/plan.js";
import { rescanButton } from "../components/scan.js";
import { STATUS_WORDS, verdict } from "../components/status.js";
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { fetchAndPoll } from "../lib/polling.js";
import { mergeQuery, pickQuery } from "../lib/query.js";
import { fetchReport, relevantEnvironments } from "../lib/report.js";
import { href, updateQuery } from "../lib/router.js";
import { ago } from "../lib/time.js";

/**
 * @import {DashboardReport, Diff} from "ortvet/daemon"
 * @import {View} from "./pages.js"
 */

/**
 * The report's status covers all environments. If only some are broken, the headline says how many. A machine
 * without any environment does not count as working.
 * @param {DashboardReport} answer
 * @returns {{status: import("../components/status.js").Tone, headline: string}}
 */
function overallVerdict(answer) {
  const { status } = answer.report;
  const judged = relevantEnvironments(answer);
  const broken = judged.filter((environment) => environment.status === "error").length;
  if (status === "ok" && judged.length === 0) return { status: "idle", headline: "Nothing to run models with" };
  const isPartial = broken > 0 && broken < judged.length;
  return {
    status,
    headline: isPartial ? `Broken in ${broken} of ${judged.length} environments` : STATUS_WORDS[status],
  };
}

/**
 * A hub judges a device by its default environment, as the device list does.
 * @param {string} base
 * @param {URLSearchParams} question
 */
function scopeLink(base, question) {
  const isWidened = question.has("environment");
  return link(
    href(base, mergeQuery(question, { environment: !isWidened && "all" })),
    isWidened ? "judge as the fleet does" : "judge all its environments",
  );
}

/**
 * The machine's facts move to a side column if there is a plan or a finding.
 * @param {import("../lib/dom.js").Child[]} work
 * @param {DashboardReport} answer
 */
function withMachine(work, answer) {
  const [environments, host] = [environmentsSection(answer), machineSection(answer.machine)];
  return work.length > 0
    ? el("div", "with-aside", el("div", "stack loose", work, environments), host)
    : [environments, host];
}

/**
 * @param {string} base
 * @param {string} from
 * @param {number} to
 * @param {AbortSignal} signal
 */
async function changesSince(base, from, to, signal) {
  const diff = /** @type {Diff} */ (await fetchJson(`${base}diff`, { query: { from, to }, signal }));
  return callout(
    "info",
    `Since the page was drawn: ${diffHeadline(diff)}. `,
    link(href(`${base}history`, { from, to }), "See the change"),
  );
}

/** @type {View} */
export async function overviewView(visit) {
  const { about, base, query, signal } = visit;
  const question = pickQuery(query, ["snapshot", "environment"]);
  const isPast = question.has("snapshot");
  const answer = await fetchAndPoll(
    () => fetchReport(`${base}report`, { query: question, signal }),
    signal,
    ({ report }) => [report.status, report.findings, report.environments],
  );
  const { report } = answer;
  const progress = el("div", "");
  const { hostname, cpu } = report.host;
  // A report has no facts while a scan is overdue, or before a device has sent its first snapshot.
  const hasFacts = cpu.architecture !== "";
  const work = [planSection(report, isPast ? undefined : null), findingsSection(answer)].filter(Boolean);
  const since = query.get("since");
  // The notice is for this one visit.
  if (since) updateQuery({ since: null });
  return [
    since && answer.snapshot !== null && (await changesSince(base, since, answer.snapshot, signal)),
    isPast &&
      callout(
        "info",
        `This is the machine as it was in snapshot #${answer.snapshot}. `,
        link(href(base), "See it now"),
      ),
    verdict(
      {
        ...overallVerdict(answer),
        heading: "h1",
        summary: report.summary,
        details: hasFacts && [
          hostname && [el("span", "subject", hostname), " · "],
          isPast ? "last confirmed " : "probed ",
          ago(report.probed_at),
          about.kind === "daemon" && !about.live && " · read from a snapshot file",
          about.kind === "hub" && [" · ", scopeLink(base, question)],
          !isPast &&
            about.profiles.map((profile) => [" · ", link(href(`${base}ask`, { profile }), `profile ${profile}`)]),
        ],
        actions: [
          about.live && !isPast && rescanButton(progress, answer.snapshot, signal),
          exportButton(visit, question, null),
        ],
      },
      progress,
    ),
    hasFacts ? withMachine(work, answer) : work,
  ];
}
