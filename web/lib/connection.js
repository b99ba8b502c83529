// Notices that the server has stopped or is frozen, and that it is back.
import { repeat } from "./time.js";

const PING_INTERVAL = 5000;
/** A frozen server accepts the connection, and never answers. */
const PING_TIMEOUT = 5000;

const events = new EventTarget();

/** @param {Response} response Only a proxy answers with an error that is no problem document. */
export const isFromProxy = ({ status, headers }) => status >= 502 && !headers.get("Content-Type")?.includes("json");

async function ping() {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), PING_TIMEOUT);
  const response = await fetch("healthz", { signal: timeout.signal }).catch(() => null);
  clearTimeout(timer);
  return response !== null && !isFromProxy(response);
}

/** @param {(lastAnswer: Date | null) => void} changed Gets null when the server answers again. */
export function watchConnection(changed) {
  let lastAnswer = new Date();
  let isLost = false;
  void repeat(PING_INTERVAL, new AbortController().signal, async () => {
    if (document.hidden) return;
    const answers = await ping();
    if (answers === isLost) changed(answers ? null : lastAnswer);
    isLost = !answers;
    if (!answers) return;
    lastAnswer = new Date();
    events.dispatchEvent(new Event("answered"));
  });
}

/**
 * Calls `retry` once, when the server next answers.
 * @param {AbortSignal} signal
 * @param {() => unknown} retry
 */
export const whenBack = (signal, retry) => events.addEventListener("answered", retry, { once: true, signal });
