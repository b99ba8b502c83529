// The hub searches and pages, so the browser holds one page however large the fleet.
import { ask, download } from "./api.js";
import { deviceTable } from "./device-table.js";
import { el } from "./dom.js";
import { field, form, select, textInput } from "./fields.js";
import { goalOf, goalText } from "./goal.js";
import { icon } from "./icons.js";
import { button, callout, link, pageTitle, placeholder } from "./parts.js";
import { action, slot } from "./pending.js";
import { merged, picked } from "./query.js";
import { currentPlace, href, remember } from "./router.js";
import { STATUS_WORDS } from "./status.js";
import { counted, providerLabel } from "./words.js";

/**
 * @import {Goal} from "./goal.js"
 * @import {Query} from "./query.js"
 * @import {Device, Listing, View} from "./types.js"
 */

const PAGE = 50;
const TYPING_PAUSE = 200;

/** @param {Goal} goal */
const filters = (goal) =>
  merged(goal.query, picked(currentPlace().query, ["q", "status", "cause", "provider", "revoked"]));

/**
 * The hub may stop early, even with no match yet, and give a cursor to go on from.
 * @param {Goal} goal
 * @param {string | null} cursor
 * @param {AbortSignal} signal
 */
async function fullPage(goal, cursor, signal) {
  /** @type {Listing<Device>} */
  const page = { items: [], next: cursor };
  do {
    const query = merged(filters(goal), { cursor: page.next, limit: PAGE - page.items.length });
    const part = /** @type {Listing<Device>} */ (await ask("devices", { query, body: goal.model, signal }));
    page.items.push(...part.items);
    page.next = part.next;
  } while (page.next && page.items.length < PAGE);
  return page;
}

/**
 * The filters that came with a link, each with the way to drop it.
 * @param {URLSearchParams} query
 * @param {Goal} goal
 */
function inheritedFilters(query, goal) {
  /** @type {(text: string, without: Query) => HTMLElement} */
  const chip = (text, without) => {
    const onclick = () => location.assign(href("devices", merged(currentPlace().query, without, { cursor: null })));
    return el(
      "button",
      { type: "button", class: "filter", "aria-label": `Remove the filter ${text}`, onclick },
      text,
      icon("close"),
    );
  };
  const [cause, provider, labels] = [query.get("cause"), query.get("provider"), query.getAll("label")];
  const question = [...goal.address.keys()].filter((name) => name !== "label");
  return el(
    "div",
    "row tight",
    question.length > 0 && chip(goalText(goal), Object.fromEntries(question.map((name) => [name, null]))),
    cause && chip(provider ? `${cause} (${providerLabel(provider)})` : cause, { cause: null, provider: null }),
    labels.map((label) => chip(label, { label: labels.filter((other) => other !== label) })),
  );
}

/** @type {View} */
export async function devicesView({ query, signal }) {
  const goal = goalOf(query);
  const lead = "Every machine that reports to this hub, by name.";
  if (goal.lostModel)
    return [
      pageTitle("Devices", lead),
      callout(
        "info",
        `This list is about ${goal.lostModel}, and a link cannot carry a file. `,
        link(href("ask", goal.address), "Drop the model again"),
      ),
    ];

  const result = slot(signal);
  /** @param {(string | null)[]} trail The cursor of each page up to this one. */
  const show = (trail) => {
    const cursor = trail.at(-1) ?? null;
    const turn = (/** @type {typeof trail} */ to) => async () => {
      await show(to);
      result.reveal();
    };
    return result.load(null, async (signal) => {
      const { items, next } = await fullPage(goal, cursor, signal);
      remember({ cursor });
      const paging = [
        cursor && button(trail.length > 1 ? "Previous" : "First page", turn(trail.slice(0, -1))),
        next && button("Next", turn([...(trail.length > 0 ? trail : [null]), next])),
      ];
      return [
        items.length > 0
          ? deviceTable(items, goal.address)
          : el(
              "div",
              "card dashed",
              placeholder("search", el("h2", "", "No device matches"), "The search looks at names, ids and labels."),
            ),
        el(
          "div",
          "spread",
          el(
            "p",
            { class: "quiet small", role: "status" },
            `${counted(items.length, "device")}${cursor || next ? " on this page" : ""}`,
          ),
          el("div", "row", paging),
        ),
      ];
    });
  };

  let typing = 0;
  const apply = () => {
    clearTimeout(typing);
    if (signal.aborted) return;
    const revoked = status.value === "revoked";
    remember({ q: search.value.trim(), status: !revoked && status.value, revoked: revoked && "true" });
    void show([]);
  };
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(apply, TYPING_PAUSE);
  };
  const search = textInput({ type: "search", placeholder: "Name, id or label", value: query.get("q"), oninput });
  const status = select(
    [["", "Any"], ...Object.entries(STATUS_WORDS), ["revoked", "Revoked"]],
    query.has("revoked") ? "revoked" : (query.get("status") ?? ""),
    { onchange: apply },
  );
  const save = () =>
    download("ortvet-devices.csv", "devices", { query: merged(filters(goal), { format: "csv" }), body: goal.model });

  await show(query.has("cursor") ? [query.get("cursor")] : []);
  return [
    pageTitle("Devices", lead, button("Export CSV", action(save), { symbol: "download" })),
    el(
      "div",
      "stack",
      form("filters", apply, field("Search", search), field("Status", status)),
      inheritedFilters(query, goal),
      result.node,
    ),
  ];
}
