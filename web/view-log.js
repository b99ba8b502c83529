import { ask } from "./api.js";
import { el } from "./dom.js";
import { checkbox, field, filePicker, form, submitButton } from "./fields.js";
import { findingsSection } from "./findings.js";
import { linesNear, logExcerpt } from "./log-excerpt.js";
import { pageTitle, placeholder } from "./parts.js";
import { slot } from "./pending.js";
import { planSection } from "./plan.js";
import { verdict } from "./status.js";

/** @import {Report, View} from "./types.js" */

const HEADLINES = { ok: "Harmless", warning: "Harmless", unknown: "Not recognised", error: "Cause found" };

/**
 * @param {string} base
 * @param {Blob} log
 * @param {boolean} isForeign
 * @param {AbortSignal} signal
 */
async function explanation(base, log, isForeign, signal) {
  const report = /** @type {Report} */ (
    await ask(`${base}explain`, { query: { "no-probe": isForeign && "true" }, body: log, signal })
  );
  const lines = await linesNear(
    log,
    report.findings.flatMap((finding) => (finding.log ? [finding.log.number] : [])),
  );
  return [
    verdict({ status: report.status, headline: HEADLINES[report.status], summary: report.summary }),
    findingsSection(report, (finding) => finding.log && logExcerpt(finding.log, lines)),
    planSection(report),
  ];
}

/** @type {View} */
export async function logView({ base, signal }) {
  /** @type {File | null} */
  let file = null;
  const result = slot(
    signal,
    el(
      "div",
      "card dashed",
      placeholder(
        "file",
        el("h2", "", "No log yet"),
        "A traceback, pip's output, a build log or a whole CI job will do. It is not stored.",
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
    placeholder: "Paste it here",
    oninput: (event) => {
      hold(null);
      if (event instanceof InputEvent && event.inputType === "insertFromPaste") void explain();
    },
  });
  const picker = filePicker("a log", node, (chosen) => {
    hold(chosen);
    if (!chosen) return;
    text.value = "";
    void explain();
  });
  const foreign = checkbox("It is from another machine, so do not check it against this one", {});

  /** @param {File | null} chosen A file is sent as it is, as it may be too large for the text box. */
  function hold(chosen) {
    file = chosen;
    text.required = !chosen;
    picker.show(chosen);
  }

  async function explain() {
    await result.load("Reading the log…", (signal) =>
      explanation(base, file ?? new Blob([text.value]), foreign.input.checked, signal),
    );
    result.reveal();
  }

  node.append(field("Log", text), picker.node, foreign.node, submitButton("Explain"));
  return [
    pageTitle(
      "Explain a log",
      "Find the line that matters in an error log, and whether the machine still has that fault.",
    ),
    el("div", "with-form", node, result.node),
  ];
}
