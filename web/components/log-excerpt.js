import { el } from "../lib/dom.js";
import { encodingOf } from "../lib/text-file.js";

/** @import {LogLine} from "ortvet/daemon" */

const CONTEXT = 4;
const MAX_LINE_LENGTH = 400;
// eslint-disable-next-line no-control-regex -- terminal colour codes begin with a control character
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|[\0\r]/g;

/**
 * Reads a log of any size, and keeps only the lines near the given line numbers.
 * @param {Blob} log
 * @param {number[]} numbers
 * @returns {Promise<Map<number, string>>}
 */
export async function linesNear(log, numbers) {
  const kept = new Map();
  const last = Math.max(0, ...numbers) + CONTEXT;
  const reader = log
    .stream()
    .pipeThrough(new TextDecoderStream(await encodingOf(log)))
    .getReader();
  for (let number = 1; number <= last;) {
    const { value: chunk } = await reader.read();
    if (chunk === undefined) break;
    chunk.split("\n").forEach((piece, index) => {
      if (index > 0) number += 1;
      const isNear = numbers.some((wanted) => Math.abs(wanted - number) <= CONTEXT);
      if (piece && isNear) kept.set(number, ((kept.get(number) ?? "") + piece).slice(0, MAX_LINE_LENGTH + 1));
    });
  }
  await reader.cancel();
  return kept;
}

/**
 * @param {LogLine} cause
 * @param {Map<number, string>} lines
 */
export function logExcerpt(cause, lines) {
  const near = [cause.number, ...lines.keys()].filter((number) => Math.abs(number - cause.number) <= CONTEXT);
  const first = Math.min(...near);
  /** @param {number} number */
  const row = (number) => {
    const raw = lines.get(number) ?? "";
    const isCut = raw.length > MAX_LINE_LENGTH;
    const text = raw.replace(TERMINAL_CODES, "") + (isCut ? "…" : "");
    // In a long line, only the server knows which part matters.
    const content =
      number === cause.number
        ? el("mark", "", el("span", "unseen", "The cause: "), isCut || !text ? cause.text : text)
        : el("span", "", text);
    return el("div", number === cause.number ? "marked" : "", el("span", "line-number", String(number)), content);
  };
  const rows = Array.from({ length: Math.max(...near) - first + 1 }, (_, index) => row(first + index));
  return el("div", { class: "excerpt", role: "group", "aria-label": `The log around line ${cause.number}` }, rows);
}
