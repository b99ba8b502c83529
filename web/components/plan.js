import { el } from "../lib/dom.js";
import { copy } from "./clipboard.js";
import { button, commands, diff, section, withInlineCode } from "./common.js";
import { badge } from "./status.js";

/**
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
        ? badge("info", "Automatic", "bolt")
        : badge("idle", "edits_project" in step && step.edits_project ? "Edits the project" : "Manual", "hand"),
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

/** @param {Report} report */
export function planSection(report) {
  const { plan, shell } = report;
  if (plan.length === 0) return null;
  const runnable = plan.filter((step) => step.commands.length > 0);
  const notes = [
    shell === "powershell" && "The commands are for PowerShell. ",
    plan.some((step) => step.automatic) &&
      withInlineCode("Automatic steps change only their Python environment, and `ortvet fix --apply` can run them."),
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
      notes.length > 0 && el("p", "card-foot", notes),
    ),
  );
}
