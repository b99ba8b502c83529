// A report in the dashboard's own format, which adds the fact rows and says which environments matter.
import { fetchJson } from "./api.js";
import { mergeQuery } from "./query.js";

/**
 * @import {DashboardReport} from "ortvet/daemon"
 * @import {Call} from "./api.js"
 */

/**
 * @param {string} route
 * @param {Call} call
 * @returns {Promise<DashboardReport>}
 */
export const fetchReport = (route, call) =>
  fetchJson(route, { ...call, query: mergeQuery(call.query ?? {}, { format: "dashboard" }) });

/**
 * @param {Pick<DashboardReport, "environments">} answer
 * @param {string | null} id Of an environment, or null for the machine.
 */
export const isIrrelevant = ({ environments }, id) => id !== null && environments[id]?.irrelevant === true;

/** @param {DashboardReport} answer */
export const relevantEnvironments = (answer) =>
  answer.report.environments.filter(({ id }) => !isIrrelevant(answer, id));
