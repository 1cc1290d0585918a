// The rules for all JavaScript in the repository. `make lint-js` runs them from the repository's root.
import { readdirSync, readFileSync } from "node:fs";

import js from "@eslint/js";
import { parse } from "espree";
import globals from "globals";

const JOINED_FOLDERS = ["browseruse/browser/js", "browseruse/flows/record/hand/js"];

// These scripts are older than the linter and are exempt. Do not add to the list.
const EXEMPT = [
  "benchmarks/miniwob/episode.js",
  "benchmarks/speed/contenders/walk.js",
  "browseruse/browser/js/aim.js",
  "browseruse/browser/js/describe.js",
  "browseruse/browser/js/dom.js",
  "browseruse/browser/js/faces.js",
  "browseruse/browser/js/fields.js",
  "browseruse/browser/js/looks.js",
  "browseruse/browser/js/names.js",
  "browseruse/browser/js/operable.js",
  "browseruse/browser/js/places.js",
  "browseruse/browser/js/probe.js",
  "browseruse/browser/js/read.js",
  "browseruse/browser/js/walk.js",
  "browseruse/browser/js/watch.js",
  "browseruse/reporting/js/overlay.js",
  "browseruse/snapshots/js/masks.js",
];
const NOT_OURS = [".venv/", "site/"];

/** Return the names that a script declares at its top level. */
function topLevelNames(file) {
  const program = parse(readFileSync(file, "utf-8"), { ecmaVersion: "latest" });
  const names = [];
  for (const statement of program.body) {
    const declarations = statement.declarations ?? [statement];
    for (const declaration of declarations) {
      if (declaration.id?.name) names.push(declaration.id.name);
    }
  }
  return names;
}

/**
 * Return a configuration for each script in one of JOINED_FOLDERS. Python joins these scripts into one function, so each
 * may use the top-level names of the others, and must not declare one of those names again.
 */
function joinedScripts(folder) {
  const scripts = readdirSync(folder).filter((name) => name.endsWith(".js"));
  const files = scripts.map((name) => `${folder}/${name}`);
  const namesByFile = new Map(files.map((file) => [file, topLevelNames(file)]));
  return files.map((file) => {
    const shared = {};
    // Inside that function, a name such as `top` only hides the browser's global.
    for (const name of namesByFile.get(file)) shared[name] = "off";
    for (const [other, names] of namesByFile) {
      if (other === file) continue;
      for (const name of names) shared[name] = "writable";
    }
    return {
      files: [file],
      languageOptions: { globals: shared },
      rules: {
        "no-unused-vars": ["error", { vars: "local" }],
        "prefer-const": "off", // another script may assign the name
      },
    };
  });
}

export default [
  { ignores: [...EXEMPT, ...NOT_OURS] },
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-var": "error",
      "one-var": ["error", "never"],
      "prefer-const": "error",
    },
  },
  ...JOINED_FOLDERS.flatMap(joinedScripts),
  { files: [".ci/**"], languageOptions: { sourceType: "module" } },
];
