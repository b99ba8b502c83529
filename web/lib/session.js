import { setAddress } from "./router.js";

const KEY = "ortvet-token";

export const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function logOut() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/**
 * @param {string} secret
 * @param {boolean} persistent If false, the token is deleted when the tab closes.
 */
export function logIn(secret, persistent) {
  logOut();
  // Any other character would make fetch() throw, which looks as if the server were down.
  (persistent ? localStorage : sessionStorage).setItem(KEY, secret.trim().replace(/[^ -~]/g, "?"));
}

/** Takes the token out of a login link, so that it stays out of the history and of shared links. */
export function readLoginLink() {
  const prefix = "#token=";
  if (!location.hash.startsWith(prefix)) return;
  logIn(location.hash.slice(prefix.length), false);
  setAddress("#/", "replaceState");
}
