import { el } from "../lib/dom.js";
import { counted, listed } from "../lib/format.js";
import { isIrrelevant } from "../lib/report.js";
import { commands, diff, disclosure, problemCard, section, withInlineCode } from "./common.js";
import { findingExplanation } from "./finding-explanation.js";
import { environmentPath } from "./plan.js";
import { badge } from "./status.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {DashboardReport, Finding, Fix, Report} from "ortvet/daemon"
 */

/** @type {Record<Finding["severity"], string>} */
const SEVERITIES = { error: "Error", warning: "Warning", info: "Note" };

const CONFIRMATIONS = {
  confirmed: () => [badge("info", "Confirmed", "ok"), "This machine has the problem now."],
  contradicted: () => [
    badge("idle", "Not present now", "close"),
    "The problem was fixed, or the log is from another machine.",
  ],
  not_checkable: () => [
    badge("idle", "Not checkable", "unknown"),
    "ortvet cannot check for this problem on this machine.",
  ],
};

/** @param {Fix[]} fixes */
function fixList(fixes) {
  /** @type {(fix: Fix, index: number) => HTMLElement} */
  const item = (fix, index) =>
    el(
      "li",
      "stack tight",
      el(
        "p",
        "",
        fixes.length > 1 && el("strong", "", index === 0 ? "Recommended: " : "Or: "),
        withInlineCode(fix.summary),
      ),
      diff(fix.diff),
      commands(fix.commands),
      fix.cost && el("p", "quiet small", `Cost: ${fix.cost}`),
    );
  return el("ul", "fixes", fixes.map(item));
}

/**
 * @param {Finding} finding
 * @param {Report} report
 * @param {Child} excerpt The log lines that show the problem.
 */
function findingCard(finding, report, excerpt) {
  const { id, severity, title, evidence, fixes, confirmation } = finding;
  const place = environmentPath(report, finding.environment);
  // The plan above already shows what to type, and a note needs no action.
  const isPlanned = report.plan.some((step) => step.resolves.includes(id) && step.environment === finding.environment);
  const isCured = confirmation === "contradicted";
  return problemCard(
    {
      mark: isCured ? badge("idle", "In the log", "file") : badge(severity, SEVERITIES[severity]),
      title,
      place: place && el("p", "quiet small", "in ", el("span", "mono", place)),
    },
    [
      excerpt,
      confirmation && el("p", "row tight small", CONFIRMATIONS[confirmation]()),
      evidence.length > 0 &&
        el(
          "ul",
          { class: "evidence", "aria-label": "Evidence" },
          evidence.map((line) => el("li", "", line)),
        ),
    ],
    [
      fixes.length > 0 &&
        disclosure(
          fixes.length > 1 ? `${fixes.length} ways to fix it` : "How to fix it",
          fixList(fixes),
          !isPlanned && !isCured && severity !== "info",
        ),
      findingExplanation(id, finding.references),
    ],
  );
}

/**
 * @param {Pick<DashboardReport, "report" | "environments">} answer
 * @param {(finding: Finding) => Child} excerptOf
 */
export function findingsSection(answer, excerptOf = () => null) {
  const { report } = answer;
  const findings = report.findings.filter(({ environment }) => !isIrrelevant(answer, environment));
  if (findings.length === 0) return null;
  const counts = Object.entries(SEVERITIES).map(([severity, word]) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 && counted(count, word.toLowerCase());
  });
  return section(
    "Findings",
    el("span", "quiet small", listed(counts)),
    findings.map((finding) => findingCard(finding, report, excerptOf(finding))),
  );
}
