import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { fetchAndPoll } from "../lib/polling.js";
import { mergeQuery } from "../lib/query.js";
import { href } from "../lib/router.js";
import { ago } from "../lib/time.js";
import { asyncSlot } from "./async.js";
import { link, section } from "./common.js";
import { badge, statusChange } from "./status.js";

/**
 * @import {Answer} from "../lib/api.js"
 * @import {Regression} from "ortvet/hub"
 */

const SHOWN = 8;

/** @param {Regression} regression */
function item({ at, causes, change, was, became, devices, recovered, device, from, to }) {
  const state =
    recovered === devices
      ? badge("ok", "Recovered")
      : was === became
        ? badge("warning", "Regressed")
        : statusChange(was, became);
  return el(
    "li",
    "stack tight small",
    el("div", "spread", state, el("span", "quiet", ago(at))),
    el("p", "strong", causes[0]?.title),
    change && el("p", "", change),
    el(
      "p",
      "quiet",
      link(href(`devices/${device.id}/`), device.name),
      devices > 1 && ` and ${counted(devices - 1, "other")}`,
      recovered > 0 && recovered < devices && `, of which ${recovered} recovered`,
      " · ",
      link(href(`devices/${device.id}/history`, { from, to }), "See the change"),
    ),
  );
}

/**
 * In a large fleet the list may take a second or two, so it comes after the rest of the page.
 * @param {URLSearchParams} labels
 * @param {AbortSignal} viewSignal
 */
export function regressionsSection(labels, viewSignal) {
  const list = asyncSlot(viewSignal);
  /** @returns {Promise<void>} */
  const load = () =>
    list.load(null, async (signal) => {
      const fetchList = () =>
        /** @type {Promise<Answer<"get_regressions">>} */ (
          fetchJson("regressions", { query: mergeQuery(labels, { limit: SHOWN }), signal })
        );
      const { items } = await fetchAndPoll(fetchList, signal, (answer) => answer.items, load);
      return items.length > 0
        ? el("ul", "card flush divided", items.map(item))
        : el("p", "card quiet small", "No device has regressed.");
    });
  void load();
  return section("Recent regressions", el("span", "small", link(href("events", labels), "All events")), list.node);
}
