import { el } from "./dom.js";
import { disclosure, panel, section } from "./parts.js";
import { figure, providerLabel } from "./words.js";

/** @import {FleetReport, Share} from "./types.js" */

const SHARES_IN_SIGHT = 6;

/**
 * @param {string} title
 * @param {Share[]} shares
 * @param {number} total
 */
function chart(title, shares, total) {
  if (shares.length === 0) return null;
  const rows = shares.map(({ value, devices }) => {
    const bar = el("span", "");
    bar.style.width = `${(100 * devices) / total}%`;
    return el("li", "", el("span", "", value), el("span", "quiet", figure(devices)), el("span", "bar", bar));
  });
  const rest = rows.splice(SHARES_IN_SIGHT);
  return panel(
    title,
    el("ul", "shares", rows),
    rest.length > 0 && disclosure(`${rest.length} more`, el("ul", "shares", rest)),
  );
}

/** @param {FleetReport} fleet */
export function spreadSection({ spread, devices }) {
  const providers = spread.providers.map((share) => ({ ...share, value: providerLabel(share.value) }));
  const charts = Object.entries({
    Runtimes: spread.runtimes,
    "Verified providers": providers,
    Pythons: spread.pythons,
    Architectures: spread.architectures,
    Systems: spread.systems,
    Labels: spread.labels,
  });
  return section(
    "Spread",
    el("span", "quiet small", "Numbers of devices"),
    el(
      "div",
      "card panels small",
      charts.map(([title, shares]) => chart(title, shares, devices)),
    ),
  );
}
