import { spawnSync } from "node:child_process";
import "./set-up.mjs";
import { build, root } from "./steps.mjs";

build();
const given = process.argv.slice(2);
// A test that is asked for by its path runs whether or not it is one of the long ones.
const isByPath = given.some((word) => word.includes("tests/")) && !given.includes("--mode");
const args = ["node_modules/vitest/vitest.mjs", "run", ...(isByPath ? ["--mode", "all"] : []), ...given];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit" }).status ?? 1;
