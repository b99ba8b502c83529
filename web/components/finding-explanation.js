import { fetchJson } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { errorMessage } from "./async.js";
import { disclosure, withInlineCode } from "./common.js";

/** @import {Answer} from "../lib/api.js" */

/** @type {Answer<"get_findings"> | undefined} */
let catalogue;

/** @param {string} id */
export async function catalogueEntry(id) {
  catalogue ??= /** @type {Answer<"get_findings">} */ (await fetchJson("findings"));
  return catalogue.items.find((one) => one.id === id);
}

/** @param {string} address */
const reference = (address) =>
  el(
    "li",
    "",
    address.startsWith("https://")
      ? el("a", { href: address, target: "_blank", rel: "noreferrer" }, address.slice("https://".length))
      : address,
  );

/**
 * The catalogue's explanation of a finding. It is fetched when the user opens it.
 * @param {string} id
 * @param {string[]} references Shown together with the catalogue's references.
 */
export function findingExplanation(id, references = []) {
  const body = el("div", "stack tight quiet small");
  const node = disclosure("Why this happens", body);
  node.addEventListener("toggle", async () => {
    try {
      const entry = await catalogueEntry(id);
      const addresses = [...new Set([...references, ...(entry?.references ?? [])])];
      fill(
        body,
        el("p", "", withInlineCode(entry?.explanation ?? "")),
        addresses.length > 0 && el("ul", "", addresses.map(reference)),
        el("p", "", "To ignore this finding or to search for it, use its id: ", el("code", "", id)),
      );
    } catch (error) {
      fill(body, errorMessage(error));
    }
  });
  return node;
}
