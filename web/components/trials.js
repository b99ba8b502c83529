// How a model did on each provider.
import { el } from "../lib/dom.js";
import { counted, fileName, formatMilliseconds, formatNumber, listed, providerLabel } from "../lib/format.js";
import { bar, barRow } from "./bars.js";
import { section, tags } from "./common.js";
import { environmentPath } from "./plan.js";
import { badge } from "./status.js";

/** @import {Report, Trial} from "ortvet/daemon" */

const CPU = "CPUExecutionProvider";

/** @type {Record<string, string>} */
const FAILURES = { load: "Does not load", run: "Does not run", output: "Wrong outputs" };

/** @type {Record<string, string>} */
const AGREEMENTS = {
  same: "The outputs match the CPU's",
  rounding: "The outputs differ from the CPU's by rounding",
  different: "The outputs differ from the CPU's",
  undecided: "The outputs could not be compared, because the invented inputs give ties",
  random: "The outputs could not be compared, because the model draws random numbers",
};

/** @param {Trial} trial */
const trialName = ({ provider, device, device_index, threads }) =>
  listed(
    [
      providerLabel(provider),
      provider !== CPU && device && `on ${device}${device_index === null ? "" : ` ${device_index}`}`,
      threads && `with ${counted(threads, "thread")}`,
    ],
    " ",
  );

/** @param {Trial} trial */
function outcomeBadge({ state, stage, is_best }) {
  if (state === "failed") return badge("error", FAILURES[stage ?? ""] ?? "Failed");
  if (state === "skipped") return badge("idle", "Skipped");
  return is_best ? badge("ok", "Fastest", "bolt") : badge("ok", "Ran");
}

/**
 * @param {Trial} trial
 * @param {number} longest The time that fills a bar.
 * @param {number | undefined} cpuTime
 */
function latencyRow({ latency_ms: latency, provider }, longest, cpuTime) {
  if (!latency) return null;
  const ratio =
    provider !== CPU && cpuTime && latency.p50 > 0 && `${(cpuTime / latency.p50).toFixed(1)} times the CPU's speed`;
  const text = listed([formatMilliseconds(latency.p50), `p95 ${formatMilliseconds(latency.p95)}`, ratio], " · ");
  return barRow("Time per run", text, bar(latency.p50 / longest, latency.p95 / longest));
}

/** @param {Trial} trial */
function nodesRow({ nodes, provider }) {
  if (!nodes || provider === CPU) return null;
  const { on_provider: taken, total, on_cpu: left } = nodes;
  // A provider that compiles its nodes may not say how many they were.
  if (taken === null || !total)
    return barRow("Nodes taken", left === 0 ? "all" : `all but ${formatNumber(left)}`, left === 0 && bar(1));
  return barRow("Nodes taken", `${formatNumber(taken)} of ${formatNumber(total)}`, bar(taken / total));
}

/** @param {Trial} trial */
function differenceText({ outputs, max_abs_diff: difference, has_nan, has_inf }) {
  const size =
    typeof difference === "number" && `the largest difference is ${Number(difference.toPrecision(2)).toExponential()}`;
  return listed(
    [AGREEMENTS[outputs], AGREEMENTS[outputs] && size, has_nan && "An output has NaN", has_inf && "An output has Inf"],
    "; ",
  );
}

/** @param {Trial[]} trials Of one model in one environment. */
function trialList(trials) {
  const longest = Math.max(...trials.map(({ latency_ms }) => latency_ms?.p95 ?? 0));
  const cpuTime = trials.find(({ provider, threads }) => provider === CPU && !threads)?.latency_ms?.p50;
  /** @param {Trial} trial */
  const item = (trial) => {
    const rows = [latencyRow(trial, longest, cpuTime), nodesRow(trial)].filter(Boolean);
    const difference = differenceText(trial);
    return el(
      "li",
      "stack tight small",
      el("div", "spread", el("h3", "", trialName(trial)), outcomeBadge(trial)),
      trial.reason && el("p", "quiet", trial.reason),
      rows.length > 0 && el("ul", "shares", rows),
      trial.fallbacks.length > 0 &&
        el(
          "div",
          "row tight",
          el("span", "quiet", "Left to the CPU:"),
          tags(trial.fallbacks.map(({ op, nodes }) => `${op} ×${formatNumber(nodes)}`)),
        ),
      difference && el("p", "quiet", `${difference}.`),
    );
  };
  return el("ul", "card flush divided", trials.map(item));
}

/** @param {Report} report */
export const trialSections = (report) =>
  report.tried_models.map(({ model, environment }) => {
    const trials = report.trials.filter((trial) => trial.model === model && trial.environment === environment);
    const note = listed([environmentPath(report, environment), "A shorter time is better"], " · ");
    return (
      trials.length > 0 && section(`Trial of ${fileName(model)}`, el("span", "quiet small", note), trialList(trials))
    );
  });
