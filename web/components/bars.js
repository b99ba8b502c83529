// Horizontal bars. Each has its value as text beside it, so the bar itself is only a picture.
import { el } from "../lib/dom.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {number} share From 0 to 1.
 * @param {number} reach From 0 to 1. A fainter part goes this far, such as to the slowest time.
 */
export function bar(share, reach = share) {
  const part = (/** @type {string} */ className, /** @type {number} */ length) => {
    const node = el("span", className);
    node.style.width = `${100 * Math.min(length, 1)}%`;
    return length > 0 && node;
  };
  return el("span", { class: "bar", "aria-hidden": "true" }, reach > share && part("reach", reach), part("", share));
}

/**
 * @param {Child} name
 * @param {Child} value
 * @param {...Child} below The bar, and any notes.
 */
export const barRow = (name, value, ...below) => el("li", "", el("span", "", name), el("span", "quiet", value), below);
