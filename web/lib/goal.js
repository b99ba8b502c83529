// A goal in a URL. The parameters are those of the API. `model` and `file` name a file, which a link cannot carry.
import { listed, providerLabel } from "./format.js";
import { mergeQuery, pickQuery } from "./query.js";

export const GOAL_PARAMETERS = [
  "require",
  "install",
  "upgrade",
  "build",
  "ort-version",
  "profile",
  "ignore",
  "strict",
  "environment",
  "label",
  "extra",
  "group",
];

/** @type {File | null} Kept between views, so that the links in an answer can use the same file. */
let keptFile = null;

/** @param {File | null} file */
export function keepFile(file) {
  keptFile = file;
}

/**
 * The part of an address that names a dropped file: a lock, a manifest or a list of requirements, or else a model.
 * @param {string} name
 */
export const fileQuery = (name) => ({ [/\.(lock|toml|txt|in|ya?ml)$|^Pipfile/i.test(name) ? "file" : "model"]: name });

/**
 * @typedef {object} Goal
 * @property {URLSearchParams} query For the API.
 * @property {URLSearchParams} address For a link.
 * @property {File | null} file
 * @property {string | null} missingFile The name of the link's file, if this tab does not have it.
 */

/**
 * @param {URLSearchParams} address
 * @returns {Goal}
 */
export function goalOf(address) {
  const name = address.get("model") ?? address.get("file");
  const file = keptFile?.name === name ? keptFile : null;
  return {
    query: mergeQuery(pickQuery(address, GOAL_PARAMETERS), {
      [address.has("model") ? "model-name" : "file"]: file?.name,
    }),
    address: pickQuery(address, [...GOAL_PARAMETERS, "model", "file"]),
    file,
    missingFile: file ? null : name,
  };
}

/** @type {Record<string, (value: string) => string>} */
const PHRASES = {
  require: (list) => listed(list.split(",").map((word) => providerLabel(word))),
  install: (packages) => `installing ${packages}`,
  upgrade: (release) => `upgrading to ${release}`,
  build: (flags) => `building with ${flags}`,
  "ort-version": (release) => `ONNX Runtime ${release}`,
  profile: (name) => `the profile ${name}`,
  ignore: (ids) => `ignoring ${ids}`,
  strict: () => "warnings count as errors",
  extra: (name) => `with the extra ${name}`,
  group: (name) => `with the group ${name}`,
  model: (name) => name,
  file: (name) => name,
};

/**
 * The goal in words, without its labels and its environment. Empty if it only asks whether the installed runtime works.
 * @param {Goal} goal
 */
export const goalText = ({ address }) =>
  listed(
    [...address].map(([name, value]) => PHRASES[name]?.(value)),
    " · ",
  );
