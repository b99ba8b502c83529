// Runs ortvet's steps through a project's own Node.js and onnxruntime-node. It is the argument of `node -e`.
//
// It uses the same protocol as probes/children/python, except that standard input holds a list of requests:
// starting Node.js takes longer than a proof. It must run on Node.js 14.
"use strict";

const fs = require("fs");
const path = require("path");

/**
 * What ortvet asks for. probes/runtime/child.cpp writes it.
 * @typedef {Record<string, any>} Request
 * @typedef {Record<string, unknown>} Result
 * @typedef {{ type: string, dims: number[], data: any }} Tensor
 * @typedef {{ name: string, type: number, shape: number[] }} Described
 */

const CPU = "CPUExecutionProvider";
/** @type {Record<string, string>} */
const PROVIDERS = {
  cpu: CPU,
  coreml: "CoreMLExecutionProvider",
  cuda: "CUDAExecutionProvider",
  dml: "DmlExecutionProvider",
  qnn: "QNNExecutionProvider",
  tensorrt: "TensorrtExecutionProvider",
  webgpu: "WebGpuExecutionProvider",
};
/**
 * By their numbers in onnx.proto. Number 8 is text.
 * @type {Record<number, [string, (new (bytes: ArrayBuffer) => unknown)?]>}
 */
const TYPES = {
  1: ["float32", Float32Array],
  2: ["uint8", Uint8Array],
  3: ["int8", Int8Array],
  4: ["uint16", Uint16Array],
  5: ["int16", Int16Array],
  6: ["int32", Int32Array],
  7: ["int64", BigInt64Array],
  8: ["string"],
  9: ["bool", Uint8Array],
  10: ["float16", Uint16Array],
  11: ["float64", Float64Array],
  12: ["uint32", Uint32Array],
  13: ["uint64", BigUint64Array],
};
const [INFO, WARNING, FATAL] = [1, 2, 4];
/** Above any real limit, and still one byte as a protobuf integer. */
const CEILING = 100;

/** @type {any} */
let ort;
/** @type {any} */
let session;
const trial = { began: 0, lastRun: 0, inputs: /** @type {Record<string, Tensor>} */ ({}) };

const nanoseconds = () => Number(process.hrtime.bigint());

/** @param {string} file */
const systemText = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");

/** @param {Request} request */
function loadRuntime(request) {
  ort = require(request.library);
  /** @type {{ name: string }[]} */
  const backends = ort.listSupportedBackends ? ort.listSupportedBackends() : [{ name: "cpu" }];
  return {
    // In the runtime's own order, which ends with the CPU.
    providers: backends.map(({ name }) => PROVIDERS[name] ?? name).reverse(),
    loaded: [...new Set(systemText("/proc/self/maps").match(/\/.*\.so.*/g))],
  };
}

/**
 * @param {Request} request
 * @param {string | Buffer} model
 * @param {Record<string, unknown>} options
 */
async function openSession(request, model, options = {}) {
  /** @type {Record<string, unknown>} */
  const provider = { name: Object.keys(PROVIDERS).find((name) => PROVIDERS[name] === request.provider) };
  for (const [key, value] of Object.entries(request.options)) {
    const name = key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    provider[name] = name === "deviceId" ? Number(value) : value;
  }
  if (request.sequential) options.enableMemPattern = false;
  await session?.release?.();
  session = undefined;
  session = await ort.InferenceSession.create(model, { ...options, executionProviders: [provider] });
  return {};
}

/** @param {Request} request */
const profiling = (request) => ({ enableProfiling: true, profileFilePrefix: path.join(request.scratch, "profile") });

/** @param {Request} request */
const createSession = (request) => openSession(request, Buffer.from(request.proof_model, "hex"));

/** @param {Request} request */
function placeNodes(request) {
  const extra = request.partial ? {} : { session: { disable_cpu_ep_fallback: "1" } };
  return openSession(request, Buffer.from(request.proof_model, "hex"), { ...profiling(request), extra });
}

/** @param {Request} request */
async function runSession(request) {
  const { y } = await session.run({ x: new ort.Tensor("float32", request.input, request.input_shape) });
  // JSON has no NaN.
  const output = Array.from(y.data, (value) => (Number.isFinite(value) ? value : 1e9));
  if (request.provider === CPU) {
    // The session's threads would spin during the steps that follow.
    await session.release?.();
    session = undefined;
    return { output };
  }
  session.endProfiling();
  const profiles = fs.readdirSync(request.scratch).map((name) => systemText(path.join(request.scratch, name)));
  return { output, ran_on: [...profiles.join().matchAll(/"provider" *: *"(\w+)"/g)].map((found) => found[1]) };
}

/** @param {Request} request */
async function measureLimits(request) {
  const model = Buffer.from(request.limits_model, "hex");
  const options = { intraOpNumThreads: 1, logSeverityLevel: FATAL, graphOptimizationLevel: "disabled" };
  /** @type {(domain: string, version: number) => number[]} */
  const opset = (domain, version) => [
    0x42,
    domain.length + 4,
    0x0a,
    domain.length,
    ...Buffer.from(domain),
    0x10,
    version,
  ];
  const lowest = { max_ir_version: 4, max_opset: 9, max_ml_opset: 1 };
  /** @param {typeof lowest} stamps */
  const loads = (stamps) => {
    const fields = [
      0x08,
      stamps.max_ir_version,
      ...opset("", stamps.max_opset),
      ...opset("ai.onnx.ml", stamps.max_ml_opset),
    ];
    return ort.InferenceSession.create(Buffer.concat([model, Buffer.from(fields)]), options).then(Boolean, () => false);
  };
  /** @type {Result} */
  const limits = {};
  if (!(await loads(lowest))) return limits;
  for (const [name, first] of Object.entries(lowest)) {
    let [accepted, refused] = [first, CEILING];
    while (refused - accepted > 1) {
      const middle = (accepted + refused) >> 1;
      [accepted, refused] = (await loads({ ...lowest, [name]: middle })) ? [middle, refused] : [accepted, middle];
    }
    if (refused < CEILING) limits[name] = accepted;
  }
  return limits;
}

/**
 * Imports every copy, as a program that uses them all does, and then runs a model on each.
 * @param {Request} request
 */
async function loadTogether(request) {
  for (ort of request.copies.map((/** @type {string} */ copy) => require(copy))) {
    await createSession(request);
    await runSession(request);
  }
  return {};
}

/** @param {Request} request */
async function loadModel(request) {
  trial.began = nanoseconds();
  // At this level, a provider says why it leaves a node to the CPU.
  const logSeverityLevel = request.provider === CPU ? WARNING : INFO;
  await openSession(request, request.model, {
    ...profiling(request),
    logSeverityLevel,
    intraOpNumThreads: request.threads,
  });
  return { load_ns: nanoseconds() - trial.began };
}

/** @returns {Promise<Record<string, Tensor>>} */
async function runOnce() {
  const began = nanoseconds();
  const outputs = await session.run(trial.inputs, { logSeverityLevel: WARNING });
  trial.lastRun = nanoseconds() - began;
  return outputs;
}

/** @param {Request} request */
async function runFirst(request) {
  request.inputs.forEach((/** @type {Described} */ input, /** @type {number} */ number) => {
    const bytes = fs.readFileSync(path.join(request.scratch, `input-${number}`));
    const [type, Values] = TYPES[input.type];
    const values = Values ? new Values(new Uint8Array(bytes).buffer) : bytes.toString().split("\0").slice(0, -1);
    trial.inputs[input.name] = new ort.Tensor(type, values, input.shape);
  });
  const results = await runOnce();
  let room = request.output_room;
  const outputs = session.outputNames.map((/** @type {string} */ name, /** @type {number} */ number) => {
    const { type, dims, data } = results[name];
    const bytes =
      type === "string"
        ? Buffer.from(data.map((/** @type {string} */ text) => `${text}\0`).join(""))
        : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    room -= bytes.length;
    if (room >= 0) fs.writeFileSync(path.join(request.scratch, `output-${number}`), bytes);
    const known = Object.entries(TYPES).find(([, [its]]) => its === type);
    return { name, type: known && room >= 0 ? Number(known[0]) : 0, shape: dims };
  });
  return { first_run_ns: trial.lastRun, outputs };
}

/** @param {Request} request */
async function timeRuns(request) {
  const hasTime = () => nanoseconds() - trial.began + 2 * trial.lastRun < request.time_limit_ms * 1e6;
  // The first run compiles and allocates, so the profile needs a second run.
  if (hasTime()) await runOnce();
  session.endProfiling();
  const times = [];
  for (let spent = 0; times.length < request.most_runs && hasTime(); spent += trial.lastRun) {
    if (spent >= (times.length >= request.fewest_runs ? request.usual_time_ms : request.most_time_ms) * 1e6) break;
    await runOnce();
    times.push(trial.lastRun);
  }
  return { run_ns: times, peak_memory: process.resourceUsage().maxRSS * 1024 };
}

/** @type {Record<string, (request: Request) => Result | Promise<Result>>} */
const STEPS = {
  interpreter: () => ({ version: process.versions.node, executable: process.execPath }),
  import: loadRuntime,
  limits: measureLimits,
  session: createSession,
  placement: placeNodes,
  output: runSession,
  together: loadTogether,
  load: loadModel,
  run: runFirst,
  time: timeRuns,
};

/**
 * A pipe may take only a part of the text, or nothing for now.
 * @param {number} descriptor
 * @param {string} text
 */
function writeAll(descriptor, text) {
  for (let bytes = Buffer.from(text); bytes.length > 0;) {
    try {
      bytes = bytes.subarray(fs.writeSync(descriptor, bytes));
    } catch (error) {
      if (/** @type {{ code?: string }} */ (error).code !== "EAGAIN") throw error;
    }
  }
}

/** @param {Request} request */
async function runSteps(request) {
  for (const step of request.steps) {
    writeAll(2, `\n${request.nonce} ${step}\n`);
    let record;
    try {
      record = { result: await STEPS[step](request) };
    } catch (/** @type {any} */ error) {
      const message = String(error?.message ?? error)
        .split("\nRequire stack:")[0]
        .slice(0, 4000);
      record = { failure: { kind: "exception", type: String(error?.code ?? error?.name), message } };
    }
    writeAll(1, `\n${request.nonce} {"step": "${step}", ${JSON.stringify(record).slice(1)}\n`);
    if (record.failure) return false;
  }
  return true;
}

async function main() {
  /** @type {Request[]} */
  const requests = JSON.parse(fs.readFileSync(0, "utf8"));
  for (const request of requests) {
    if (!(await runSteps(request))) break;
  }
  // Some pairs of copies crash only when the process ends in the usual way. Otherwise that way is just slow.
  if (!requests[0].steps.includes("together")) process.kill(process.pid, "SIGKILL");
}

main();
