import { asyncSlot } from "../components/async.js";
import { pageTitle, placeholder } from "../components/common.js";
import { checkbox, field, filePicker, form, submitButton } from "../components/fields.js";
import { findingsSection } from "../components/findings.js";
import { linesNear, logExcerpt } from "../components/log-excerpt.js";
import { planSection } from "../components/plan.js";
import { verdict } from "../components/status.js";
import { el } from "../lib/dom.js";
import { fetchReport } from "../lib/report.js";

/** @import {View} from "./pages.js" */

const HEADLINES = {
  cause: "Cause found",
  family: "Narrowed down",
  mistake: "Mistake in the program",
  harmless: "Harmless",
  unknown: "Not recognised",
};

/**
 * @param {string} base
 * @param {Blob} log
 * @param {boolean} isFromOtherMachine
 * @param {AbortSignal} signal
 */
async function explanation(base, log, isFromOtherMachine, signal) {
  const query = { "no-probe": isFromOtherMachine && "true" };
  const answer = await fetchReport(`${base}explain`, { query, body: log, signal });
  const { report } = answer;
  const outcome = report.log?.outcome ?? "unknown";
  const lines = await linesNear(
    log,
    report.findings.flatMap((finding) => (finding.log ? [finding.log.number] : [])),
  );
  return [
    verdict({
      status: outcome === "mistake" ? "warning" : report.status,
      headline: HEADLINES[outcome],
      summary: report.summary,
    }),
    findingsSection(answer, (finding) => finding.log && logExcerpt(finding.log, lines)),
    planSection(report),
  ];
}

/** @type {View} */
export async function logView({ base, signal }) {
  /** @type {File | null} */
  let file = null;
  const result = asyncSlot(
    signal,
    el(
      "div",
      "card dashed",
      placeholder(
        "file",
        el("h2", "", "No log yet"),
        "Paste a traceback, pip's output, a build log or the log of a whole CI job. The log is not stored.",
      ),
    ),
  );
  const node = form("card stack", explain);
  const text = el("textarea", {
    class: "mono",
    rows: 12,
    required: true,
    wrap: "off",
    spellcheck: "false",
    placeholder: "Paste the log here",
    oninput: (event) => {
      setFile(null);
      if (event instanceof InputEvent && event.inputType === "insertFromPaste") void explain();
    },
  });
  const picker = filePicker("a log", node, (chosen) => {
    setFile(chosen);
    if (!chosen) return;
    text.value = "";
    void explain();
  });
  const otherMachine = checkbox("The log is from another machine, so do not check this machine", {});

  /** @param {File | null} chosen A file is sent directly, because it may be too large for the text box. */
  function setFile(chosen) {
    file = chosen;
    text.required = !chosen;
    picker.show(chosen);
  }

  async function explain() {
    await result.load("Reading the log…", (signal) =>
      explanation(base, file ?? new Blob([text.value]), otherMachine.input.checked, signal),
    );
    result.reveal();
  }

  node.append(field("Log", text), picker.node, otherMachine.node, submitButton("Explain"));
  return [
    pageTitle(
      "Explain a log",
      "Find the line that matters in an error log, and whether the machine still has that problem.",
    ),
    el("div", "with-form", node, result.node),
  ];
}
