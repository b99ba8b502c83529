import { asyncHandler } from "../components/async.js";
import { button, pageTitle, placeholder, section } from "../components/common.js";
import { eventItem, webhooksSection } from "../components/events.js";
import { checkbox, select } from "../components/fields.js";
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { fetchAndPoll } from "../lib/polling.js";
import { mergeQuery, pickQuery } from "../lib/query.js";
import { href } from "../lib/router.js";

/**
 * @import {Answer} from "../lib/api.js"
 * @import {View} from "./pages.js"
 */

const PAGE = 30;

/** @type {View} */
export async function eventsView({ about, query, signal }) {
  const filter = pickQuery(query, ["open", "profile", "device", "label", "kind"]);
  /** @type {(cursor: string | null) => Promise<Answer<"get_events">>} */
  const fetchEvents = (cursor) => fetchJson("events", { query: mergeQuery(filter, { limit: PAGE, cursor }), signal });
  const fetchWebhooks = () => /** @type {Promise<Answer<"get_webhooks">>} */ (fetchJson("webhooks", { signal }));
  const [first, webhooks] = await fetchAndPoll(
    () => Promise.all([fetchEvents(null), fetchWebhooks()]),
    signal,
    ([events, hooks]) => [events.items, hooks.items.map(({ problem, pending }) => [problem !== null, pending])],
  );

  let cursor = first.next;
  const list = el("ul", "card flush divided", first.items.map(eventItem));
  const loadOlder = async () => {
    const page = await fetchEvents(cursor);
    list.append(...page.items.map(eventItem));
    older.hidden = !(cursor = page.next);
  };
  const older = Object.assign(button("Show older", asyncHandler(loadOlder)), { hidden: !cursor });

  const onchange = () =>
    location.assign(href("events", mergeQuery(filter, { open: open.input.checked && "true", profile: policy.value })));
  const open = checkbox("Only those still open", { checked: filter.has("open"), onchange });
  const names = about.profiles.map((name) => /** @type {[string, string]} */ ([name, name]));
  const policy = select([["", "All policies"], ...names], filter.get("profile") ?? "", {
    "aria-label": "Filter by policy",
    onchange,
  });
  const nothing = placeholder(
    "clock",
    el("h3", "", filter.has("open") ? "No event is open" : "No event yet"),
    "An event is raised when a device regresses, recovers or goes silent.",
  );
  return [
    pageTitle("Events", "Which devices regressed, recovered or went silent, and why."),
    el(
      "div",
      "with-aside",
      section(
        "Newest first",
        el("div", "row", open.node, names.length > 0 && policy),
        first.items.length > 0 ? list : el("div", "card dashed", nothing),
        older,
      ),
      webhooksSection(webhooks.items),
    ),
  ];
}
