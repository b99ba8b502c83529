import { asyncSlot } from "../components/async.js";
import { pageTitle, placeholder } from "../components/common.js";
import { checkbox, field, filePicker, form, select, submitButton } from "../components/fields.js";
import { findingsSection } from "../components/findings.js";
import { linesNear, logExcerpt } from "../components/log-excerpt.js";
import { planSection } from "../components/plan.js";
import { verdict } from "../components/status.js";
import { el } from "../lib/dom.js";
import { refreshWhenMachineChanges } from "../lib/polling.js";
import { fetchReport } from "../lib/report.js";

/**
 * @import {View} from "./pages.js"
 * @import {DashboardReport, EnvironmentVerdict} from "ortvet/daemon"
 * @typedef {{text: string, file: File | null, environment: string, isFromOtherMachine: boolean, wasExplained: boolean}} Draft
 */

const HEADLINES = {
  cause: "Cause found",
  family: "Narrowed down",
  mistake: "Mistake in the program",
  harmless: "Harmless",
  unknown: "Not recognised",
};

/** @type {Map<string, Draft>} By machine. Kept in memory only, so that Back finds the log again. */
const drafts = new Map();

/**
 * @param {DashboardReport} answer
 * @param {Draft} draft
 * @param {EnvironmentVerdict[]} environments
 */
function placeText({ report, default_environment: id }, { file, environment, isFromOtherMachine }, environments) {
  const log = `About ${file?.name ?? "the pasted log"}`;
  if (isFromOtherMachine) return `${log}, from another machine`;
  const path = environments.find((one) => one.id === id)?.path;
  if (path) return [`${log}, checked against `, el("span", "mono", path)];
  const chosen = environments.find((one) => one.id === environment)?.path;
  if (chosen) return [`${log}, which is not from `, el("span", "mono", chosen)];
  const wasChecked = report.findings.some(({ confirmation }) => confirmation && confirmation !== "not_checkable");
  return wasChecked ? `${log}, checked against this machine` : log;
}

/**
 * @param {DashboardReport} answer
 * @param {Blob} log
 * @param {import("../lib/dom.js").Child} details
 */
async function explanation(answer, log, details) {
  const { report } = answer;
  const outcome = report.log?.outcome ?? "unknown";
  const causes = report.findings.filter(({ severity }) => severity !== "info");
  const isCured = causes.length > 0 && causes.every(({ confirmation }) => confirmation === "contradicted");
  const lines = await linesNear(
    log,
    report.findings.flatMap((finding) => (finding.log ? [finding.log.number] : [])),
  );
  const findings = findingsSection(answer, (finding) => finding.log && logExcerpt(finding.log, lines));
  if (isCured) {
    const summary =
      "The log shows a problem that this machine does not have now. It was fixed, or the log is from another machine.";
    return [verdict({ status: "idle", headline: "Not present now", summary, details }), findings];
  }
  const status = outcome === "mistake" ? "warning" : report.status;
  return [
    verdict({ status, headline: HEADLINES[outcome], summary: report.summary, details }),
    findings,
    planSection(report),
  ];
}

/** @type {View} */
export async function logView({ about, base, signal }) {
  const machine = await fetchReport(`${base}report`, { query: { environment: about.kind === "hub" && "all" }, signal });
  const { environments } = machine.report;
  const draft = drafts.get(base) ?? {
    text: "",
    file: null,
    environment: "",
    isFromOtherMachine: false,
    wasExplained: false,
  };
  drafts.set(base, draft);
  const waiting = (/** @type {string} */ title, /** @type {string} */ text) =>
    el("div", "card dashed", placeholder("file", el("h2", "", title), text));
  const noLog = () =>
    waiting(
      "No log yet",
      "Paste a traceback, pip's output, a build log or the log of a whole CI job. The log is not stored.",
    );
  const result = asyncSlot(signal, noLog());
  const explainAndReveal = () => explain().then(result.reveal);
  const node = form("card stack", explainAndReveal);

  const oninput = (/** @type {Event} */ event) => {
    draft.text = text.value;
    setFile(null);
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") void explainAndReveal();
    else withdraw();
  };
  const text = el("textarea", {
    class: "mono",
    rows: 12,
    wrap: "off",
    spellcheck: "false",
    placeholder: "Paste the log here",
    oninput,
  });
  text.value = draft.text;
  const picker = filePicker("a log", node, (chosen) => {
    draft.text = text.value = "";
    setFile(chosen);
    if (chosen) void explainAndReveal();
    else withdraw();
  });
  const onchange = () => {
    Object.assign(draft, { environment: place.value, isFromOtherMachine: otherMachine.input.checked });
    place.disabled = draft.isFromOtherMachine;
    if (draft.wasExplained) void explain();
  };
  const otherMachine = checkbox("The log is from another machine, so do not check this machine", {
    checked: draft.isFromOtherMachine,
    onchange,
  });
  const paths = environments.map(({ id, path }) => /** @type {[string, string]} */ ([id, path]));
  const place = select([["", "The one that the log shows"], ...paths], draft.environment, {
    disabled: draft.isFromOtherMachine,
    onchange,
  });

  /** @param {File | null} chosen A file is sent directly, because it may be too large for the text box. */
  function setFile(chosen) {
    draft.file = chosen;
    text.required = !chosen;
    picker.show(chosen);
  }

  /** The answer was for another log. */
  function withdraw() {
    draft.wasExplained = false;
    result.show(draft.text ? waiting("Not explained yet", "Press Explain.") : noLog());
  }

  /** @returns {Promise<void>} */
  function explain() {
    draft.wasExplained = true;
    return result.load("Reading the log…", async (signal) => {
      const log = draft.file ?? new Blob([draft.text]);
      const query = draft.isFromOtherMachine ? { "no-probe": "true" } : { environment: draft.environment };
      const answer = await fetchReport(`${base}explain`, { query, body: log, signal });
      refreshWhenMachineChanges(base, answer.snapshot, signal, explain);
      return explanation(answer, log, placeText(answer, draft, environments));
    });
  }

  setFile(draft.file);
  if (draft.wasExplained) void explain();
  node.append(
    field("Log", text),
    picker.node,
    ...(paths.length > 1 ? [field("Environment", place)] : []),
    otherMachine.node,
    submitButton("Explain"),
  );
  return [
    pageTitle(
      "Explain a log",
      "Find the line that matters in an error log, and whether the machine still has that problem.",
    ),
    el("div", "with-form", node, result.node),
  ];
}
