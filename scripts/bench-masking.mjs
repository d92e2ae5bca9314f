import { install, run } from "./steps.mjs";

install();
run("Building the benchmark", process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.bench.json"]);
await import("../.bench/bench/masking/main.js");
