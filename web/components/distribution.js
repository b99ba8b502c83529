import { el } from "../lib/dom.js";
import { formatNumber, providerLabel } from "../lib/format.js";
import { bar, barRow } from "./bars.js";
import { disclosure, panel, section } from "./common.js";

/** @import {FleetReport, Share} from "ortvet/hub" */

const VISIBLE_ROWS = 6;

/**
 * @param {string} title
 * @param {Share[]} shares
 * @param {number} total
 */
function chart(title, shares, total) {
  if (shares.length === 0) return null;
  const rows = shares.map(({ value, devices }) => barRow(value, formatNumber(devices), bar(devices / total)));
  const rest = rows.splice(VISIBLE_ROWS);
  return panel(
    title,
    el("ul", "shares", rows),
    rest.length > 0 && disclosure(`${rest.length} more`, el("ul", "shares", rest)),
  );
}

/** @param {FleetReport} fleet */
export function distributionSection({ spread, devices }) {
  const providers = spread.providers.map((share) => ({ ...share, value: providerLabel(share.value) }));
  const charts = Object.entries({
    Runtimes: spread.runtimes,
    "Providers that work": providers,
    Pythons: spread.pythons,
    Architectures: spread.architectures,
    Systems: spread.systems,
    Labels: spread.labels,
  });
  return section(
    "Distribution",
    el("span", "quiet small", "Number of devices"),
    el(
      "div",
      "card panels small",
      charts.map(([title, shares]) => chart(title, shares, devices)),
    ),
  );
}
