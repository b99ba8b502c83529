// What stands in for a whole view that is not there yet, or cannot be had.
import { ApiError, send } from "./api.js";
import { el } from "./dom.js";
import { checkbox, field, form, submitButton } from "./fields.js";
import { button, callout, commands, link, placeholder, prose } from "./parts.js";
import { reasonOf } from "./pending.js";
import { href, redraw } from "./router.js";
import { scanProgress } from "./scan.js";
import { logIn, logOut, token } from "./session.js";
import { repeat } from "./time.js";

/** @import {About} from "./types.js" */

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

/** @param {ApiError} refusal */
function loginView(refusal) {
  const wasRefused = token() !== null;
  logOut();
  const secret = el("input", { type: "password", required: true, autocomplete: "current-password", autofocus: true });
  const lasting = checkbox("Stay logged in on this browser", {});
  const submit = () => {
    logIn(secret.value, lasting.input.checked);
    redraw();
  };
  return placeholder(
    "key",
    el("h1", "", "Log in"),
    prose(
      "The token is `ORTVET_TOKEN`, or else the file `token` in the state folder. A hub also takes its `read-token`.",
    ),
    form(
      "card stack",
      submit,
      wasRefused && el("div", { role: "alert" }, callout("error", reasonOf(refusal))),
      field("Token", secret),
      lasting.node,
      submitButton("Log in"),
    ),
  );
}

/**
 * @param {About | null} about
 * @param {AbortSignal} signal
 */
function offlineView(about, signal) {
  const isBack = () =>
    send("about").then(
      () => true,
      (error) => error.status !== 0,
    );
  void repeat(3000, signal, async () => (await isBack()) && !signal.aborted && redraw());
  return placeholder(
    "offline",
    el("h1", "", `${about ? `The ${about.kind}` : "ortvet"} does not answer`),
    "It has stopped, or the network is down. This page comes back by itself when it answers. If it has stopped, start it with its usual flags:",
    commands([about?.kind === "hub" ? "ortvet hub" : "ortvet serve"]),
    button("Try now", redraw, { symbol: "refresh" }),
  );
}

/**
 * @param {unknown} error
 * @param {About | null} about The last that was heard.
 * @param {AbortSignal} signal
 */
export function failureView(error, about, signal) {
  const status = error instanceof ApiError ? error.status : null;
  if (status === 0) return offlineView(about, signal);
  if (error instanceof ApiError && (status === 401 || (status === 403 && token()))) return loginView(error);
  return placeholder(
    status === 404 ? "search" : "warning",
    el("h1", "", status === 404 ? "Not found" : "This page cannot be shown"),
    reasonOf(error),
    el(
      "div",
      "row",
      status !== 404 && button("Try again", redraw, { symbol: "refresh" }),
      link(href(""), "Go to the start"),
    ),
  );
}
