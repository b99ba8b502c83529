import { ask } from "./api.js";
import { causesSection } from "./causes.js";
import { el } from "./dom.js";
import { select } from "./fields.js";
import { fleetVerdict } from "./fleet-health.js";
import { joinCommand } from "./joining.js";
import { placeholder, prose, section } from "./parts.js";
import { merged, picked } from "./query.js";
import { regressionsSection } from "./regressions.js";
import { href } from "./router.js";
import { spreadSection } from "./spread.js";
import { watched } from "./watch.js";

/** @import {FleetReport, Listing, Regression, View} from "./types.js" */

const REGRESSIONS = 8;

/**
 * @param {FleetReport} fleet
 * @param {URLSearchParams} labels Those in force.
 */
function labelFilter({ spread }, labels) {
  const current = labels.getAll("label").join(", ");
  if (spread.labels.length === 0 && !current) return null;
  const choices = spread.labels.map(({ value }) => /** @type {[string, string]} */ ([value, value]));
  const onchange = () => location.assign(href("", { label: control.value }));
  const control = select([["", "All devices"], ...choices], current, { "aria-label": "Filter by label", onchange });
  return control;
}

/** @type {View} */
export async function fleetView({ query, signal }) {
  const labels = picked(query, ["label"]);
  const [fleet, regressions] = await Promise.all([
    watched("fleet", { query: labels, signal }, (/** @type {FleetReport} */ answer) => [
      answer.counts,
      answer.causes.map(({ id, devices }) => [id, devices]),
    ]),
    /** @type {Promise<Listing<Regression>>} */ (
      ask("regressions", { query: merged(labels, { limit: REGRESSIONS }), signal })
    ),
  ]);
  const banner = fleetVerdict(fleet, labels, "health", labelFilter(fleet, labels));
  if (fleet.devices === 0) {
    if (labels.has("label")) return banner;
    const advice = prose(
      "Copy the file `join-token` from the hub's state folder to a machine, or set `ORTVET_JOIN_TOKEN` there, and run:",
    );
    return placeholder("devices", el("h1", "", "No device has joined yet"), advice, joinCommand());
  }
  const causes =
    causesSection("Top causes", fleet, labels) ??
    section("Top causes", null, el("p", "card quiet small", "No device has an error or a warning."));
  return [banner, el("div", "with-aside", causes, regressionsSection(regressions.items)), spreadSection(fleet)];
}
