import { el } from "../lib/dom.js";
import { listed } from "../lib/format.js";
import { copy } from "./clipboard.js";
import { button, commands, diff, section, withInlineCode } from "./common.js";
import { fixCommand } from "./fix-command.js";
import { badge } from "./status.js";

/**
 * @import {Goal} from "../lib/goal.js"
 * @import {Report, Step} from "ortvet/daemon"
 * @import {GroupStep} from "ortvet/hub"
 */

/**
 * @template {Step | GroupStep} AnyStep
 * @param {AnyStep[]} steps
 * @param {(step: AnyStep) => string | undefined} pathOf
 */
export function stepList(steps, pathOf = () => undefined) {
  /** @param {AnyStep} step */
  const item = (step) => {
    const place = pathOf(step);
    const marks = [
      step.automatic
        ? badge("info", "ortvet fix can run it", "bolt")
        : badge("idle", "edits_project" in step && step.edits_project ? "Edits the project" : "By hand", "hand"),
      "caution" in step && step.caution && badge("warning", "Caution"),
    ];
    return el(
      "li",
      "",
      el(
        "div",
        "stack tight",
        el("div", "spread", el("p", "strong", withInlineCode(step.summary)), el("div", "row tight", marks)),
        place && el("p", "quiet small", "in ", el("span", "mono", place)),
        "diff" in step && diff(step.diff),
        commands(step.commands),
      ),
    );
  };
  return el("ol", "steps", steps.map(item));
}

/**
 * The path of an environment, where the report has several.
 * @param {Report} report
 * @param {string | null | undefined} id
 */
export const environmentPath = ({ environments }, id) =>
  environments.length > 1 ? environments.find((one) => one.id === id)?.path : undefined;

/**
 * @param {Report} report
 * @param {Goal | null} goal
 */
function fixHint(report, goal) {
  const command = fixCommand(report, goal);
  if (!command) return null;
  const where = listed([
    ["", "anonymous"].includes(report.host.hostname) ? "on that machine" : `on ${report.host.hostname}`,
    command.users.length === 1 && `as ${command.users[0]}`,
    goal?.file && `beside ${goal.file.name}`,
  ]);
  return [
    el("p", "", `Or let ortvet do it, which shows the plan and asks first. Run this ${where}:`),
    commands([command.line]),
  ];
}

/**
 * @param {Report} report
 * @param {Goal | null} [goal] Null if there is no goal. Leave it out if `ortvet fix` would make another plan, as for a log.
 */
export function planSection(report, goal) {
  const { plan, shell } = report;
  if (plan.length === 0) return null;
  const runnable = plan.filter((step) => step.commands.length > 0);
  const notes = [
    shell === "powershell" && el("p", "", "The commands are for PowerShell."),
    goal !== undefined && fixHint(report, goal),
  ].filter(Boolean);
  return section(
    "What to do",
    runnable.length > 1 &&
      plan.every((step) => !step.diff) &&
      button("Copy all commands", () => copy(runnable.flatMap((step) => step.commands).join("\n")), { symbol: "copy" }),
    el(
      "div",
      "card plan",
      stepList(plan, (step) => environmentPath(report, step.environment)),
      notes.length > 0 && el("div", "card-foot stack tight", notes),
    ),
  );
}
