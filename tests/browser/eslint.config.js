// Paths are from the root of the repository, where .ci/run calls ESLint.

import js from "@eslint/js";
import globals from "globals";

const AS_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...AS_MARKUP.map((property) => ({ property, message: "Content's text must stay text." })),
      ],
    },
  },
  { ignores: ["tools/viewer/**"], languageOptions: { globals: globals.node } },
];
