// Compares one environment of another machine's snapshot with one of this machine.
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { diffView } from "./diff.js";
import { field, select } from "./fields.js";

/**
 * @import {Diff} from "ortvet/daemon"
 * @typedef {{from: string, to: string}} Pair Two paths.
 */

/**
 * The server pairs the environments that are most alike. Of those pairs, one whose verdicts differ is the most useful.
 * @param {Diff} diff
 * @returns {Pair | null}
 */
function likelyPair({ environments, effects }) {
  const pairs = environments.flatMap(({ id, from, to }) => (from && to ? [{ id, from, to }] : []));
  return pairs.find(({ id }) => effects.some(({ environment }) => environment === id)) ?? pairs[0] ?? null;
}

/**
 * @param {{base: string, snapshot: File, to: string, pair: Pair | null}} comparison Without a pair, one is chosen.
 * @param {(pair: Pair) => void} changed
 * @param {(id: number) => string | undefined} timeOf As for diffView.
 * @param {AbortSignal} signal
 */
export async function foreignDiffView({ base, snapshot, to, pair }, changed, timeOf, signal) {
  /** @type {(narrowed: Pair | null) => Promise<Diff>} */
  const compare = (narrowed) =>
    fetchJson(`${base}diff`, {
      query: { to, "from-environment": narrowed?.from, "to-environment": narrowed?.to },
      body: snapshot,
      signal,
    });
  const whole = await compare(null);
  const chosen = pair ?? likelyPair(whole);
  if (!chosen || whole.environments.length < 2) return diffView(whole, base, timeOf);
  /** @type {(side: "from" | "to", label: string) => HTMLElement} */
  const chooser = (side, label) => {
    const paths = whole.environments.flatMap((one) => one[side] ?? []).sort();
    const onchange = () => changed({ ...chosen, [side]: control.value });
    const control = select(
      paths.map((path) => [path, path]),
      chosen[side],
      { onchange },
    );
    return field(label, control);
  };
  return [
    el(
      "div",
      "choosers",
      chooser("from", "Environment in the dropped snapshot"),
      chooser("to", "Environment on this machine"),
    ),
    diffView(await compare(chosen), base, timeOf),
  ];
}
