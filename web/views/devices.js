// The hub searches and pages, so the browser holds only one page of a large fleet.
import { asyncHandler, asyncSlot } from "../components/async.js";
import { isQuestion } from "../components/causes.js";
import { button, callout, link, pageTitle, placeholder } from "../components/common.js";
import { deviceTable } from "../components/device-table.js";
import { field, form, select, textInput } from "../components/fields.js";
import { catalogueEntry } from "../components/finding-explanation.js";
import { icon } from "../components/icons.js";
import { ANSWER_WORDS, STATUS_WORDS } from "../components/status.js";
import { download, fetchJson } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { counted, providerLabel } from "../lib/format.js";
import { goalOf, goalText } from "../lib/goal.js";
import { fetchAndPoll } from "../lib/polling.js";
import { mergeQuery, pickQuery } from "../lib/query.js";
import { currentRoute, href, updateQuery } from "../lib/router.js";

/**
 * @import {Goal} from "../lib/goal.js"
 * @import {Query} from "../lib/query.js"
 * @import {DevicePage} from "ortvet/hub"
 * @import {View} from "./pages.js"
 */

const PAGE = 50;
const SEARCH_DELAY = 200;
const REDRAW_AFTER = 120_000;

/** @param {Goal} goal */
function filters(goal) {
  const chosen = pickQuery(currentRoute().query, ["q", "status", "cause", "provider", "revoked"]);
  const isAny = ["status", "cause", "provider", "revoked"].every((name) => !chosen.has(name));
  return mergeQuery(goal.query, chosen, { all: isAny && "true" });
}

/**
 * @param {Goal} goal
 * @param {Query} page
 * @param {AbortSignal} signal
 * @returns {Promise<DevicePage>}
 */
const fetchDevices = (goal, page, signal) =>
  fetchJson("devices", { query: mergeQuery(filters(goal), page), body: goal.file, signal });

/**
 * Counting a large fleet takes longer than a page of it, so the total comes afterwards.
 * @param {Goal} goal
 * @param {number} shown
 * @param {boolean} isAll
 * @param {AbortSignal} signal
 */
function totalText(goal, shown, isAll, signal) {
  const node = el(
    "p",
    { class: "quiet small", role: "status" },
    `${counted(shown, "device")}${isAll ? "" : " on this page"}`,
  );
  if (isAll) return node;
  fetchDevices(goal, { limit: 1, total: "true" }, signal).then(
    ({ total }) => fill(node, `${shown} of ${counted(total ?? 0, "device")}`),
    () => null,
  );
  return node;
}

/**
 * The filters that came with a link, each as a button that removes the filter.
 * @param {URLSearchParams} query
 * @param {Goal} goal
 */
async function inheritedFilters(query, goal) {
  /** @type {(text: string, without: Query) => HTMLElement} */
  const chip = (text, without) => {
    const onclick = () => location.assign(href("devices", mergeQuery(currentRoute().query, without, { cursor: null })));
    return el(
      "button",
      { type: "button", class: "filter", "aria-label": `Remove the filter ${text}`, onclick },
      text,
      icon("close"),
    );
  };
  const [cause, provider, labels] = [query.get("cause"), query.get("provider"), query.getAll("label")];
  const question = [...goal.address.keys()].filter((name) => name !== "label");
  const causeName = cause && ((await catalogueEntry(cause))?.summary ?? cause);
  return el(
    "div",
    "row tight",
    question.length > 0 &&
      chip(goalText(goal) || "another environment", Object.fromEntries(question.map((name) => [name, null]))),
    causeName &&
      chip(provider ? `${providerLabel(provider)}: ${causeName}` : causeName, { cause: null, provider: null }),
    labels.map((label) => chip(label, { label: labels.filter((other) => other !== label) })),
  );
}

/** @type {View} */
export async function devicesView({ query, signal }) {
  const goal = goalOf(query);
  const lead = "Every machine that reports to this hub, by name.";
  if (goal.missingFile)
    return [
      pageTitle("Devices", lead),
      callout(
        "info",
        `This list is about ${goal.missingFile}, and a link cannot carry a file. `,
        link(href("ask", goal.address), "Drop the file again"),
      ),
    ];

  const result = asyncSlot(signal);
  /**
   * @param {(string | null)[]} cursors The cursor of each page up to this one.
   * @returns {Promise<void>}
   */
  const show = (cursors) => {
    const cursor = cursors.at(-1) ?? null;
    const goToPage = (/** @type {typeof cursors} */ to) => async () => {
      await show(to);
      result.reveal();
    };
    return result.load(null, async (signal) => {
      const fetchPage = () => fetchDevices(goal, { cursor, limit: PAGE }, signal);
      // A heartbeat alone is no reason to draw the list again, but "last seen" must not fall far behind.
      const drawnAt = Date.now();
      const fingerprint = (/** @type {DevicePage} */ page) =>
        page.items.map((device) => ({ ...device, seen_at: Date.now() - drawnAt > REDRAW_AFTER && device.seen_at }));
      const { items, next } = await (goal.file
        ? fetchPage()
        : fetchAndPoll(fetchPage, signal, fingerprint, () => show(cursors)));
      updateQuery({ cursor });
      const paging = [
        cursor && button(cursors.length > 1 ? "Previous" : "First page", goToPage(cursors.slice(0, -1))),
        next && button("Next", goToPage([...(cursors.length > 0 ? cursors : [null]), next])),
      ];
      return [
        items.length > 0
          ? deviceTable(items, goal.address)
          : el(
              "div",
              "card dashed",
              placeholder("search", el("h2", "", "No device matches"), "The search looks at names, ids and labels."),
            ),
        el("div", "spread", totalText(goal, items.length, !cursor && !next, signal), el("div", "row", paging)),
      ];
    });
  };

  let typing = 0;
  const apply = () => {
    clearTimeout(typing);
    if (signal.aborted) return;
    const revoked = status.value === "revoked";
    updateQuery({ q: search.value.trim(), status: !revoked && status.value, revoked: revoked && "true" });
    void show([]);
  };
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(apply, SEARCH_DELAY);
  };
  const search = textInput({ type: "search", placeholder: "Name, id or label", value: query.get("q"), oninput });
  const status = select(
    [["", "Any"], ...Object.entries(isQuestion(goal.address) ? ANSWER_WORDS : STATUS_WORDS), ["revoked", "Revoked"]],
    query.has("revoked") ? "revoked" : (query.get("status") ?? ""),
    { onchange: apply },
  );
  const save = () =>
    download("ortvet-devices.csv", "devices", {
      query: mergeQuery(filters(goal), { format: "csv" }),
      body: goal.file,
    });

  await show(query.has("cursor") ? [query.get("cursor")] : []);
  return [
    pageTitle("Devices", lead, button("Export CSV", asyncHandler(save), { symbol: "download" })),
    el(
      "div",
      "stack",
      form("filters", apply, field("Search", search), field("Status", status)),
      await inheritedFilters(query, goal),
      result.node,
    ),
  ];
}
