import { asyncSlot } from "../components/async.js";
import { causesSection } from "../components/causes.js";
import { placeholder } from "../components/common.js";
import { distributionSection } from "../components/distribution.js";
import { enrollHint } from "../components/enroll-hint.js";
import { select, textInput } from "../components/fields.js";
import { fleetVerdict } from "../components/fleet-health.js";
import { regressionsSection } from "../components/regressions.js";
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { fetchAndPoll } from "../lib/polling.js";
import { pickQuery } from "../lib/query.js";
import { href } from "../lib/router.js";

/**
 * @import {FleetReport} from "ortvet/hub"
 * @import {Answer} from "../lib/api.js"
 * @import {View} from "./pages.js"
 */

const MOST_LABELS = 1000;

/**
 * @param {Answer<"get_labels">} known
 * @param {URLSearchParams} labels The active filters.
 */
function labelFilter({ items, next }, labels) {
  const current = labels.getAll("label").join(", ");
  if (items.length === 0 && !current) return null;
  /** @returns {void} */
  const onchange = () => location.assign(href("", { label: control.value.trim().split(/\s*,\s*/) }));
  const attributes = { "aria-label": "Filter by label", onchange };
  const choices = items.map(({ value }) => /** @type {[string, string]} */ ([value, value]));
  // With too many labels for a list, the user types one.
  const control = next
    ? textInput({ ...attributes, value: current, placeholder: `Filter by label, such as ${items[0].value}` })
    : select([["", "All devices"], ...choices], current, attributes);
  return el("div", "field", control);
}

/** @type {View} */
export async function fleetView({ query, signal }) {
  const labels = pickQuery(query, ["label"]);
  const fetchFleet = () => /** @type {Promise<FleetReport>} */ (fetchJson("fleet", { query: labels, signal }));
  const fleet = await fetchAndPoll(fetchFleet, signal, (answer) => [
    answer.counts,
    answer.causes.map(({ id, devices }) => [id, devices]),
    answer.spread,
  ]);
  // Counting the labels of a large fleet takes longer than its verdict, so the filter comes afterwards.
  const filter = asyncSlot(signal);
  void filter.load(null, async (signal) =>
    labelFilter(await fetchJson("labels", { query: { limit: MOST_LABELS }, signal }), labels),
  );
  const banner = fleetVerdict(fleet, labels, "health", { actions: filter.node });
  if (fleet.devices === 0) {
    if (labels.has("label")) return banner;
    return placeholder("devices", el("h1", "", "No device has joined yet"), ...enrollHint());
  }
  const causes = causesSection("Top causes", fleet, labels);
  const rest = [regressionsSection(labels, signal), distributionSection(fleet)];
  return [banner, causes ? el("div", "with-aside", causes, el("div", "stack loose", rest)) : rest];
}
