import { el } from "../lib/dom.js";
import { counted, listed, withLocalTimes } from "../lib/format.js";
import { href } from "../lib/router.js";
import { ago } from "../lib/time.js";
import { link, section } from "./common.js";
import { badge } from "./status.js";

/** @import {Event, WebhookState} from "ortvet/hub" */

/** @param {Event} event */
function kindBadge({ kind, became }) {
  if (kind === "recovered") return badge("ok", "Recovered");
  return kind === "silent" ? badge("unknown", "Went silent") : badge(became === "ok" ? "warning" : became, "Regressed");
}

/** @param {Event} event */
export function eventItem(event) {
  const { at, kind, device, profile, causes, change, from, to, open, recovered_at } = event;
  const base = `devices/${device.id}/`;
  return el(
    "li",
    "stack tight small",
    el(
      "div",
      "spread",
      el(
        "span",
        "row tight",
        kindBadge(event),
        el("a", { class: "strong", href: profile ? href(`${base}ask`, { profile }) : href(base) }, device.name),
        profile && el("span", "quiet", `on the policy ${profile}`),
      ),
      el("span", "row tight quiet", open && badge("info", "Still open", "clock"), ago(at)),
    ),
    causes.map(({ title }) =>
      el("p", "", kind === "recovered" && el("span", "quiet", "No longer: "), withLocalTimes(title)),
    ),
    (change || recovered_at) &&
      el(
        "p",
        "quiet",
        change && ["Change: ", to ? link(href(`${base}history`, { from, to }), change) : change, ". "],
        recovered_at && ["Recovered ", ago(recovered_at), "."],
      ),
  );
}

/** @param {WebhookState} webhook */
function webhookItem({ name, format, delivered, pending, dropped, delivered_at, problem }) {
  const state = problem
    ? badge("error", "Failing")
    : delivered_at
      ? badge("ok", "Works")
      : badge("idle", "Nothing sent yet");
  const counts = listed([
    `${counted(delivered, "message")} delivered`,
    pending > 0 && `${pending} waiting`,
    dropped > 0 && `${dropped} lost`,
  ]);
  return el(
    "li",
    "stack tight small",
    el("div", "spread", el("span", "strong", name, format === "slack" && " (chat)"), state),
    problem && el("p", "", `The last attempt failed: ${problem}.`),
    el("p", "quiet", counts, delivered_at && [" · last ", ago(delivered_at)]),
  );
}

/** @param {WebhookState[]} webhooks */
export const webhooksSection = (webhooks) =>
  section(
    "Webhooks",
    null,
    webhooks.length > 0
      ? el("ul", "card flush divided", webhooks.map(webhookItem))
      : el(
          "p",
          "card quiet small",
          "Nobody is told about these events. To change that, add ",
          el("code", "", "[[webhook]]"),
          " to the hub's settings file.",
        ),
  );
