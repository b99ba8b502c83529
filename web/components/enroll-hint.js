import { el } from "../lib/dom.js";
import { callout, commands, withInlineCode } from "./common.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * Instructions for adding a machine to this hub. The command has the name of the token's file, never the token.
 * @returns {[advice: Child, command: Child]}
 */
export function enrollHint() {
  const hub = new URL(".", location.href);
  const address = hub.href.replace(/\/$/, "").replaceAll("'", "%27");
  const isExposed = hub.protocol === "http:" && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hub.hostname);
  return [
    withInlineCode(
      "The join token is the file `join-token` in the hub's state directory, which is `~/.local/state/ortvet-hub` by default, or else the hub's `ORTVET_JOIN_TOKEN`. Put it in a file named `join-token` on the machine, and run:",
    ),
    [
      commands([`ortvet serve --hub '${address}' --join-token-file join-token${isExposed ? " --allow-http" : ""}`]),
      el(
        "p",
        "quiet small",
        withInlineCode(
          "Add `--name camera-3` if the host name will not do, and `--label site=lab2` to group devices. For cron or CI, write `push` in place of `serve`: it reports once and ends.",
        ),
      ),
      isExposed &&
        callout(
          "warning",
          withInlineCode("This hub uses plain HTTP, so tokens are sent unencrypted. Use `--tls-cert` to turn on TLS."),
        ),
    ],
  ];
}
