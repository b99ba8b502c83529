import { asyncHandler, asyncSlot } from "../components/async.js";
import { button, link, pageTitle, placeholder, section, withInlineCode } from "../components/common.js";
import { diffView } from "../components/diff.js";
import { field, filePicker, select } from "../components/fields.js";
import { foreignDiffView } from "../components/foreign-diff.js";
import { STATUS_WORDS } from "../components/status.js";
import { markCurrent, timelineItem } from "../components/timeline.js";
import { fetchJson } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { dateText } from "../lib/format.js";
import { poll } from "../lib/polling.js";
import { currentRoute, href, redraw, updateQuery } from "../lib/router.js";

/**
 * @import {Diff, TimelineEntry} from "ortvet/daemon"
 * @import {Pair} from "../components/foreign-diff.js"
 * @import {Answer} from "../lib/api.js"
 * @import {View} from "./pages.js"
 */

const PAGE = 20;

/** @type {View} */
export async function historyView({ base, query, signal }) {
  /** @type {TimelineEntry[]} */
  const entries = [];
  /** @type {string | null} */
  let cursor = null;
  /** @type {File | null} Another machine's snapshot, which replaces `from`. */
  let otherSnapshot = null;
  /** @type {Pair | null} */
  let environments = null;
  // Where `from` is empty, the API takes the snapshot before `to`.
  const pair = { from: query.get("from") ?? "", to: query.get("to") ?? "" };

  const list = el("ol", "timeline");
  const older = button("Show older", asyncHandler(loadOlder));
  const choosers = el("div", "choosers");
  const comparison = el("div", "stack loose");
  const result = asyncSlot(signal);
  const picker = filePicker("another machine's snapshot", comparison, (file) => {
    [otherSnapshot, environments] = [file, null];
    drawChoosers();
    void compare();
  });

  /** @type {(cursor: string | null) => Promise<Answer<"get_snapshots">>} */
  const fetchPage = (cursor) => fetchJson(`${base}snapshots`, { query: { limit: PAGE, cursor }, signal });

  async function loadOlder() {
    const page = await fetchPage(cursor);
    entries.push(...page.items);
    cursor = page.next;
    pair.to ||= String(entries[0]?.id ?? "");
    older.hidden = !cursor;
    list.append(...page.items.map((entry) => timelineItem(entry, () => pick(entry))));
    drawChoosers();
  }

  /** @param {TimelineEntry} entry */
  async function pick({ id }) {
    Object.assign(pair, { from: "", to: String(id) });
    drawChoosers();
    updateQuery(pair);
    await compare();
    result.reveal();
  }

  function drawChoosers() {
    /** @type {[string, string][]} */
    const choices = entries.map(({ id, status, first_probed_at }) => [
      String(id),
      `#${id} · ${STATUS_WORDS[status]} · ${dateText(first_probed_at)}`,
    ]);
    /** @type {(side: "from" | "to", choices: [string, string][]) => HTMLElement} */
    const chooser = (side, choices) => {
      const onchange = () => {
        pair[side] = control.value;
        updateQuery(pair);
        void compare();
      };
      const control = select(choices, pair[side], { onchange });
      return field(side === "from" ? "Compare from" : "Compare to", control);
    };
    fill(
      choosers,
      entries.length > 1 && [
        !otherSnapshot && chooser("from", [["", "The previous snapshot"], ...choices]),
        chooser("to", choices),
      ],
    );
  }

  function nothingBefore() {
    const text =
      entries.length > 1
        ? "No older snapshot is stored. "
        : "A snapshot is added whenever a package, a library, a driver or a device changes. ";
    const report = pair.to && link(href(base, { snapshot: pair.to }), "See this snapshot's report");
    return el(
      "div",
      "card dashed",
      placeholder(
        "clock",
        el("h2", "", "Nothing earlier to compare with"),
        [entries.length > 0 && text, "Drop the snapshot of a working machine to see how this machine differs."],
        report,
      ),
    );
  }

  /** @param {Pair} chosen */
  function choose(chosen) {
    environments = chosen;
    void compare().then(result.reveal);
  }

  /**
   * Adds what is new without drawing the page again, so that a dropped snapshot stays.
   * @param {TimelineEntry[]} newest
   */
  function addNewer(newest) {
    const newer = newest.filter(({ id }) => id > (entries[0]?.id ?? 0));
    if (newer.length === 0) return;
    if (entries.length === 0 || newer.length === newest.length) return redraw();
    entries.unshift(...newer);
    list.prepend(...newer.map((entry) => timelineItem(entry, () => pick(entry))));
    // A comparison that the user did not choose follows the newest snapshot.
    if (!currentRoute().query.has("to")) pair.to = String(newer[0].id);
    drawChoosers();
    void compare();
  }

  /** @returns {Promise<void>} */
  function compare() {
    markCurrent(list, pair.to);
    const isOldest = !cursor && pair.to === String(entries.at(-1)?.id ?? "");
    return result.load("Comparing…", async (signal) => {
      if (!otherSnapshot && !pair.from && isOldest) return nothingBefore();
      const timeOf = (/** @type {number} */ id) => entries.find((entry) => entry.id === id)?.first_probed_at;
      if (otherSnapshot)
        return foreignDiffView(
          { base, snapshot: otherSnapshot, to: pair.to, pair: environments },
          choose,
          timeOf,
          signal,
        );
      return diffView(/** @type {Diff} */ (await fetchJson(`${base}diff`, { query: pair, signal })), base, timeOf);
    });
  }

  await loadOlder();
  poll(
    () => fetchPage(null),
    signal,
    ({ items }) => addNewer(items),
  );
  void compare();
  return [
    pageTitle("History", "What changed on this machine, and what each change caused."),
    el(
      "div",
      "with-form",
      section(
        "Timeline",
        null,
        entries.length > 0 ? el("div", "card flush", list) : el("p", "card quiet", "No snapshot has been stored yet."),
        older,
      ),
      fill(
        comparison,
        section(
          "Comparison",
          null,
          choosers,
          picker.node,
          el(
            "p",
            "quiet small",
            withInlineCode(
              "To make a snapshot, run `ortvet snapshot > snapshot.json` on the other machine, or use Export on its dashboard.",
            ),
          ),
        ),
        result.node,
      ),
    ),
  ];
}
