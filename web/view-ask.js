// "Can it run this?", put to one machine or to a fleet.
import { ask } from "./api.js";
import { causesSection } from "./causes.js";
import { curlSection } from "./curl.js";
import { el, fill } from "./dom.js";
import { environmentsSection } from "./environments.js";
import { field, select, textInput } from "./fields.js";
import { findingsSection } from "./findings.js";
import { fleetVerdict } from "./fleet-health.js";
import { goalDetails } from "./goal-details.js";
import { goalForm } from "./goal-form.js";
import { goalOf } from "./goal.js";
import { callout, pageTitle, placeholder } from "./parts.js";
import { slot } from "./pending.js";
import { planSection } from "./plan.js";
import { merged } from "./query.js";
import { currentPlace, href } from "./router.js";
import { exportButton } from "./share.js";
import { verdict } from "./status.js";

/**
 * @import {Child} from "./dom.js"
 * @import {Goal} from "./goal.js"
 * @import {Environment, FleetReport, Report, View, Visit} from "./types.js"
 */

const HEADLINES = { ok: "Yes", warning: "Yes, with warnings", unknown: "It could not be checked", error: "No" };

/** @type {[string, string][]} */
const QUANTIFIERS = [
  ["any", "Any one is enough"],
  ["all", "All that hold ONNX Runtime"],
];

/**
 * @param {Visit} visit
 * @param {Goal} goal From the address, which is answered at once if it asks anything.
 * @param {Child} scope
 * @param {string} gate The route that gives the same answer to CI.
 * @param {(goal: Goal, signal: AbortSignal) => Promise<Child>} answer
 */
function questionAndAnswer({ about, query, signal }, goal, scope, gate, answer) {
  const curl = el("div", "");
  const result = slot(
    signal,
    goal.lostModel &&
      callout(
        "info",
        "This link asks about ",
        el("strong", "", goal.lostModel),
        ". A link cannot carry a file, so drop that model here and press Check.",
      ),
    el(
      "div",
      "card dashed",
      placeholder(
        "unknown",
        el("h2", "", "Say what you need"),
        "Pick providers, drop a model, or name packages or build flags. Nothing is installed or built, and a model is read but never run.",
      ),
    ),
  );
  /** @param {Goal} asked */
  const load = (asked) => {
    fill(curl, curlSection(about, gate, asked));
    return result.load(asked.model ? `Reading ${asked.model.name}…` : "Checking…", (signal) => answer(asked, signal));
  };
  /** @param {Goal} asked */
  const submit = async (asked) => {
    const address = href(currentPlace().path, asked.address);
    if (address !== location.hash) history.pushState(null, "", address);
    await load(asked);
    result.reveal();
  };
  if (goalOf(query).address.toString() && !goal.lostModel) void load(goal).then(result.reveal);
  return el("div", "with-form question", goalForm(about, goal, scope, submit), result.node, curl);
}

/**
 * A report and a gate choose differently when none is named, so the page always names one.
 * @param {Environment[]} environments
 */
function usualEnvironment(environments) {
  const holders = environments.filter(({ runtime }) => runtime);
  return (environments.find(({ chosen }) => chosen) ?? (holders.length === 1 ? holders[0] : null))?.id ?? "any";
}

/** @type {View} */
export async function askMachineView(visit) {
  const { about, base, query, signal } = visit;
  const { environments } = /** @type {Report} */ (
    await ask(`${base}report`, { query: { environment: about.kind === "hub" && "all" }, signal })
  );
  const environment = query.get("environment") ?? usualEnvironment(environments);
  const choices = environments.map(({ id, path }) => /** @type {[string, string]} */ ([id, path]));
  const scope = field("Environment", select([...choices, ...QUANTIFIERS], environment, { name: "environment" }));

  /** @type {(goal: Goal, signal: AbortSignal) => Promise<Child>} */
  const answer = async (goal, signal) => {
    const report = /** @type {Report} */ (await ask(`${base}report`, { query: goal.query, body: goal.model, signal }));
    // The providers of today say nothing about what is yet to be installed or built.
    const looksAhead = report.environments.some(({ install, build }) => install.length > 0 || build);
    return [
      verdict({
        status: report.status,
        headline: HEADLINES[report.status],
        summary: report.summary,
        actions: exportButton(visit, goal.query, goal.model),
      }),
      planSection(report),
      findingsSection(report),
      goalDetails(report),
      !looksAhead && report.environments.length > 0 && environmentsSection(report),
    ];
  };
  return [
    pageTitle("Can it run this?", "Ask about a provider, a model, an install or a build before you spend time on it."),
    questionAndAnswer(visit, goalOf(merged(query, { environment })), scope, `${base}gate`, answer),
  ];
}

/** @type {View} */
export async function askFleetView(visit) {
  const { query } = visit;
  const scope = [
    field(
      "Only devices labelled",
      textInput({
        name: "label",
        class: "mono",
        placeholder: "site=lab2, role=edge",
        value: query.getAll("label").join(", "),
      }),
    ),
    field(
      "Environment",
      select([["", "Each device's default"], ...QUANTIFIERS], query.get("environment") ?? "", { name: "environment" }),
    ),
  ];
  /** @type {(goal: Goal, signal: AbortSignal) => Promise<Child>} */
  const answer = async (goal, signal) => {
    const fleet = /** @type {FleetReport} */ (await ask("fleet", { query: goal.query, body: goal.model, signal }));
    return [
      fleetVerdict(fleet, goal.address, "question"),
      causesSection("What stands in the way", fleet, goal.address),
    ];
  };
  return [
    pageTitle(
      "Which devices can run this?",
      "The hub answers from each device's latest snapshot, and touches none of them.",
    ),
    questionAndAnswer(visit, goalOf(query), scope, "fleet/gate", answer),
  ];
}
