import { ask } from "./api.js";
import { causesSection } from "./causes.js";
import { el } from "./dom.js";
import { select } from "./fields.js";
import { fleetVerdict } from "./fleet-health.js";
import { joining } from "./joining.js";
import { placeholder } from "./parts.js";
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
    return placeholder("devices", el("h1", "", "No device has joined yet"), ...joining());
  }
  const causes = causesSection("Top causes", fleet, labels);
  const rest = [regressionsSection(regressions.items), spreadSection(fleet)];
  return [banner, causes ? el("div", "with-aside", causes, el("div", "stack loose", rest)) : rest];
}
