import { el } from "../lib/dom.js";
import { asyncHandler } from "./async.js";
import { button } from "./common.js";
import { openDialog } from "./dialog.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * Asks for confirmation before an action that cannot be undone. The dialog stays open if the work fails.
 * @param {{title: string, consequence: Child, verb: string}} words
 * @param {() => Promise<void>} work
 */
export function confirmThen({ title, consequence, verb }, work) {
  const proceed = async () => {
    await work();
    dialog.close();
  };
  const dialog = openDialog(title, [
    consequence,
    el(
      "div",
      "row",
      button(verb, asyncHandler(proceed), { look: "danger" }),
      button("Cancel", () => dialog.close()),
    ),
  ]);
}
