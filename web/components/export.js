// Exports a report or a snapshot. The user sees a preview first. Exports are anonymous by default.
import { download, fetchText } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { mergeQuery } from "../lib/query.js";
import { asyncHandler, asyncSlot } from "./async.js";
import { copy } from "./clipboard.js";
import { button } from "./common.js";
import { openDialog } from "./dialog.js";
import { checkbox } from "./fields.js";

/**
 * @import {Goal} from "../lib/goal.js"
 * @import {ViewContext} from "../views/pages.js"
 */

/** @param {string} text */
const markdownPreview = (text) =>
  el("pre", { class: "preview", tabindex: 0, role: "group", "aria-label": "The report as Markdown" }, text);

/**
 * @param {ViewContext} visit
 * @param {URLSearchParams} question
 * @param {File | null} file
 */
function openExportDialog({ base, signal }, question, file) {
  const preview = asyncSlot(signal);
  const anonymous = checkbox(
    [
      el("span", "strong", "Anonymous"),
      ": replaces user names, home directories, host names and serial numbers. The names of other directories and of all packages stay, and so do the hardware and the error messages. Read it before you publish it.",
    ],
    { checked: true, onchange: load },
  );
  const privacy = () => ({ anonymous: anonymous.input.checked && "true" });
  const save = () => {
    const name = `ortvet-snapshot${anonymous.input.checked ? "-anonymous" : ""}.json`;
    return download(name, `${base}snapshots/${question.get("snapshot") ?? "latest"}`, { query: privacy() });
  };

  function load() {
    void preview.load("Writing the report…", async (signal) => {
      // Fetch the text now, because a browser allows copying only directly after a click.
      const text = await fetchText(`${base}report`, {
        query: mergeQuery(question, privacy(), { format: "markdown" }),
        body: file,
        signal,
      });
      return [
        markdownPreview(text),
        el(
          "div",
          "row",
          button("Copy as Markdown", () => copy(text), { symbol: "copy", look: "primary" }),
          button("Download the snapshot", asyncHandler(save), { symbol: "download" }),
        ),
      ];
    });
  }

  const purpose =
    "Paste the Markdown into a bug report. With the snapshot, someone else can diagnose this machine or compare it with another.";
  openDialog("Export", [el("p", "quiet", purpose), anonymous.node, preview.node]);
  load();
}

/** @type {(...parameters: Parameters<typeof openExportDialog>) => HTMLElement} */
export const exportButton = (...parameters) =>
  button("Export", () => openExportDialog(...parameters), { symbol: "upload" });

/**
 * @param {Goal} goal
 * @param {AbortSignal} viewSignal
 */
function openFleetExportDialog({ query, file }, viewSignal) {
  const preview = asyncSlot(viewSignal);
  const save = () =>
    download("ortvet-devices.csv", "devices", { query: mergeQuery(query, { format: "csv" }), body: file });
  openDialog("Export", [
    el("p", "quiet", "Both forms have the names of devices, and are not anonymous."),
    preview.node,
  ]);
  void preview.load("Writing the report…", async (signal) => {
    const text = await fetchText("fleet", { query: mergeQuery(query, { format: "markdown" }), body: file, signal });
    return [
      markdownPreview(text),
      el(
        "div",
        "row",
        button("Copy as Markdown", () => copy(text), { symbol: "copy", look: "primary" }),
        button("Download each device's answer as CSV", asyncHandler(save), { symbol: "download" }),
      ),
    ];
  });
}

/** @type {(...parameters: Parameters<typeof openFleetExportDialog>) => HTMLElement} */
export const fleetExportButton = (...parameters) =>
  button("Export", () => openFleetExportDialog(...parameters), { symbol: "upload" });
