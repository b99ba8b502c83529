import { el } from "../lib/dom.js";
import { date } from "../lib/time.js";
import { icon } from "./icons.js";
import { STATUS_WORDS } from "./status.js";

/** @import {TimelineEntry} from "ortvet/daemon" */

/**
 * @param {TimelineEntry} entry
 * @param {() => void} onclick
 */
export function timelineItem({ id, status, first_probed_at, what_changed, environments }, onclick) {
  return el(
    "li",
    status,
    el(
      "button",
      { type: "button", "data-snapshot": id, onclick },
      icon(status),
      el(
        "span",
        "",
        el(
          "span",
          "spread",
          el("span", "", el("strong", "", STATUS_WORDS[status]), " ", el("span", "quiet", `#${id}`)),
          " ",
          el("span", "quiet small", date(first_probed_at)),
        ),
        " ",
        el("span", "small change", what_changed ?? "The oldest stored snapshot"),
        environments.length > 0 && [
          " ",
          el("span", "quiet small change", "in ", el("span", "mono", environments.join(", "))),
        ],
      ),
    ),
  );
}

/**
 * @param {HTMLElement} list
 * @param {string} id
 */
export function markCurrent(list, id) {
  for (const item of list.querySelectorAll("button"))
    item.setAttribute("aria-current", String(item.dataset.snapshot === id));
}
