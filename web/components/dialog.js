import { el } from "../lib/dom.js";
import { iconButton } from "./common.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * Opens a modal dialog. The browser keeps the focus inside, and restores the focus afterwards. The dialog has an entry
 * in the browser's history, so that Back closes the dialog and does not leave the page.
 * @param {string} title
 * @param {Child} content
 * @param {string} address The URL while the dialog is open.
 */
export function openDialog(title, content, address = location.href) {
  const open = new AbortController();
  let isClosing = false;
  const close = () => {
    if (dialog.isConnected && !isClosing) history.back();
    isClosing = true;
  };
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog",
    {
      "aria-label": title,
      oncancel: (event) => {
        event.preventDefault();
        close();
      },
      // A browser may close a dialog although its cancel event was refused.
      onclose: close,
      onmousedown: (event) => event.target === dialog && close(),
    },
    el("div", "dialog-title", el("h2", "", title), iconButton("close", "Close", close)),
    el("div", "dialog-body stack", content),
    el("div", { role: "status" }),
  );
  const remove = () => {
    open.abort();
    dialog.close();
    dialog.remove();
  };
  history.pushState(null, "", address);
  addEventListener("popstate", remove, { signal: open.signal });
  document.body.append(dialog);
  dialog.showModal();
  return { close };
}

export function removeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
}
