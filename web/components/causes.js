import { el } from "../lib/dom.js";
import { counted, formatNumber, listed, providerLabel, withLocalTimes } from "../lib/format.js";
import { mergeQuery } from "../lib/query.js";
import { href } from "../lib/router.js";
import { disclosure, link, problemCard, section, withInlineCode } from "./common.js";
import { findingExplanation } from "./finding-explanation.js";
import { stepList } from "./plan.js";
import { answerBadge, statusBadge } from "./status.js";

/** @import {FleetCause, FleetReport, GroupPlan} from "ortvet/hub" */

const VISIBLE_CAUSES = 6;

/** @param {URLSearchParams} address */
export const isQuestion = (address) => [...address.keys()].some((name) => name !== "label");

/** @param {URLSearchParams} address */
export const badgeFor = (address) => (isQuestion(address) ? answerBadge : statusBadge);

/**
 * @param {GroupPlan[]} plans
 * @param {boolean} opensFirst
 */
function groupPlans(plans, opensFirst) {
  return plans.map(({ devices, shell, steps }, index) => {
    const notes = [
      steps.some((step) => step.commands.length > 0) && "Set `PYTHON` to the interpreter that you want to fix.",
      shell === "powershell" && "The commands are for PowerShell.",
    ];
    const first = steps.find((step) => step.commands.length > 0);
    return disclosure(
      listed(
        [
          `${plans.length > 1 ? `Plan ${index + 1}, for` : "Plan for"} ${counted(devices, "device")}`,
          plans.length > 1 && first?.summary,
        ],
        ": ",
      ),
      [stepList(steps), notes.some(Boolean) && el("p", "quiet small", withInlineCode(listed(notes, " ")))],
      opensFirst && index === 0,
    );
  });
}

/** @param {FleetReport} fleet */
export const upgradesSection = ({ upgrades }) =>
  upgrades.length > 0 && section("How to upgrade", null, el("div", "card disclosures", groupPlans(upgrades, true)));

/**
 * @param {FleetCause} cause
 * @param {URLSearchParams} address
 * @param {boolean} isFirst
 */
function causeCard({ id, provider, status, summary, devices, titles, examples, plans }, address, isFirst) {
  const everyone = href(
    "devices",
    mergeQuery(address, { cause: id, provider, status: status === "unknown" && status }),
  );
  const names = examples.map((device, index) => [index > 0 && ", ", link(deviceLink(device.id, address), device.name)]);
  const unnamed = devices - examples.length;
  const count = el("a", { class: "strong small", href: everyone }, counted(devices, "device"));
  return problemCard(
    {
      mark: el("span", "row tight", badgeFor(address)(status), count),
      title: listed([provider && providerLabel(provider), summary], ": "),
    },
    [
      titles.length > 0 &&
        el(
          "ul",
          "evidence",
          titles.map((title) =>
            el(
              "li",
              "",
              withLocalTimes(title.value),
              titles.length > 1 && el("span", "quiet", ` ×${formatNumber(title.devices)}`),
            ),
          ),
        ),
      examples.length > 0 &&
        el("p", "quiet small", "On ", names, unnamed > 0 && [" and ", link(everyone, `${formatNumber(unnamed)} more`)]),
    ],
    [
      groupPlans(
        plans.filter(({ steps }) => steps.length > 0),
        isFirst,
      ),
      findingExplanation(id),
    ],
  );
}

/**
 * A device's overview or, if the address asks a question, that device's answer to it.
 * @param {string} id
 * @param {URLSearchParams} address
 */
export function deviceLink(id, address) {
  const question = mergeQuery(address, { label: null });
  return href(`devices/${id}/${question.toString() ? "ask" : ""}`, question);
}

/**
 * @param {string} title
 * @param {FleetReport} fleet
 * @param {URLSearchParams} address
 */
export function causesSection(title, { causes }, address) {
  // A fault in the question is a cause with no device, and the summary has named it.
  if (causes.every(({ devices }) => devices === 0)) return null;
  const cards = causes.map((cause, index) => causeCard(cause, address, index === 0));
  const rest = cards.splice(VISIBLE_CAUSES);
  return section(
    title,
    el("span", "quiet small", "Most severe first"),
    cards,
    rest.length > 0 && disclosure(counted(rest.length, "more cause"), rest),
  );
}
