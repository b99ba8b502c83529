// Draws the page that the URL names, each time the URL changes.
import { callout } from "./components/common.js";
import { removeDialogs } from "./components/dialog.js";
import { ignoreStrayDrops } from "./components/fields.js";
import { pageHeader, tabs } from "./components/page-header.js";
import { clearOutdatedNotice, startPageNotices } from "./components/page-notice.js";
import { ApiError, fetchJson } from "./lib/api.js";
import { whenBack } from "./lib/connection.js";
import { elementById, fill } from "./lib/dom.js";
import { listed } from "./lib/format.js";
import { currentRoute, onNavigation } from "./lib/router.js";
import { readLoginLink } from "./lib/session.js";
import { followTheme } from "./lib/theme.js";
import { startAgeUpdates } from "./lib/time.js";
import { failureView, loadingView, serverName } from "./views/fallbacks.js";
import { MACHINE_PAGES, findPage } from "./views/pages.js";

/**
 * @import {Child} from "./lib/dom.js"
 * @import {About} from "ortvet/daemon"
 */

/** In milliseconds. A faster answer replaces the old view without a spinner, so the page does not flicker. */
const SPINNER_DELAY = 200;

const content = elementById("content");
/** @type {About | null} */
let about = null;
let visit = new AbortController();
/** @type {string | null} */
let shownPath = null;

/**
 * Waits for code that is loaded on demand.
 * @template T
 * @param {Promise<T>} code
 * @param {AbortSignal} signal
 */
function loaded(code, signal) {
  return code.catch(() => {
    // A browser does not try a failed import again until the document is reloaded.
    whenBack(signal, () => location.reload());
    throw new ApiError(0, "ortvet does not answer");
  });
}

/**
 * @param {AbortSignal} signal
 * @param {() => void} onAbout Called when the kind of server is known.
 * @returns {Promise<Child>}
 */
async function build(signal, onAbout) {
  about = /** @type {About} */ (await fetchJson("about", { signal }));
  onAbout();
  const { path, query } = currentRoute();
  const { pages, tab, page, device } = findPage(about, path);
  fill(elementById("masthead"), pageHeader(about, tabs("Pages", pages, "", tab)));
  if (!page) throw new ApiError(404, "the dashboard has no such page");
  const headerCode = device ? import("./components/device-header.js") : null;
  const [pageView, headers] = await loaded(Promise.all([page.load(), headerCode]), signal);
  const base = device ? `devices/${device}/` : "";
  const context = { about, base, query, signal };
  const header =
    device && (await headers?.deviceHeader(device, context, tabs("This device", MACHINE_PAGES, base, page)));
  const historyWarning =
    about.history_problem &&
    callout("warning", `Reports are current, but are not being stored: ${about.history_problem}.`);
  // A device that has sent nothing yet must still show its name and the Revoke button.
  const view = await pageView(context).catch((error) => (header ? failure(error, signal) : Promise.reject(error)));
  return [historyWarning, header, view];
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function failure(error, signal) {
  if (signal.aborted) return null;
  if (error instanceof ApiError && [401, 403].includes(error.status))
    fill(elementById("masthead"), pageHeader(null, null));
  return failureView(error, about, signal);
}

async function draw() {
  readLoginLink();
  removeDialogs();
  clearOutdatedNotice();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const { path } = currentRoute();
  const loading = new AbortController();
  let isSlow = false;
  const showLoading = () => isSlow && !signal.aborted && fill(content, loadingView(about, loading.signal));
  const timer = setTimeout(() => {
    isSlow = true;
    showLoading();
  }, SPINNER_DELAY);
  content.setAttribute("aria-busy", "true");
  const view = await build(signal, showLoading).catch((error) => failure(error, signal));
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
startAgeUpdates();
fill(elementById("masthead"), pageHeader(null, null));
startPageNotices(() => serverName(about));
onNavigation(draw);
void draw();
