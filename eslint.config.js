import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default typescript.config(js.configs.recommended, typescript.configs.recommended, {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: {
        eqeqeq: "error",
        "no-eval": "error",
        "no-restricted-properties": ["error", ...markup],
        "no-shadow": "error",
    },
});
