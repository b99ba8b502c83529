import { fetchJson, send } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { poll } from "../lib/polling.js";
import { href, redraw, setAddress } from "../lib/router.js";
import { ago } from "../lib/time.js";
import { button } from "./common.js";
import { confirmThen } from "./confirm.js";
import { deviceBadge, labelTags } from "./device-table.js";
import { checkbox } from "./fields.js";
import { notify } from "./toast.js";

/**
 * @import {DeviceSummary} from "ortvet/hub"
 * @import {ViewContext} from "../views/pages.js"
 */

/** @param {DeviceSummary} device */
function removalButton({ id, name, revoked }) {
  const forget = checkbox("Also delete the device and its history", { checked: revoked });
  const verb = revoked ? "Delete" : "Revoke";
  const consequence = revoked
    ? el("p", "", "The device and its history are deleted permanently.")
    : [
        el(
          "p",
          "",
          "The device's credential stops working immediately. The device leaves the fleet, and does not join again by itself.",
        ),
        forget.node,
      ];
  const remove = async () => {
    const isGone = forget.input.checked;
    await send(`devices/${id}`, { method: "DELETE", query: { forget: isGone && "true" } });
    // The list takes the dialog's place in the browser's history.
    if (isGone) setAddress(href("devices"), "replaceState");
    redraw();
    // Wait until the dialog has closed, or the toast would close with it.
    setTimeout(() => notify(`${name} is ${isGone ? "deleted" : "revoked"}.`));
  };
  return button(verb, () => confirmThen({ title: `${verb} ${name}?`, consequence, verb }, remove));
}

/** @param {DeviceSummary} device */
const deviceFacts = (device) => [
  el("div", "row", el("p", "device-name subject", device.name), deviceBadge(device), labelTags(device)),
  el(
    "p",
    "quiet small",
    el("span", "mono", device.id),
    " · joined ",
    ago(device.enrolled_at),
    device.seen_at && [" · last seen ", ago(device.seen_at)],
  ),
];

/**
 * The header above each page of a device.
 * @param {string} id
 * @param {ViewContext} visit
 * @param {HTMLElement} navigation
 */
export async function deviceHeader(id, { about, signal }, navigation) {
  const fetchDevice = () => /** @type {Promise<DeviceSummary>} */ (fetchJson(`devices/${id}`, { signal }));
  const device = await fetchDevice();
  const facts = el("div", "stack tight", deviceFacts(device));
  poll(fetchDevice, signal, (now) => fill(facts, deviceFacts(now)));
  return el(
    "div",
    "device-header",
    el("div", "spread", facts, about.role === "admin" && removalButton(device)),
    navigation,
  );
}
