// The bar that says when what the page shows may no longer be true.
import { watchConnection } from "../lib/connection.js";
import { el, elementById, fill } from "../lib/dom.js";
import { date } from "../lib/time.js";
import { button, callout } from "./common.js";

const [lost, outdated] = [el("div", ""), el("div", "")];

export const clearOutdatedNotice = () => fill(outdated);

/** @param {() => string} serverName */
export function startPageNotices(serverName) {
  fill(elementById("page-notice"), lost, outdated);
  watchConnection((lastAnswer) => {
    document.body.classList.toggle("unconfirmed", lastAnswer !== null);
    const since = lastAnswer && date(lastAnswer.toISOString());
    fill(
      lost,
      since && callout("error", `${serverName()} has not answered since `, since, ". This page may be out of date."),
    );
  });
  addEventListener("outdated", (event) => {
    const refresh = () => {
      clearOutdatedNotice();
      /** @type {CustomEvent<() => void>} */ (event).detail();
    };
    fill(
      outdated,
      callout(
        "warning",
        "Something has changed since this page was drawn. ",
        button("Refresh", refresh, { symbol: "refresh" }),
      ),
    );
  });
}
