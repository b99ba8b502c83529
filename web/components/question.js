// A goal's form beside its answer. The answer on the screen is always for the question in the form.
import { el, fill } from "../lib/dom.js";
import { goalOf } from "../lib/goal.js";
import { currentRoute, href, setAddress } from "../lib/router.js";
import { asyncSlot } from "./async.js";
import { button, callout, placeholder } from "./common.js";
import { curlSection } from "./curl.js";
import { goalForm } from "./goal-form.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {Goal} from "../lib/goal.js"
 * @import {ViewContext} from "../views/pages.js"
 * @typedef {(goal: Goal, signal: AbortSignal, askAgain: () => void) => Promise<Child>} Answerer
 */

const INVITATION =
  "Pick providers, drop a model or a lock, or name packages or build flags. Nothing is installed or built, and a dropped model is read but never run.";

/** @type {(title: string, text: string) => HTMLElement} */
const noAnswer = (title, text) => el("div", "card dashed", placeholder("unknown", el("h2", "", title), text));

/**
 * @param {ViewContext} visit
 * @param {Goal} goal The goal in the URL. Unless it is empty, it is checked immediately.
 * @param {Child} scope
 * @param {string} gate The route that gives the same answer to CI.
 * @param {Answerer} answer
 */
export function questionAndAnswer({ about, query, signal }, goal, scope, gate, answer) {
  const curl = el("div", "");
  const result = asyncSlot(signal, noAnswer("Say what you need", INVITATION));
  let wasAsked = goalOf(query).address.toString() !== "";
  // The small changes between two presses of Check share one entry in the browser's history.
  let isDraft = false;

  /** @param {Goal} asked */
  function load(asked) {
    fill(curl, !asked.missingFile && curlSection(about, gate, asked));
    if (!asked.missingFile)
      return result.load(asked.file ? `Reading ${asked.file.name}…` : "Checking…", (signal) =>
        answer(asked, signal, () => void load(asked)),
      );
    const name = el("strong", "", asked.missingFile);
    const request = callout(
      "info",
      "This question is about ",
      name,
      ". A link cannot carry a file, so drop that file here.",
    );
    return result.load(null, async () =>
      el("div", "stack", request, el("div", "row", button("Ask without the file", leaveFileOut))),
    );
  }

  const { node, leaveFileOut } = goalForm(about, goal, scope, async (asked, how) => {
    if (!wasAsked && how !== "submitted") return;
    if (how === "typed") {
      fill(curl);
      return result.show(noAnswer("The question has changed", "Press Check for its answer."));
    }
    const address = href(currentRoute().path, asked.address);
    if (address !== location.hash) setAddress(address, isDraft ? "replaceState" : "pushState");
    [wasAsked, isDraft] = [true, how === "chosen"];
    await load(asked);
    if (how === "submitted") result.reveal();
  });
  if (wasAsked) void load(goal).then(result.reveal);
  return el("div", "with-form question", node, result.node, curl);
}
