// The state of a view is in the URL after the "#", so any URL can be shared, and works behind any proxy path.
import { mergeQuery, withQuery } from "./query.js";

/** @import {Query} from "./query.js" */

/** The part after the "#" that the view on the screen stands for. */
let shown = location.hash;

export function currentRoute() {
  const [path, ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: new URLSearchParams(rest.join("?")) };
}

/**
 * @param {string} path
 * @param {Query} query
 */
export const href = (path, query = {}) => `#/${withQuery(path, query)}`;

/**
 * Updates the URL to match the view, without drawing the view again.
 * @param {Query} changes
 */
export function updateQuery(changes) {
  const { path, query } = currentRoute();
  setAddress(href(path, mergeQuery(query, changes)), "replaceState");
}

/**
 * Changes the URL without drawing the view again.
 * @param {string} address
 * @param {"pushState" | "replaceState"} how
 */
export function setAddress(address, how) {
  history[how](null, "", address);
  shown = location.hash;
}

/** @param {() => unknown} draw */
export function onNavigation(draw) {
  const drawNow = () => {
    shown = location.hash;
    draw();
  };
  // Closing a dialog goes back to the URL of the view behind it.
  addEventListener("hashchange", () => location.hash !== shown && drawNow());
  addEventListener("redraw", drawNow);
}

export function redraw() {
  dispatchEvent(new Event("redraw"));
}
