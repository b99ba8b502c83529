import { link, pageTitle, tags, withInlineCode } from "../components/common.js";
import { passingShare, percentText, shareChart } from "../components/share-chart.js";
import { answerBadge, statusBadge } from "../components/status.js";
import { fetchJson } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { fetchAndPoll } from "../lib/polling.js";
import { href } from "../lib/router.js";

/**
 * @import {PolicyState} from "ortvet/hub"
 * @import {Answer} from "../lib/api.js"
 * @import {View} from "./pages.js"
 */

/** @param {PolicyState} policy */
function policyCard({ profile, labels, status, summary, counts, open_events, history }) {
  const share = passingShare(counts);
  return el(
    "article",
    "card stack",
    el(
      "div",
      "spread",
      el(
        "div",
        "row tight",
        el("h2", "", profile ?? "What is installed works"),
        tags(Object.entries(labels).map((entry) => entry.join("="))),
      ),
      profile ? answerBadge(status) : statusBadge(status),
    ),
    el(
      "p",
      "",
      share !== null && [el("strong", "figure", percentText(share)), " "],
      el("span", "quiet small", summary),
    ),
    shareChart(history, counts),
    el(
      "p",
      "small",
      link(profile ? href("ask", { profile }) : href(""), "Causes and plans"),
      " · ",
      link(href("devices", { profile }), "Devices"),
      open_events > 0 && [" · ", link(href("events", { profile, open: "true" }), counted(open_events, "open event"))],
    ),
  );
}

/** @type {View} */
export async function policiesView({ signal }) {
  const fetchPolicies = () => /** @type {Promise<Answer<"get_policies">>} */ (fetchJson("policies", { signal }));
  const { items } = await fetchAndPoll(fetchPolicies, signal, (answer) =>
    answer.items.map(({ summary, open_events }) => [summary, open_events]),
  );
  return [
    pageTitle("Policies", "The hub judges each of these whenever a device reports."),
    el("div", "policies", items.map(policyCard)),
    items.length === 1 &&
      el(
        "p",
        "quiet",
        withInlineCode(
          "Each `[profile.NAME]` in the hub's settings file is one more policy, such as a model that must load or a provider that must work.",
        ),
      ),
  ];
}
