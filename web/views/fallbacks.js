// The pages that replace a view while it loads, or after it fails.
import { errorMessage } from "../components/async.js";
import { button, callout, commands, link, placeholder, withInlineCode } from "../components/common.js";
import { checkbox, field, form, submitButton } from "../components/fields.js";
import { scanProgress } from "../components/scan.js";
import { ApiError } from "../lib/api.js";
import { whenBack } from "../lib/connection.js";
import { el } from "../lib/dom.js";
import { href, redraw } from "../lib/router.js";
import { logIn, logOut, token } from "../lib/session.js";

/** @import {About} from "ortvet/daemon" */

/** @param {About | null} about */
export const serverName = (about) => (about ? `The ${about.kind}` : "ortvet");

/**
 * @param {About | null} about
 * @param {AbortSignal} signal
 */
export function loadingView(about, signal) {
  const scans = about?.kind === "daemon" && about.live;
  return [
    el(
      "div",
      "card loading",
      el("span", "spinner"),
      el("h1", "", scans ? "Checking this machine" : "Loading"),
      scans && scanProgress(signal, true),
    ),
    el("div", "skeleton", el("div", ""), el("div", "")),
  ];
}

/** @param {ApiError} error */
function loginView(error) {
  const wasRefused = token() !== null;
  logOut();
  const secret = el("input", { type: "password", required: true, autocomplete: "current-password", autofocus: true });
  const persistent = checkbox("Stay logged in on this browser", {});
  const submit = () => {
    logIn(secret.value, persistent.input.checked);
    redraw();
  };
  return placeholder(
    "key",
    el("h1", "", "Log in"),
    withInlineCode(
      "The token is `ORTVET_TOKEN`, or else the file `token` in the state directory. A hub also accepts its `read-token`.",
    ),
    form(
      "card stack",
      submit,
      wasRefused &&
        el(
          "div",
          { role: "alert" },
          callout(
            "error",
            error.status === 401
              ? "That is not this server's token."
              : "That token is only for devices. Use the admin token or the read token.",
          ),
        ),
      field("Token", secret),
      persistent.node,
      submitButton("Log in"),
    ),
  );
}

/**
 * @param {About | null} about
 * @param {AbortSignal} signal
 */
function offlineView(about, signal) {
  whenBack(signal, redraw);
  return placeholder(
    "offline",
    el("h1", "", `${serverName(about)} does not answer`),
    "The server has stopped, or the network is down. This page reloads when the server answers. If the server has stopped, start it with its usual flags:",
    commands([about?.kind === "hub" ? "ortvet hub" : "ortvet serve"]),
    button("Try now", redraw, { symbol: "refresh" }),
  );
}

/**
 * @param {unknown} error
 * @param {About | null} about The server's last answer.
 * @param {AbortSignal} signal
 */
export function failureView(error, about, signal) {
  const status = error instanceof ApiError ? error.status : null;
  if (status === 0) return offlineView(about, signal);
  if (error instanceof ApiError && (status === 401 || (status === 403 && token()))) return loginView(error);
  return placeholder(
    status === 404 ? "search" : "warning",
    el("h1", "", status === 404 ? "Not found" : "This page cannot be shown"),
    status === 404
      ? "There is no such page, device or snapshot. Old snapshots are deleted, and a new device may not have reported yet."
      : errorMessage(error),
    el(
      "div",
      "row",
      status !== 404 && button("Try again", redraw, { symbol: "refresh" }),
      link(href(""), "Go to the start page"),
    ),
  );
}
