import { svg } from "../lib/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";

// Each status has its own shape, so that users can tell it without colour.
const PATHS = {
  ok: `${RING}M8 12.4l2.7 2.7l5.3-5.7`,
  warning: "M12 3.5l9.5 16.5h-19zM12 10v4.2M12 17v.1",
  error: "M8.3 3h7.4l5.3 5.3v7.4l-5.3 5.3h-7.4l-5.3-5.3v-7.4zM9 9l6 6M15 9l-6 6",
  unknown: `${RING}M9.4 9.6a2.6 2.6 0 1 1 3.9 2.3c-.8.4-1.3.9-1.3 1.8M12 16.8v.1`,
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  idle: `${RING}M8.5 12h7`,
  arrow: "M5 12h14M13.5 6.5l5.5 5.5l-5.5 5.5",
  bolt: "M13 3l-8 10.5h6.5l-.5 7.5l8-10.5h-6.5z",
  clock: `${RING}M12 7.5v4.5l3 2`,
  close: "M6 6l12 12M18 6l-12 12",
  copy: "M9 9h11v11h-11zM15 5.5v-1.5h-11v11h1.5",
  devices: "M4 4.5h16v6h-16zM4 13.5h16v6h-16zM7.5 7.5h.1M7.5 16.5h.1",
  download: "M12 4v11M7.5 10.5l4.5 4.5l4.5-4.5M5 19.5h14",
  file: "M6 3h8l4.5 4.5v13.5h-12.5zM13.5 3v5h5M9 13h6.5M9 16.5h6.5",
  hand: "M5 7l5 5l-5 5M12.5 17.5h6.5",
  key: "M8 11a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M11.3 12.3l8.7-8.3M16.5 7.5l3 3",
  link: "M10 14l4-4M11 6.5l1.3-1.3a4.6 4.6 0 0 1 6.5 6.5l-1.3 1.3M13 17.5l-1.3 1.3a4.6 4.6 0 0 1-6.5-6.5l1.3-1.3",
  logout: "M10 4h-5v16h5M10 12h10M16 8l4 4l-4 4",
  offline: "M9 3v4M15 3v4M6.5 7h11v4a5.5 5.5 0 0 1-11 0zM12 16.5v4.5",
  refresh: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5l2.4 2.3M19.5 4v4.8h-4.8",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.3 15.3l4.7 4.7",
  theme: "M20 14.2a8.3 8.3 0 1 1-10.2-10.2a6.6 6.6 0 0 0 10.2 10.2z",
  upload: "M12 15v-11M7.5 8.5l4.5-4.5l4.5 4.5M5 19.5h14",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
