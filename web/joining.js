import { commands } from "./parts.js";

/** The line that makes a machine a device of this hub. It names the join token's file, and never holds the token. */
export function joinCommand() {
  const hub = new URL(".", location.href);
  const isExposed = hub.protocol === "http:" && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hub.hostname);
  return commands([
    `ortvet serve --hub '${hub.href.replace(/\/$/, "").replaceAll("'", "%27")}' --join-token-file join-token${isExposed ? " --allow-http" : ""}`,
  ]);
}
