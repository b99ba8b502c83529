import { el } from "../lib/dom.js";
import { providerLabel, providerWord } from "../lib/format.js";
import { GOAL_PARAMETERS, fileQuery, goalOf, keepFile } from "../lib/goal.js";
import { mergeQuery } from "../lib/query.js";
import { disclosure } from "./common.js";
import { checkbox, field, filePicker, form, select, submitButton, textInput } from "./fields.js";

/**
 * @import {Child} from "../lib/dom.js"
 * @import {Goal} from "../lib/goal.js"
 * @import {About} from "ortvet/daemon"
 * @typedef {[word: string, label: string][]} Choices
 */

/** The knowledge lists the most common providers first. */
const VISIBLE_PROVIDERS = 11;

/** @type {Choices} */
const FEATURES = [
  ["training", "Training"],
  ["ortmodule", "ORTModule"],
  ["dlpack", "DLPack"],
];

/**
 * @param {About} about
 * @param {URLSearchParams} query
 */
function requirementFields(about, query) {
  const required = query
    .getAll("require")
    .flatMap((list) => list.split(/[, ]+/))
    .filter(Boolean)
    .map(providerWord);
  /** @type {Choices} */
  const providers = about.providers.map((name) => [providerWord(name), providerLabel(name)]);
  /** @type {Choices} */
  const cpu = about.cpu_features.map((name) => [name, name]);
  // A link may have an alias or a typo. Keep the word, or the answer would be for an easier question.
  const unknownWords = required.filter(
    (word) => ![...providers, ...cpu, ...FEATURES].some(([known]) => known === word),
  );
  const chips = (/** @type {Choices} */ choices) =>
    el(
      "div",
      "chips",
      choices.map(
        ([value, label]) => checkbox(label, { name: "require", value, checked: required.includes(value) }).node,
      ),
    );
  const group = (/** @type {string} */ title, /** @type {Child} */ content) =>
    el("fieldset", "", el("legend", "", title), el("div", "stack tight", content));
  const folded = (/** @type {string} */ title, /** @type {Choices} */ choices) =>
    choices.length > 0 &&
    disclosure(
      title,
      chips(choices),
      choices.some(([word]) => required.includes(word)),
    );
  return [
    group("Providers", [
      chips(providers.slice(0, VISIBLE_PROVIDERS)),
      folded("More providers", providers.slice(VISIBLE_PROVIDERS)),
    ]),
    group("Features", [
      chips([...FEATURES, ...unknownWords.map((word) => /** @type {Choices[0]} */ ([word, word]))]),
      folded("CPU features", cpu),
    ]),
  ];
}

/**
 * @param {About} about
 * @param {URLSearchParams} query
 */
function textFields(about, query) {
  const given = (/** @type {string} */ name) =>
    query.getAll(name).join(["ignore", "extra", "group"].includes(name) ? "," : " ");
  const input = (/** @type {string} */ name, /** @type {string} */ placeholder) =>
    textInput({ name, placeholder, value: given(name), class: "mono" });
  const any = (/** @type {string[]} */ ...names) => names.some(given);
  const profiles = about.profiles.map((name) => /** @type {Choices[0]} */ ([name, name]));
  return [
    (profiles.length > 0 || any("profile")) &&
      field("Profile", select([["", "None"], ...profiles], given("profile"), { name: "profile" })),
    field("Packages to install", input("install", "onnxruntime==1.20.1 onnx")),
    field("Upgrade ONNX Runtime to", input("upgrade", "1.24.1, or latest")),
    el(
      "div",
      "stack tight",
      disclosure(
        "Build from source",
        [
          field("Flags of build.sh", input("build", "--config Release --use_cuda")),
          field("ONNX Runtime version", input("ort-version", "1.20.1")),
        ],
        any("build", "ort-version"),
      ),
      disclosure(
        "More options",
        [
          field("Extras of the dropped file", input("extra", "gpu")),
          field("Dependency groups of the dropped file", input("group", "test")),
          field("Findings to ignore", input("ignore", "ort.telemetry-on")),
          checkbox("Count warnings as errors", {
            name: "strict",
            value: "true",
            checked: !["", "false", "0"].includes(given("strict")),
          }).node,
        ],
        any("extra", "group", "ignore", "strict"),
      ),
    ),
  ];
}

/**
 * @param {About} about
 * @param {Goal} goal The form's initial values.
 * @param {Child} scope The fields that select the environment or the devices.
 * @param {(goal: Goal, how: "submitted" | "chosen" | "typed") => void} changed A typed value may be incomplete.
 */
export function goalForm(about, goal, scope, changed) {
  let { file } = goal;
  // A link's file stays part of the question until another is dropped, or the user leaves it out.
  let fileName = file?.name ?? goal.missingFile;
  const node = form("card stack", () => changed(read(), "submitted"));
  /** @param {File | null} chosen */
  const setFile = (chosen) => {
    [file, fileName] = [chosen, chosen?.name ?? null];
    changed(read(), "chosen");
  };
  const picker = filePicker("a model, a lock or a project file", node, setFile);
  picker.show(file);
  node.addEventListener("input", ({ target }) => {
    const type = target instanceof HTMLInputElement ? target.type : "select";
    if (type !== "file") changed(read(), type === "text" ? "typed" : "chosen");
  });

  function read() {
    const data = new FormData(node);
    const values = (/** @type {string} */ name) => data.getAll(name).map((value) => String(value).trim());
    const list = (/** @type {string} */ name) => values(name).flatMap((text) => text.split(/\s*,\s*/));
    keepFile(file);
    const typed = Object.fromEntries(GOAL_PARAMETERS.map((name) => [name, values(name)]));
    const named = fileName ? fileQuery(fileName) : {};
    const lists = {
      label: list("label"),
      extra: "file" in named && list("extra"),
      group: "file" in named && list("group"),
    };
    return goalOf(mergeQuery(typed, { require: values("require").join(","), ...lists }, named));
  }

  const fields = [
    requirementFields(about, goal.query),
    el("fieldset", "", el("legend", "", "File"), picker.node),
    textFields(about, goal.query),
    scope,
  ];
  node.append(el("div", "stack", fields), submitButton("Check"));
  const leaveFileOut = () => {
    fileName = null;
    changed(read(), "submitted");
  };
  return { node, leaveFileOut };
}
