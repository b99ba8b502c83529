import { button, callout, commands, link, pageTitle, placeholder, section } from "../components/common.js";
import { confirmThen } from "../components/confirm.js";
import { enrollHint } from "../components/enroll-hint.js";
import { fetchJson } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { href } from "../lib/router.js";

/**
 * @import {NewToken} from "ortvet/hub"
 * @import {View} from "./pages.js"
 */

const TOKENS = [
  {
    role: "join",
    title: "Join token",
    use: "A new device exchanges this token for its own credential.",
    loss: "Devices that have joined are not affected.",
  },
  {
    role: "read",
    title: "Read token",
    use: "This token gives CI jobs and people read-only access to the fleet.",
    loss: "Every reader and CI job needs the new token.",
  },
];

/** @param {typeof TOKENS[0]} kind */
function tokenCard({ role, title, use, loss }) {
  const shown = el("div", { class: "stack tight", role: "status" });
  const rotate = async () => {
    const { token } = /** @type {NewToken} */ (await fetchJson(`tokens/${role}`, { method: "POST" }));
    fill(shown, callout("warning", "Copy the new token now. The hub keeps only its hash."), commands([token]));
  };
  const verb = `Rotate the ${title.toLowerCase()}`;
  const words = {
    title: `${verb}?`,
    consequence: el("p", "", `The current token stops working immediately. ${loss}`),
    verb: "Rotate",
  };
  return el(
    "div",
    "card stack",
    el(
      "div",
      "spread",
      el("div", "", el("h3", "", title), el("p", "quiet small", use)),
      button(verb, () => confirmThen(words, rotate), { symbol: "refresh" }),
    ),
    shown,
  );
}

/** @type {View} */
export async function accessView({ about }) {
  if (about.role !== "admin")
    return placeholder(
      "key",
      el("h1", "", "Only the admin can open Access"),
      "You are logged in with the read token. To manage tokens and devices, log out, and log in with the admin token.",
    );
  const [advice, command] = enrollHint();
  return [
    pageTitle("Access", "Who may join this hub, and who may read it."),
    section("Tokens", null, TOKENS.map(tokenCard)),
    section("Add a device", null, el("div", "card stack tight", el("p", "", advice), command)),
    section(
      "Remove a device",
      null,
      el(
        "p",
        "card",
        "Open the device from ",
        link(href("devices"), "the device list"),
        " and press Revoke. ",
        link(href("devices", { revoked: "true" }), "See the revoked devices"),
        ".",
      ),
    ),
  ];
}
