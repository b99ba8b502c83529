import { apiUrl } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { listed, shellWord } from "../lib/format.js";
import { mergeQuery } from "../lib/query.js";
import { commands, section } from "./common.js";

/**
 * @import {Goal} from "../lib/goal.js"
 * @import {About} from "ortvet/daemon"
 */

/**
 * The same question as a curl command for a POSIX shell. The command has the token's variable, never the token.
 * @param {About} about
 * @param {string} route
 * @param {Goal} goal
 */
export function curlSection(about, route, { query, file }) {
  const variable = about.kind === "hub" ? "ORTVET_READ_TOKEN" : "ORTVET_TOKEN";
  const line = listed(
    [
      "curl --fail-with-body",
      about.needs_token && `-H "Authorization: Bearer $${variable}"`,
      // curl would read brackets and braces in a file's name as a pattern, and "-" as its standard input.
      file && /[[\]{}]/.test(file.name) && "--globoff",
      file && `-X POST -T ${shellWord(file.name.replace(/^-/, "./-"))}`,
      shellWord(apiUrl(route, mergeQuery(query, { format: "text" }))),
    ],
    " ",
  );
  return section(
    "Ask the same from CI",
    el("span", "quiet small", "The command fails unless the answer is yes"),
    commands([line]),
  );
}
