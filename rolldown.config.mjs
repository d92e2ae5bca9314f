import { readFileSync } from "node:fs";
import { licenceNotices } from "./scripts/licence-notices.mjs";

const { dependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
const JOINED = ["zod", "@exodus/bytes"];
/** ws uses the last two if they are there. */
const EXTERNAL = [
  ...Object.keys(dependencies).filter((name) => !JOINED.includes(name)),
  "bufferutil",
  "utf-8-validate",
];

// Node takes longer to find and read two hundred small modules than to run them, so the host is joined into a few.
// With it go the pure JavaScript packages that every start loads: `JOINED`, and those among the devDependencies.
export default {
  input: {
    cli: "src/cli.ts",
    "doctor/actor": "src/doctor/self-test/actor.ts",
    "sandbox/enter": "src/sandbox/linux/enter.ts",
    "sandbox/late-mounter": "src/sandbox/linux/late-mounter.ts",
    "sandbox/grafter": "src/sandbox/linux/grafter.ts",
    "sandbox/layer-keeper": "src/sandbox/linux/layer-keeper.ts",
    "sandbox/process-commands": "src/sandbox/macos/process-commands.ts",
    "sandbox/reach": "src/sandbox/reach.ts",
    "sandbox/survey-worker": "src/sandbox/git/survey-worker.ts",
    "terminal/sweep": "src/terminal/process/sweep.ts",
  },
  platform: "node",
  external: (id) => EXTERNAL.some((name) => id === name || id.startsWith(`${name}/`)),
  // jsonc-parser's main file hides its imports from a bundler.
  resolve: { mainFields: ["module", "main"] },
  // An entry that others imported from would deadlock on its own top-level await.
  preserveEntrySignatures: "strict",
  transform: { target: "node20.19" },
  plugins: [licenceNotices("host/licences.md")],
  logLevel: "warn",
  // One folder deep, like the sources, so that paths from import.meta.url that start with "../" hold in both.
  output: { dir: "dist", chunkFileNames: "host/[name].js" },
};
