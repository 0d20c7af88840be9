// Lint rules for the plain JavaScript elsewhere in the repository.

import typescript from "typescript-eslint";

export default [
  ...typescript.configs.strict,
  {
    // tsserver loads a plugin as CommonJS, and the prelude is one expression.
    rules: {
      "@typescript-eslint/no-require-imports": "off",
      "@typescript-eslint/no-unused-expressions": "off",
      "@typescript-eslint/no-unused-vars": ["error", { varsIgnorePattern: "^_$" }],
    },
  },
];
