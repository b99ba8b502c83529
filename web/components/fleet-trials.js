// A model's time on each kind of hardware in a fleet.
import { el } from "../lib/dom.js";
import { counted, fileName, formatMilliseconds, listed } from "../lib/format.js";
import { bar, barRow } from "./bars.js";
import { section } from "./common.js";
import { badge } from "./status.js";

/** @import {FleetTrial} from "ortvet/hub" */

/**
 * @param {FleetTrial} trial
 * @param {number} longest The time that fills a bar.
 */
function providerItem({ provider, ran, failed, by_hardware }, longest) {
  const rows = [...by_hardware]
    .sort((one, other) => one.p50_ms.median - other.p50_ms.median)
    .map(({ hardware, devices, p50_ms: { fastest, median, slowest } }) =>
      barRow(
        [hardware, " ", el("span", "quiet", counted(devices, "device"))],
        listed(
          [
            formatMilliseconds(median),
            fastest < slowest && `${formatMilliseconds(fastest)} to ${formatMilliseconds(slowest)}`,
          ],
          " · ",
        ),
        bar(median / longest, slowest / longest),
      ),
    );
  const outcomes = [
    ran > 0 && badge("ok", `Ran on ${counted(ran, "device")}`),
    failed > 0 && badge("error", `Failed on ${counted(failed, "device")}`),
  ];
  return el(
    "li",
    "stack tight small",
    el("div", "spread", el("h3", "", provider), el("span", "row tight", outcomes)),
    rows.length > 0 && el("ul", "shares", rows),
  );
}

/** @param {FleetTrial[]} all */
export const latencySections = (all) =>
  [...new Set(all.map(({ model }) => model))].map((model) => {
    const trials = all.filter((trial) => trial.model === model);
    const longest = Math.max(...trials.map(({ p50_ms }) => p50_ms?.slowest ?? 0));
    return section(
      `Time per run of ${fileName(model)}`,
      el("span", "quiet small", "The median device, and the slowest"),
      el(
        "ul",
        "card flush divided",
        trials.map((trial) => providerItem(trial, longest)),
      ),
    );
  });
