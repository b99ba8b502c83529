import { el } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { tags } from "./common.js";
import { badge } from "./status.js";

/**
 * @import {ProviderVerdict} from "ortvet/daemon"
 * @import {Tone} from "./status.js"
 */

/** @type {Record<ProviderVerdict["state"], [Tone, string]>} */
const STATES = {
  verified: ["ok", "Works"],
  broken: ["error", "Broken"],
  unverified: ["unknown", "Unknown"],
  absent: ["idle", "Not installed"],
};

const STAGES = {
  libraries: "All libraries that the provider needs are found",
  device: "This user can open a supported device",
  session: "A session is created with the provider",
  placement: "The model's nodes are assigned to the provider",
  output: "The outputs are correct",
};

/** @param {ProviderVerdict} provider */
export const stateBadge = ({ state }) => badge(...STATES[state]);

/**
 * @param {ProviderVerdict} provider
 * @param {string} stage
 */
function outcome({ state, stage: failed, missing_libraries }, stage) {
  // An unsupported GPU is reported as the failed stage even if libraries are missing too.
  if (stage === failed || (stage === "libraries" && missing_libraries.length > 0)) return badge("error", "Failed");
  const order = Object.keys(STAGES);
  if (state === "verified" || order.indexOf(stage) < order.indexOf(failed ?? "")) return badge("ok", "Passed");
  return badge("idle", failed ? "Not reached" : "Not proven");
}

/** @param {ProviderVerdict["devices"][number]} device */
const deviceName = ({ kind, index, name }) =>
  `${index === null ? `the ${kind}` : `${kind} ${index}`}${name ? ` (${name})` : ""}`;

/** @param {ProviderVerdict} provider */
export function providerStages(provider) {
  const { state, reason, devices, after_import, missing_libraries } = provider;
  /** @param {[string, string]} stage */
  const item = ([stage, meaning]) =>
    el(
      "li",
      "stack tight",
      el(
        "div",
        "spread",
        el("div", "", el("p", "strong", capitalised(stage)), el("p", "quiet small", meaning)),
        outcome(provider, stage),
      ),
      stage === "libraries" &&
        missing_libraries.length > 0 && [el("p", "small", "Missing libraries"), tags(missing_libraries)],
    );
  const where = devices.length > 0 ? ` It ran on ${devices.map(deviceName).join(", and on ")}.` : "";
  const condition = after_import ? ` Your program must import ${after_import} first.` : "";
  const success = `A model ran on this provider and gave correct outputs.${where}${condition}`;
  return [
    el("p", "", stateBadge(provider), " ", reason ?? (state === "verified" && success)),
    state !== "absent" && el("ol", "stages", Object.entries(STAGES).map(item)),
  ];
}
