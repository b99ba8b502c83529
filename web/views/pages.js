// Finds the page for a URL. A hub's device has the pages of a daemon.
import { accessView } from "./access.js";
import { askFleetView, askMachineView } from "./ask.js";
import { devicesView } from "./devices.js";
import { eventsView } from "./events.js";
import { fleetView } from "./fleet.js";
import { historyView } from "./history.js";
import { logView } from "./log.js";
import { overviewView } from "./overview.js";
import { policiesView } from "./policies.js";
import { reportFileView } from "./report-file.js";

/**
 * @import {About} from "ortvet/daemon"
 * @import {Child} from "../lib/dom.js"
 * @typedef {{path: string, title: string, view: View, adminOnly?: boolean}} Page
 */

/**
 * `base` is the prefix of both the API routes and the pages: "devices/ID/" for one device of a hub, and otherwise "".
 * `signal` aborts when the user leaves the page.
 * @typedef {{about: About, base: string, query: URLSearchParams, signal: AbortSignal}} ViewContext
 * @typedef {(context: ViewContext) => Promise<Child>} View
 */

/** @type {Page[]} */
export const MACHINE_PAGES = [
  { path: "", title: "Overview", view: overviewView },
  { path: "ask", title: "Can it run this?", view: askMachineView },
  { path: "log", title: "Explain a log", view: logView },
  { path: "history", title: "History", view: historyView },
];

/** @type {Page} */
const REPORT_PAGE = { path: "report", title: "Open a report", view: reportFileView };

/** @type {Page[]} */
const HUB_PAGES = [
  { path: "", title: "Fleet", view: fleetView },
  { path: "ask", title: "Who can run this?", view: askFleetView },
  { path: "devices", title: "Devices", view: devicesView },
  { path: "policies", title: "Policies", view: policiesView },
  { path: "events", title: "Events", view: eventsView },
  REPORT_PAGE,
  { path: "access", title: "Access", view: accessView, adminOnly: true },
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
