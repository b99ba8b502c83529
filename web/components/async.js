// Requests that run, and may fail, while the view stays on the screen.
import { ApiError } from "../lib/api.js";
import { whenBack } from "../lib/connection.js";
import { el, fill } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { redraw } from "../lib/router.js";
import { callout, withInlineCode } from "./common.js";
import { clearOutdatedNotice } from "./page-notice.js";
import { notify } from "./toast.js";

/** @import {Child} from "../lib/dom.js" */

/** @param {Child} text */
const waiting = (text) => el("div", "waiting", el("span", "spinner"), el("p", "quiet", text));

/** @param {unknown} error */
export function errorMessage(error) {
  if (!(error instanceof ApiError)) console.error(error);
  const text = error instanceof Error ? error.message : String(error);
  return `${text.startsWith("ortvet") ? text : capitalised(text)}${/[.?]$/.test(text) ? "" : "."}`;
}

/**
 * A token that has stopped working leads back to the login.
 * @param {unknown} error
 */
function handleFailure(error) {
  if (error instanceof ApiError && error.status === 401) redraw();
  return errorMessage(error);
}

/**
 * A part of a view that shows the latest of several requests. A slow answer never replaces a newer one.
 * @param {AbortSignal} viewSignal
 * @param {...Child} initial
 */
export function asyncSlot(viewSignal, ...initial) {
  const node = el("div", { class: "slot stack loose", tabindex: -1 }, initial);
  let latest = new AbortController();
  viewSignal.addEventListener("abort", () => latest.abort());

  /**
   * @param {string | null} activity The text beside the spinner. If null, the old content is dimmed instead.
   * @param {(signal: AbortSignal) => Promise<Child>} work
   */
  async function load(activity, work) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    clearOutdatedNotice();
    if (activity) fill(node, waiting(activity));
    node.setAttribute("aria-busy", "true");
    const content = await work(signal).catch((error) => {
      if (signal.aborted) return null;
      if (error instanceof ApiError && error.status === 0) whenBack(signal, () => load(activity, work));
      return el("div", { role: "alert" }, callout("error", withInlineCode(handleFailure(error))));
    });
    if (signal.aborted) return;
    fill(node, content).removeAttribute("aria-busy");
  }

  /** @param {Child} content Replaces the answer, and ends the request in progress. */
  function show(content) {
    latest.abort();
    fill(node, content).removeAttribute("aria-busy");
  }

  /** Moves the focus to the slot, and scrolls to the slot if needed. */
  function reveal() {
    node.focus({ preventScroll: true });
    const { top } = node.getBoundingClientRect();
    if (top < 0 || top > innerHeight * 0.6) node.scrollIntoView();
  }

  return { node, load, show, reveal };
}

/**
 * Makes a click handler that ignores clicks while `work` runs, and shows an error if `work` fails.
 * @param {() => Promise<unknown>} work
 * @returns {(event: Event) => Promise<void>}
 */
export const asyncHandler = (work) => async (event) => {
  const control = /** @type {HTMLElement} */ (event.currentTarget);
  // A button that is really disabled would lose the focus.
  if (control.hasAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  await work().catch((error) => notify(handleFailure(error)));
  control.removeAttribute("aria-disabled");
};
