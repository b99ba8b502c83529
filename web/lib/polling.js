import { ApiError, fetchJson } from "./api.js";
import { redraw } from "./router.js";
import { repeat } from "./time.js";

/** @import {Answer as RouteAnswer} from "./api.js" */

const POLL_INTERVAL = 10_000;

let lastTouched = 0;
for (const type of ["pointerdown", "keydown", "wheel"])
  addEventListener(type, () => (lastTouched = Date.now()), { passive: true });

const isInUse = () => Date.now() - lastTouched < POLL_INTERVAL || document.querySelector("dialog") !== null;

/**
 * Redrawing would close what the user has just opened. So a page in use only says that it is out of date, and is
 * redrawn at a later poll.
 * @param {() => unknown} refresh
 */
export function refreshUnlessInUse(refresh = redraw) {
  if (isInUse()) dispatchEvent(new CustomEvent("outdated", { detail: refresh }));
  else refresh();
}

/**
 * Fetches again while the page stays open, so that it does not show an old status.
 * @template Answer
 * @param {() => Promise<Answer>} fetchAnswer
 * @param {AbortSignal} signal
 * @param {(answer: Answer) => unknown} take
 */
export function poll(fetchAnswer, signal, take) {
  void repeat(POLL_INTERVAL, signal, async () => {
    if (document.hidden) return;
    try {
      const answer = await fetchAnswer();
      if (!signal.aborted) take(answer);
    } catch (error) {
      // A server that does not answer has a notice of its own. Any other failure is shown by drawing the page again.
      if (!signal.aborted && !(error instanceof ApiError && error.status === 0)) refreshUnlessInUse();
    }
  });
}

/**
 * @template Answer
 * @param {() => Promise<Answer>} fetchAnswer
 * @param {AbortSignal} signal
 * @param {(answer: Answer) => unknown} fingerprint `refresh` is called only when this value changes.
 * @param {() => unknown} refresh It must abort the signal.
 * @returns {Promise<Answer>}
 */
export async function fetchAndPoll(fetchAnswer, signal, fingerprint, refresh = redraw) {
  const first = await fetchAnswer();
  const drawn = JSON.stringify(fingerprint(first));
  poll(fetchAnswer, signal, (answer) => JSON.stringify(fingerprint(answer)) !== drawn && refreshUnlessInUse(refresh));
  return first;
}

/**
 * For an answer that is too costly to poll, such as one about an uploaded file.
 * @param {string} base
 * @param {number | null} drawn The id of the snapshot that the answer is about.
 * @param {AbortSignal} signal
 * @param {() => unknown} refresh It must abort the signal.
 */
export function refreshWhenMachineChanges(base, drawn, signal, refresh) {
  if (drawn === null) return;
  const fetchNewest = () =>
    /** @type {Promise<RouteAnswer<"get_snapshots">>} */ (
      fetchJson(`${base}snapshots`, { query: { limit: 1 }, signal })
    );
  poll(fetchNewest, signal, ({ items }) => items[0]?.id > drawn && refreshUnlessInUse(refresh));
}
