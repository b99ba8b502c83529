// Draws a saved report. The file stays in the browser.
import { asyncSlot } from "../components/async.js";
import { commands, pageTitle, placeholder } from "../components/common.js";
import { filePicker } from "../components/fields.js";
import { findingsSection } from "../components/findings.js";
import { planSection } from "../components/plan.js";
import { sessionsSection } from "../components/sessions.js";
import { ANSWER_WORDS, STATUS_WORDS, verdict } from "../components/status.js";
import { trialSections } from "../components/trials.js";
import { ApiError } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { formatBytes, listed } from "../lib/format.js";
import { encodingOf } from "../lib/text-file.js";
import { date } from "../lib/time.js";

/**
 * @import {Report} from "ortvet/daemon"
 * @import {View} from "./pages.js"
 */

const MAX_BYTES = 32 * 2 ** 20;

/** @type {File | null} Kept while the tab is open, so that Back finds it again. */
let keptFile = null;

/**
 * @param {Report} report
 * @param {string} name
 */
function reportView(report, name) {
  const isQuestion = report.tried_models.length > 0 && !report.run;
  return [
    verdict({
      status: report.status,
      headline: (isQuestion ? ANSWER_WORDS : STATUS_WORDS)[report.status],
      summary: report.summary,
      details: [listed([name, report.host.hostname], " · "), " · written ", date(report.probed_at)],
    }),
    trialSections(report),
    report.run && sessionsSection(report.run),
    planSection(report),
    findingsSection({ report, environments: {} }),
  ];
}

/** @param {File} file */
async function fileView(file) {
  if (file.size > MAX_BYTES)
    throw new ApiError(400, `this file is larger than ${formatBytes(MAX_BYTES)}, which no report is`);
  const text = new TextDecoder(await encodingOf(file)).decode(await file.arrayBuffer());
  let problem = "this file is not a report; write one with `--format json`";
  try {
    const saved = JSON.parse(text);
    if (saved.facts)
      problem = "this file is a snapshot; to compare it with a machine, drop it on that machine's History page";
    // ortvet 0.1.0 wrote none of these fields.
    if (saved.status in STATUS_WORDS)
      return reportView({ tried_models: [], trials: [], run: null, ...saved }, file.name);
  } catch {
    // The text is not JSON, or lacks a part that every report has.
  }
  throw new ApiError(400, problem);
}

/** @type {View} */
export async function reportFileView({ signal }) {
  const result = asyncSlot(signal);
  const area = el("div", "stack loose");
  const hint = placeholder(
    "file",
    el("h2", "", "No report yet"),
    "Save one with either command, on any machine.",
    commands(["ortvet try model.onnx --format json > report.json"]),
    commands(["ortvet run --format json --output report.json -- python app.py"]),
  );
  /** @param {File | null} file */
  const show = (file) => {
    keptFile = file;
    return result.load("Reading the report…", async () => (file ? fileView(file) : el("div", "card dashed", hint)));
  };
  const picker = filePicker("a report", area, show);
  picker.show(keptFile);
  await show(keptFile);
  area.append(picker.node, result.node);
  return [
    pageTitle(
      "Open a report",
      "See a saved trial or a watched program as pictures. The file does not leave this browser.",
    ),
    area,
  ];
}
