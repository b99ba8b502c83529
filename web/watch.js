import { ask } from "./api.js";
import { redraw } from "./router.js";
import { repeat } from "./time.js";

/** @import {Query} from "./query.js" */

const PAUSE = 30_000;

let lastTouched = 0;
for (const type of ["pointerdown", "keydown", "wheel"])
  addEventListener(type, () => (lastTouched = Date.now()), { passive: true });

/** Drawing anew would close what the user has just opened. */
const isInUse = () => Date.now() - lastTouched < PAUSE || document.querySelector("dialog") !== null;

/**
 * Asks now, and again while the page stays open, since a screen on a wall must not say "fit" for ever.
 * @template Answer
 * @param {string} route
 * @param {{query: Query, signal: AbortSignal}} call
 * @param {(answer: Answer) => unknown} essence The view is drawn anew only when this differs, or the call fails.
 * @returns {Promise<Answer>}
 */
export async function watched(route, call, essence) {
  const look = () => /** @type {Promise<Answer>} */ (ask(route, call));
  const gist = (/** @type {Answer} */ answer) => JSON.stringify(essence(answer));
  const first = await look();
  void repeat(PAUSE, call.signal, async () => {
    if (document.hidden || isInUse()) return;
    const now = await look().then(gist, () => null);
    if (now !== gist(first) && !call.signal.aborted) redraw();
  });
  return first;
}
