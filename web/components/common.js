// Small components that all views use.
import { el } from "../lib/dom.js";
import { withLocalTimes } from "../lib/format.js";
import { copy } from "./clipboard.js";
import { icon } from "./icons.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {IconName} from "./icons.js"
 */

/**
 * @param {string} label
 * @param {(event: Event) => unknown} onclick
 * @param {{symbol?: IconName, look?: "primary" | "danger"}} options
 */
export const button = (label, onclick, { symbol, look } = {}) =>
  el("button", { type: "button", class: `button ${look ?? ""}`, onclick }, symbol && icon(symbol), label);

/**
 * @param {IconName} symbol
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const iconButton = (symbol, label, onclick) =>
  el("button", { type: "button", class: "icon-button", "aria-label": label, title: label, onclick }, icon(symbol));

/**
 * @param {string} href
 * @param {...Child} children
 */
export const link = (href, ...children) => el("a", { href }, children);

/** @param {string[]} lines */
export function commands(lines) {
  if (lines.length === 0) return null;
  // A line may wrap between words, but not after the dashes of a flag.
  const words = (/** @type {string} */ line) =>
    line.split(/( )/).map((word) => (word.startsWith("-") ? el("span", "flag", word) : word));
  return el(
    "div",
    "commands",
    el(
      "pre",
      "",
      lines.map((line) => el("code", "", words(line))),
    ),
    iconButton("copy", lines.length > 1 ? "Copy the commands" : "Copy the command", () => copy(lines.join("\n"))),
  );
}

/** @param {string} line Of a unified diff. */
function diffLine(line) {
  if (/^(---|\+\+\+|@@)/.test(line)) return el("code", "quiet", line);
  return line.startsWith("+")
    ? el("ins", "ok", line)
    : line.startsWith("-")
      ? el("del", "error", line)
      : el("code", "", line);
}

/**
 * The edits that a step makes in a project's files.
 * @param {string | null | undefined} text
 */
export const diff = (text) =>
  text &&
  el(
    "pre",
    { class: "edits", role: "group", "aria-label": "Edits to the project's files" },
    text.trimEnd().split("\n").map(diffLine),
  );

/**
 * Shows text between backticks as code.
 * @param {string} text
 */
export const withInlineCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", "", part) : part));

/**
 * @param {string} title
 * @param {string} lead
 * @param {...Child} actions
 */
export const pageTitle = (title, lead, ...actions) =>
  el("div", "page-title", el("div", "", el("h1", "", title), el("p", "quiet", lead)), el("div", "row", actions));

/**
 * @param {string} title
 * @param {Child} aside Beside the title.
 * @param {...Child} children
 */
export const section = (title, aside, ...children) =>
  el("section", "section", el("div", "section-title", el("h2", "", title), aside), children);

/**
 * Rows with no value are left out.
 * @param {[string, Child][]} rows
 */
export const definitionList = (rows) =>
  el(
    "dl",
    "facts",
    rows.map(([name, value]) => value && [el("dt", "", name), el("dd", "", value)]),
  );

/** @param {string[]} names */
export const tags = (names) =>
  names.length > 0 &&
  el(
    "ul",
    "tags",
    names.map((name) => el("li", "", name)),
  );

/**
 * @param {string} summary
 * @param {Child} content
 */
export const disclosure = (summary, content, open = false) =>
  el("details", { open }, el("summary", "", summary), el("div", "stack", content));

/**
 * On a narrow screen each row becomes a block, and the column headings are hidden.
 * @param {string} className
 * @param {string[]} heads
 * @param {Child[][]} rows The first cell names the row.
 */
export function table(className, heads, rows) {
  return el(
    "table",
    className,
    el(
      "thead",
      "",
      el(
        "tr",
        "",
        heads.map((head) => el("th", { scope: "col" }, head)),
      ),
    ),
    el(
      "tbody",
      "",
      rows.map(([name, ...cells]) =>
        el(
          "tr",
          "",
          el("th", { scope: "row" }, name),
          cells.map((cell) => el("td", "", cell)),
        ),
      ),
    ),
  );
}

/**
 * Explains why there is nothing to show.
 * @param {IconName} symbol
 * @param {HTMLElement} title
 * @param {Child} text
 * @param {...Child} more
 */
export const placeholder = (symbol, title, text, ...more) =>
  el("div", "placeholder", el("div", "emblem", icon(symbol)), title, el("p", "quiet", text), more);

/**
 * @param {"info" | "warning" | "error"} tone
 * @param {...Child} children
 */
export const callout = (tone, ...children) => el("div", `callout ${tone}`, icon(tone), el("p", "", children));

/**
 * The frame of a finding, and of a cause in a fleet.
 * @param {{mark: Child, title: string, place?: Child}} head
 * @param {Child[]} body
 * @param {Child[]} disclosures
 */
export const problemCard = ({ mark, title, place }, body, disclosures) =>
  el(
    "article",
    "card finding stack",
    el("div", "stack tight", el("div", "row", mark), el("h3", "", withLocalTimes(title)), place),
    body,
    el("div", "disclosures", disclosures),
  );

/**
 * One of the parts of a card of class "panels".
 * @param {string} title
 * @param {...Child} children
 */
export const panel = (title, ...children) => el("div", "stack tight", el("h3", "eyebrow", title), children);
