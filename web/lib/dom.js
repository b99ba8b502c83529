// Strings become text nodes and nothing else, so what a machine reports can never turn into markup.

/**
 * @typedef {Node | string | null | undefined | false} Leaf
 * @typedef {Leaf | Children} Child
 * @typedef {{[index: number]: Child, length: number}} Children
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes
 */

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function flatten(child) {
  if (!child) return [];
  return child instanceof Node || typeof child === "string" ? [child] : Array.from(child).flatMap(flatten);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...flatten(children));
  return parent;
}

/**
 * @template {Element} Target
 * @param {Target} node
 * @param {Attributes} attributes A function under "onclick" listens for "click". False and null set nothing.
 */
export function configure(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value || value === 0 || value === "") node.setAttribute(name, String(value));
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string gives the CSS classes.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes, ...children) {
  const settings = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return fill(configure(document.createElement(tag), settings), children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export const svg = (tag, attributes, ...children) =>
  fill(configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

/** @param {string} id The id of an element in index.html. */
export const elementById = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
