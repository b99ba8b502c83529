import { el } from "../lib/dom.js";
import { listed, providerLabel, withLocalTimes } from "../lib/format.js";
import { ago } from "../lib/time.js";
import { badgeFor, deviceLink } from "./causes.js";
import { table, tags } from "./common.js";
import { badge } from "./status.js";

/** @import {DeviceSummary} from "ortvet/hub" */

/** @param {DeviceSummary} device */
export const labelTags = ({ labels }) => tags(Object.entries(labels).map((entry) => entry.join("=")));

/**
 * @param {DeviceSummary} device
 * @param {URLSearchParams} address
 */
export function deviceBadge({ status, silent, revoked }, address = new URLSearchParams()) {
  if (revoked) return badge("idle", "Revoked");
  return silent ? badge("unknown", "Silent") : badgeFor(address)(status);
}

/**
 * @param {DeviceSummary[]} devices
 * @param {URLSearchParams} address
 */
export function deviceTable(devices, address) {
  const rows = devices.map((device) => [
    [el("a", { class: "strong", href: deviceLink(device.id, address) }, device.name), labelTags(device)],
    deviceBadge(device, address),
    withLocalTimes(device.summary),
    [
      el("p", "", listed(device.runtimes)),
      el("p", "quiet", listed([device.architecture, listed(device.providers.map(providerLabel))], " · ")),
    ],
    el("span", "quiet", device.seen_at ? ago(device.seen_at) : "never"),
  ]);
  return el("div", "card flush", table("devices small", ["Device", "Status", "Verdict", "Runtime", "Last seen"], rows));
}
