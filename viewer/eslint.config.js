import js from "@eslint/js";
import globals from "globals";

// A trace's names stay text because nothing in the page parses HTML.
const parsersOfHtml = [
  "innerHTML",
  "outerHTML",
  "insertAdjacentHTML",
  "setHTMLUnsafe",
  "createContextualFragment",
  "srcdoc",
];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["src/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": ["error", ...parsersOfHtml.map((property) => ({ property }))],
    },
  },
  { files: ["tools/**", "test/**"], languageOptions: { globals: globals.node } },
];
