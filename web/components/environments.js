// The grid of environments against providers.
import { el } from "../lib/dom.js";
import { counted, listed, providerLabel, providerWord } from "../lib/format.js";
import { mergeQuery } from "../lib/query.js";
import { isIrrelevant, relevantEnvironments } from "../lib/report.js";
import { currentRoute, href, updateQuery } from "../lib/router.js";
import { definitionList, disclosure, placeholder, section, table, withInlineCode } from "./common.js";
import { openDialog } from "./dialog.js";
import { definition } from "./fact-rows.js";
import { providerStages, stateBadge } from "./provider-stages.js";
import { statusBadge } from "./status.js";

/** @import {DashboardReport, EnvironmentFacts, EnvironmentVerdict, ProviderVerdict} from "ortvet/daemon" */

/** @type {Record<string, string>} */
const KINDS = {
  python: "Python environment",
  library: "Library",
  node: "Node.js project",
  java: "Java project",
  program: "Program",
};

/** @type {Record<string, string>} */
const PACKAGINGS = { jar: "Jar", pyinstaller: "PyInstaller bundle", dotnet: ".NET program" };

/** @param {EnvironmentVerdict} environment */
const kindName = ({ kind, application }) => PACKAGINGS[application?.packaging ?? ""] ?? KINDS[kind] ?? "Environment";

/**
 * @param {EnvironmentVerdict} environment
 * @param {EnvironmentFacts} facts
 */
const environmentDetails = ({ id }, { rows }) =>
  definitionList([...rows.map(definition), ["Id", el("span", "mono", id)]]);

/**
 * A button that opens details. The URL names the details while they are open.
 * @param {EnvironmentVerdict} environment
 * @param {EnvironmentFacts} facts
 * @param {ProviderVerdict | null} provider
 */
function detailsButton(environment, facts, provider) {
  const key = listed([environment.id, provider && providerWord(provider.name)], ".");
  const title = provider ? `${providerLabel(provider.name)} provider` : kindName(environment);
  const open = () => {
    updateQuery({ open: null });
    const { path, query } = currentRoute();
    const details = provider ? providerStages(provider) : environmentDetails(environment, facts);
    openDialog(
      title,
      [el("p", "mono quiet small", environment.path), details],
      href(path, mergeQuery(query, { open: key })),
    );
  };
  if (currentRoute().query.get("open") === key) setTimeout(open);
  const content = provider
    ? [el("span", "cell-name", providerLabel(provider.name)), " ", stateBadge(provider)]
    : el("span", "mono", environment.path);
  return el(
    "button",
    { type: "button", class: provider ? "cell" : "plain", "aria-haspopup": "dialog", onclick: open },
    content,
  );
}

/**
 * @param {EnvironmentVerdict[]} environments
 * @param {Record<string, EnvironmentFacts>} factsById
 * @param {typeof statusBadge} badgeOf
 */
function grid(environments, factsById, badgeOf) {
  const names = [...new Set(environments.flatMap(({ providers }) => providers.map(({ name }) => name)))];
  /** @param {EnvironmentVerdict} environment */
  const row = (environment) => [
    [
      detailsButton(environment, factsById[environment.id], null),
      el(
        "p",
        "row tight quiet small",
        badgeOf(environment.status),
        listed([environment.kind !== "python" && kindName(environment), factsById[environment.id].subtitle], " · "),
      ),
    ],
    ...names.map((name) => {
      const provider = environment.providers.find((one) => one.name === name);
      return provider
        ? detailsButton(environment, factsById[environment.id], provider)
        : el("span", "vacant", el("span", "unseen", "Not in this build"));
    }),
  ];
  return el(
    "div",
    "card flush scrolls",
    table("grid", ["Environment", ...names.map(providerLabel)], environments.map(row)),
  );
}

/**
 * @param {DashboardReport} answer
 * @param {typeof statusBadge} badgeOf
 */
export function environmentsSection(answer, badgeOf = statusBadge) {
  const judged = relevantEnvironments(answer);
  const otherPaths = answer.report.environments
    .filter(({ id }) => isIrrelevant(answer, id))
    .map(({ path }) => el("li", "", path));
  return section(
    "Environments",
    judged.some(({ providers }) => providers.length > 0) &&
      el("span", "quiet small", "Open a provider to see its stages"),
    judged.length > 0
      ? grid(judged, answer.environments, badgeOf)
      : el(
          "div",
          "card",
          placeholder(
            "search",
            el("h3", "", "No ONNX Runtime was found"),
            withInlineCode(
              "Name a Python with `--python`, a Node.js or Java project with `--project`, or an executable with `--program`. Or list them in ortvet.toml.",
            ),
          ),
        ),
    otherPaths.length > 0 &&
      disclosure(
        `${counted(otherPaths.length, "environment")} without ONNX Runtime`,
        el("ul", "mono quiet small", otherPaths),
      ),
  );
}
