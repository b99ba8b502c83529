import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { files: ["web/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["probes/**/*.cjs"], languageOptions: { globals: globals.node, ecmaVersion: 2020 } },
];
