// Finds the page for a URL. A hub's device has the pages of a daemon.
// A page's code is loaded when the page is first opened, so that the first page is drawn sooner.

/**
 * @import {About} from "ortvet/daemon"
 * @import {Child} from "../lib/dom.js"
 * @typedef {{path: string, title: string, load: () => Promise<View>, adminOnly?: boolean}} Page
 */

/**
 * `base` is the prefix of both the API routes and the pages: "devices/ID/" for one device of a hub, and otherwise "".
 * `signal` aborts when the user leaves the page.
 * @typedef {{about: About, base: string, query: URLSearchParams, signal: AbortSignal}} ViewContext
 * @typedef {(context: ViewContext) => Promise<Child>} View
 */

/** @type {Page[]} */
export const MACHINE_PAGES = [
  { path: "", title: "Overview", load: async () => (await import("./overview.js")).overviewView },
  { path: "ask", title: "Can it run this?", load: async () => (await import("./ask.js")).askMachineView },
  { path: "log", title: "Explain a log", load: async () => (await import("./log.js")).logView },
  { path: "history", title: "History", load: async () => (await import("./history.js")).historyView },
];

/** @type {Page} */
const REPORT_PAGE = {
  path: "report",
  title: "Open a report",
  load: async () => (await import("./report-file.js")).reportFileView,
};

/** @type {Page[]} */
const HUB_PAGES = [
  { path: "", title: "Fleet", load: async () => (await import("./fleet.js")).fleetView },
  { path: "ask", title: "Who can run this?", load: async () => (await import("./ask.js")).askFleetView },
  { path: "devices", title: "Devices", load: async () => (await import("./devices.js")).devicesView },
  { path: "policies", title: "Policies", load: async () => (await import("./policies.js")).policiesView },
  { path: "events", title: "Events", load: async () => (await import("./events.js")).eventsView },
  REPORT_PAGE,
  { path: "access", title: "Access", load: async () => (await import("./access.js")).accessView, adminOnly: true },
];

/**
 * @param {About} about
 * @param {string} path
 * @returns {{pages: Page[], tab?: Page, page?: Page, device?: string}} `pages` and `tab` are for the header.
 */
export function findPage(about, path) {
  const isHub = about.kind === "hub";
  const all = isHub ? HUB_PAGES : [...MACHINE_PAGES, REPORT_PAGE];
  const pages = all.filter(({ adminOnly }) => !adminOnly || about.role === "admin");
  const find = (/** @type {Page[]} */ among, /** @type {string} */ wanted) =>
    among.find((page) => page.path === wanted);
  const [, device, rest] = (isHub && /^devices\/([^/]+)\/?(.*)$/.exec(path)) || [];
  if (device) return { pages, tab: find(pages, "devices"), page: find(MACHINE_PAGES, rest), device };
  return { pages, tab: find(pages, path), page: find(all, path) };
}
