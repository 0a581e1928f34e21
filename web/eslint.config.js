// Paths are from the top of the repository, where `.ci/web` runs this.

import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 160, ignoreComments: true }],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property, message: "Users' names must stay text." }))],
    },
  },
  { files: ["web/**"], languageOptions: { globals: globals.node } },
];
