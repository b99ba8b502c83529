// "Can it run this?", for one machine or for a fleet.
import { causesSection, upgradesSection } from "../components/causes.js";
import { pageTitle } from "../components/common.js";
import { environmentsSection } from "../components/environments.js";
import { exportButton, fleetExportButton } from "../components/export.js";
import { field, select, textInput } from "../components/fields.js";
import { findingsSection } from "../components/findings.js";
import { fleetVerdict } from "../components/fleet-health.js";
import { latencySections } from "../components/fleet-trials.js";
import { goalDetails } from "../components/goal-details.js";
import { planSection } from "../components/plan.js";
import { platformsSection } from "../components/platform-grid.js";
import { questionAndAnswer } from "../components/question.js";
import { ANSWER_WORDS, answerBadge, verdict } from "../components/status.js";
import { trialSections } from "../components/trials.js";
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { listed } from "../lib/format.js";
import { goalOf, goalText } from "../lib/goal.js";
import { fetchAndPoll, refreshWhenMachineChanges } from "../lib/polling.js";
import { mergeQuery } from "../lib/query.js";
import { fetchReport, relevantEnvironments } from "../lib/report.js";

/**
 * @import {Answerer} from "../components/question.js"
 * @import {FleetReport} from "ortvet/hub"
 * @import {View} from "./pages.js"
 */

const NO_GOAL = "what is installed";

/** @type {[string, string][]} */
const ANY_OR_ALL = [
  ["any", "Any one is enough"],
  ["all", "All that have ONNX Runtime"],
];

/** @type {[string, string][]} */
const BY_PROFILE = [["", "As the profile says"]];

/** @type {View} */
export async function askMachineView(visit) {
  const { about, base, query, signal } = visit;
  const machine = await fetchReport(`${base}report`, { query: { environment: about.kind === "hub" && "all" }, signal });
  // A report and a gate have different defaults, so the page always names an environment.
  // A profile may name its own.
  const environment =
    query.get("environment") ?? (query.has("profile") ? "" : null) ?? machine.default_environment ?? "any";
  const choices = machine.report.environments.map(({ id, path }) => /** @type {[string, string]} */ ([id, path]));
  const scope = field(
    "Environment",
    select([...(about.profiles.length > 0 ? BY_PROFILE : []), ...choices, ...ANY_OR_ALL], environment, {
      name: "environment",
    }),
  );

  /** @type {Answerer} */
  const answer = async (goal, signal, askAgain) => {
    const fetchAnswer = () => fetchReport(`${base}report`, { query: goal.query, body: goal.file, signal });
    const result = await (goal.file
      ? fetchAnswer()
      : fetchAndPoll(fetchAnswer, signal, (now) => [now.snapshot, now.report.summary], askAgain));
    if (goal.file) refreshWhenMachineChanges(base, result.snapshot, signal, askAgain);
    const { report } = result;
    const paths = listed(relevantEnvironments(result).map(({ path }) => path));
    // The current providers say nothing about a future install or build.
    const isInstallOrBuild = report.environments.some(({ install, build }) => install.length > 0 || build);
    return [
      verdict({
        status: report.status,
        headline: ANSWER_WORDS[report.status],
        summary: report.summary,
        details: [`About ${goalText(goal) || NO_GOAL}`, paths && [", in ", el("span", "mono", paths)]],
        actions: exportButton(visit, goal.query, goal.file),
      }),
      trialSections(report),
      planSection(report, goal),
      findingsSection(result),
      goal.query.has("file") && platformsSection(goal, signal),
      goalDetails(result),
      !isInstallOrBuild && report.environments.length > 0 && environmentsSection(result, answerBadge),
    ];
  };
  return [
    pageTitle("Can it run this?", "Ask about a provider, a model, an install or a build before you spend time on it."),
    questionAndAnswer(visit, goalOf(mergeQuery(query, { environment })), scope, `${base}gate`, answer),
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
      select([["", "Each device's default"], ...ANY_OR_ALL], query.get("environment") ?? "", { name: "environment" }),
    ),
  ];
  /** @type {Answerer} */
  const answer = async (goal, signal, askAgain) => {
    const fetchAnswer = () =>
      /** @type {Promise<FleetReport>} */ (fetchJson("fleet", { query: goal.query, body: goal.file, signal }));
    // A file is not uploaded again and again. The answer says how old it is.
    const fleet = await (goal.file
      ? fetchAnswer()
      : fetchAndPoll(fetchAnswer, signal, ({ counts }) => counts, askAgain));
    const labels = listed(goal.query.getAll("label"));
    const chosen = ANY_OR_ALL.find(([value]) => value === goal.query.get("environment"));
    const about = listed([
      goalText(goal) || NO_GOAL,
      labels && `on ${labels}`,
      chosen && `in ${chosen[0]} of each device's environments`,
    ]);
    return [
      fleetVerdict(fleet, goal.address, "question", { about, actions: fleetExportButton(goal, signal) }),
      latencySections(fleet.trials),
      upgradesSection(fleet),
      causesSection("Causes", fleet, goal.address),
      goal.query.has("file") && platformsSection(goal, signal),
    ];
  };
  return [
    pageTitle(
      "Which devices can run this?",
      "The hub answers from each device's latest snapshot, and does not contact the devices.",
    ),
    questionAndAnswer(visit, goalOf(query), scope, "fleet/gate", answer),
  ];
}
