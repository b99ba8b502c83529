// Taking a report or a snapshot elsewhere. What would leave is shown first, and is anonymous unless the user says otherwise.
import { askText, download } from "./api.js";
import { copy } from "./clipboard.js";
import { openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { checkbox } from "./fields.js";
import { button } from "./parts.js";
import { action, slot } from "./pending.js";
import { merged } from "./query.js";

/** @import {Visit} from "./types.js" */

/**
 * @param {Visit} visit
 * @param {URLSearchParams} question
 * @param {File | null} model
 */
function openSharing({ base, signal }, question, model) {
  const preview = slot(signal);
  const anonymous = checkbox(
    [el("span", "strong", "Anonymous"), ": without user names, host names and serial numbers"],
    { checked: true, onchange: load },
  );
  const privacy = () => ({ anonymous: anonymous.input.checked && "true" });
  const save = () => {
    const name = `ortvet-snapshot${anonymous.input.checked ? "-anonymous" : ""}.json`;
    return download(name, `${base}snapshots/${question.get("snapshot") ?? "latest"}`, { query: privacy() });
  };

  function load() {
    void preview.load("Writing the report…", async (signal) => {
      // It is fetched ahead, as a browser lets a page copy only right upon a click.
      const text = await askText(`${base}report`, {
        query: merged(question, privacy(), { format: "markdown" }),
        body: model,
        signal,
      });
      return [
        el("pre", { class: "preview", tabindex: 0, role: "group", "aria-label": "The report as Markdown" }, text),
        el(
          "div",
          "row",
          button("Copy as Markdown", () => copy(text), { symbol: "copy", look: "primary" }),
          button("Download the snapshot", action(save), { symbol: "download" }),
        ),
      ];
    });
  }

  openDialog(
    "Export",
    el(
      "p",
      "quiet",
      "The Markdown fits a bug report. The snapshot lets someone else diagnose this machine, or compare it with theirs.",
    ),
    anonymous.node,
    preview.node,
  );
  load();
}

/** @type {(...parameters: Parameters<typeof openSharing>) => HTMLElement} */
export const exportButton = (...parameters) => button("Export", () => openSharing(...parameters), { symbol: "upload" });
