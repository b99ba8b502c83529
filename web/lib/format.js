// Formats numbers, times, lists, words for a shell and provider names.

/** @param {number} value */
export const formatNumber = (value) => value.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Joins the parts that are not empty.
 * @param {(string | number | null | undefined | false)[]} parts
 */
export const listed = (parts, separator = ", ") => parts.filter(Boolean).join(separator);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} bytes */
export function formatBytes(bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

/** @param {number} time */
export const formatMilliseconds = (time) =>
  time >= 1000 ? `${Number((time / 1000).toPrecision(3))} s` : `${Number(time.toPrecision(time < 1 ? 2 : 3))} ms`;

/** @param {string} stamp */
export const dateText = (stamp) =>
  new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} text The server writes times in UTC. */
export const withLocalTimes = (text) => text.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, dateText);

/**
 * @param {string} word
 * @param {string} shell
 */
export function shellWord(word, shell = "posix") {
  if (/^[\w./=-]+$/.test(word)) return word;
  // PowerShell also ends a string at a typographic quote.
  return `'${shell === "powershell" ? word.replace(/['‘’‚‛]/g, "$&$&") : word.replaceAll("'", "'\\''")}'`;
}

/** @param {string} provider */
const shortName = (provider) => provider.replace(/ExecutionProvider$/i, "");

/**
 * The provider's name as `require` takes it.
 * @param {string} provider
 */
export const providerWord = (provider) => shortName(provider).toLowerCase();

/** The vendors' own spellings, also for a name that a link has in lower case. */
const BRANDS = new Map([
  ["cpu", "CPU"],
  ["cuda", "CUDA"],
  ["openvino", "OpenVINO"],
  ["qnn", "QNN"],
  ["tensorrt", "TensorRT"],
  ["nvtensorrtrtx", "TensorRT RTX"],
  ["dml", "DirectML"],
  ["webgpu", "WebGPU"],
  ["rocm", "ROCm"],
  ["xnnpack", "XNNPACK"],
  ["dnnl", "oneDNN"],
  ["nnapi", "NNAPI"],
  ["rknpu", "RKNPU"],
]);

/** @param {string} provider */
export const providerLabel = (provider) => BRANDS.get(providerWord(provider)) ?? shortName(provider);

/** @param {string} path */
export const fileName = (path) => path.replace(/^.*[/\\]/, "");
