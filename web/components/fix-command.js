// The `ortvet fix` command that runs the plan on the screen.
import { listed, shellWord } from "../lib/format.js";

/**
 * @import {Goal} from "../lib/goal.js"
 * @import {EnvironmentVerdict, Report} from "ortvet/daemon"
 */

/** @param {EnvironmentVerdict} environment */
function placeFlags({ kind, path, project, context }) {
  const flag = kind === "python" ? "--python" : kind === "program" ? "--program" : "--library";
  return [
    ...(project ? ["--project", project.directory] : [flag, path]),
    ...(context.preload_dlls ? ["--preload-dlls"] : []),
  ];
}

/** @param {Goal | null} goal */
function goalFlags(goal) {
  return [...(goal?.query ?? [])].flatMap(([name, value]) => {
    if (name === "environment" || name === "label") return [];
    if (name === "strict") return ["false", "0"].includes(value) ? [] : ["--strict"];
    if (name === "model-name" || name === "file")
      return [name === "file" ? "-r" : "--model", value.replace(/^-/, "./-")];
    return value.startsWith("-") ? [`--${name}=${value}`] : [`--${name}`, value];
  });
}

/**
 * Null if ortvet can run no step of the plan.
 * @param {Report} report
 * @param {Goal | null} goal
 */
export function fixCommand({ plan, environments, shell }, goal) {
  const runnable = plan.filter((step) => step.automatic || (step.edits_project && step.commands.length > 0));
  const places = environments.filter(({ id }) => runnable.some((step) => step.environment === id));
  if (places.length === 0) return null;
  const words = [...places.flatMap(placeFlags), ...goalFlags(goal)].map((word) => shellWord(word, shell));
  return {
    line: listed(
      ["ortvet fix --apply", runnable.some((step) => step.edits_project) && "--edit-project", ...words],
      " ",
    ),
    users: [...new Set(places.map(({ context }) => context.user).filter(Boolean))],
  };
}
