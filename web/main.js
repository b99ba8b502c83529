// Draws the page that the address names, each time that it changes.
import { ApiError, ask } from "./api.js";
import { deviceHeader } from "./device-header.js";
import { dropDialogs } from "./dialog.js";
import { fill, landmark } from "./dom.js";
import { ignoreStrayDrops } from "./fields.js";
import { masthead, tabs } from "./masthead.js";
import { MACHINE_PAGES, locate } from "./pages.js";
import { callout } from "./parts.js";
import { currentPlace } from "./router.js";
import { adoptLoginLink } from "./session.js";
import { failureView, loadingView } from "./states.js";
import { followTheme } from "./theme.js";
import { keepAgesCurrent } from "./time.js";
import { listed } from "./words.js";

/**
 * @import {Child} from "./dom.js"
 * @import {About} from "./types.js"
 */

/** A quicker answer replaces the old view with no flicker between them. */
const PATIENCE = 200;

const content = landmark("content");
/** @type {About | null} */
let about = null;
let visit = new AbortController();
/** @type {string | null} */
let shownPath = null;

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
async function build(signal) {
  about = /** @type {About} */ (await ask("about", { signal }));
  const { path, query } = currentPlace();
  const { pages, tab, page, device } = locate(about, path);
  fill(landmark("masthead"), masthead(about, tabs("Pages", pages, "", tab)));
  if (!page) throw new ApiError(404, "the dashboard has no such page");
  const base = device ? `devices/${device}/` : "";
  const context = { about, base, query, signal };
  const header = device && (await deviceHeader(device, context, tabs("This device", MACHINE_PAGES, base, page)));
  const unstored =
    about.history_problem &&
    callout("warning", `Reports are current, but are not being stored: ${about.history_problem}.`);
  // A device that has sent nothing yet must still show its name, and the way to revoke it.
  const view = await page.view(context).catch((error) => (header ? failure(error, signal) : Promise.reject(error)));
  return [unstored, header, view];
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function failure(error, signal) {
  if (signal.aborted) return null;
  if (error instanceof ApiError && [401, 403].includes(error.status)) fill(landmark("masthead"), masthead(null, null));
  return failureView(error, about, signal);
}

async function draw() {
  adoptLoginLink();
  dropDialogs();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const { path } = currentPlace();
  const loading = new AbortController();
  const timer = setTimeout(() => signal.aborted || fill(content, loadingView(about, loading.signal)), PATIENCE);
  content.setAttribute("aria-busy", "true");
  const view = await build(signal).catch((error) => failure(error, signal));
  clearTimeout(timer);
  loading.abort();
  if (signal.aborted) return;

  fill(content, view).removeAttribute("aria-busy");
  document.title = listed(
    [content.querySelector("h1")?.textContent, content.querySelector(".subject")?.textContent, "ortvet"],
    " · ",
  );
  if (shownPath !== null && path !== shownPath) scrollTo(0, 0);
  // The element that had the focus is gone. On the first visit, Tab starts from the top as on any page.
  const start = content.querySelector("[autofocus]") ?? (shownPath !== null && content);
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
  shownPath = path;
}

followTheme();
ignoreStrayDrops();
keepAgesCurrent();
fill(landmark("masthead"), masthead(null, null));
addEventListener("hashchange", draw);
void draw();
