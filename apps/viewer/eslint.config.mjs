// Rules of the page. ESLint's own list of recommended ones is a separate package, so they are named here.
const globals = `Blob ResizeObserver TextDecoder URL WheelEvent addEventListener createImageBitmap devicePixelRatio
  document fetch performance setTimeout`;
const rules = `array-callback-return eqeqeq no-const-assign no-dupe-keys no-duplicate-imports no-eval no-fallthrough
  no-implied-eval no-import-assign no-new-func no-self-compare no-shadow no-undef no-unreachable
  no-unsafe-optional-chaining no-unused-vars no-var prefer-const use-isnan valid-typeof`;
const each = (words, value) => Object.fromEntries(words.split(/\s+/).map((word) => [word, value]));

export default [
  {
    languageOptions: { globals: each(globals, "readonly") },
    rules: {
      ...each(rules, "error"),
      "max-len": ["error", { code: 120 }],
      // Names from a model must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
];
