import { isFromProxy } from "./connection.js";
import { withQuery } from "./query.js";
import { token } from "./session.js";

/**
 * @import {operations as DaemonRoutes} from "ortvet/daemon"
 * @import {operations as HubRoutes} from "ortvet/hub"
 * @import {Query} from "./query.js"
 * @typedef {{query?: Query, body?: Blob | null, method?: "POST" | "DELETE", signal?: AbortSignal}} Call
 */

/**
 * The JSON answer of a route, by its OpenAPI operationId. Use it for lists, whose types have no name of their own.
 * @template {keyof (DaemonRoutes & HubRoutes)} Id
 * @typedef {(DaemonRoutes & HubRoutes)[Id]["responses"][200]["content"] extends {"application/json": infer Json} ? Json : never} Answer
 */

export class ApiError extends Error {
  /**
   * @param {number} status 0 if the server did not answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {Query} query
 */
export const apiUrl = (route, query) => new URL(`api/v1/${withQuery(route, query)}`, location.href).href;

/** @param {Response} response */
async function errorFrom(response) {
  const problem = await response.json().catch(() => null);
  if (problem?.detail) return new ApiError(response.status, problem.detail);
  return new ApiError(isFromProxy(response) ? 0 : response.status, `the server answered ${response.status}`);
}

/**
 * A call with a body is a POST.
 * @param {string} route
 * @param {Call} call
 */
export async function send(route, { query = {}, body, method, signal } = {}) {
  if (body?.size === 0) throw new ApiError(400, "the file is empty");
  const secret = token();
  const response = await fetch(apiUrl(route, query), {
    method: method ?? (body ? "POST" : "GET"),
    headers: {
      ...(secret && { Authorization: `Bearer ${secret}` }),
      ...(body && { "Content-Type": "application/octet-stream" }),
    },
    body,
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new ApiError(0, "ortvet does not answer");
  });
  if (!response.ok) throw await errorFrom(response);
  return response;
}

/**
 * @template Json
 * @param {string} route
 * @param {Call} [call]
 * @returns {Promise<Json>}
 */
export const fetchJson = async (route, call) => (await send(route, call)).json();

/**
 * @param {string} route
 * @param {Call} [call]
 */
export const fetchText = async (route, call) => (await send(route, call)).text();

/**
 * Downloads through fetch(), because a plain link cannot send the token.
 * @param {string} name The name of the saved file.
 * @param {string} route
 * @param {Call} call
 */
export async function download(name, route, call) {
  const href = URL.createObjectURL(await (await send(route, call)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
