import { openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { button } from "./parts.js";
import { action } from "./pending.js";

/** @import {Child} from "./dom.js" */

/**
 * Asks before something that cannot be undone. The dialog stays open if the work fails.
 * @param {{title: string, consequence: Child, verb: string}} words
 * @param {() => Promise<void>} work
 */
export function confirmThen({ title, consequence, verb }, work) {
  const proceed = async () => {
    await work();
    dialog.close();
  };
  const dialog = openDialog(
    title,
    consequence,
    el(
      "div",
      "row",
      button(verb, action(proceed), { look: "danger" }),
      button("Cancel", () => dialog.close()),
    ),
  );
}
