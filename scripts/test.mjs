import { spawnSync } from "node:child_process";
import { installRealAgents, LOOPBACK_ONLY, REAL_AGENT_TESTS } from "./real-agents.mjs";
import "./set-up.mjs";
import { build, root } from "./steps.mjs";

build();
const given = process.argv.slice(2);
// A test that is asked for by its path runs whether or not it is one of the long ones.
const isByPath = given.some((word) => word.includes("tests/")) && !given.includes("--mode");
const runsRealAgents = given.some((word) => word.includes(REAL_AGENT_TESTS));
if (runsRealAgents) installRealAgents();
const mode = runsRealAgents ? "agents" : "all";
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", ...(isByPath ? ["--mode", mode] : [])];
const [program, ...args] = [...(runsRealAgents ? LOOPBACK_ONLY : []), ...vitest, ...given];
process.exitCode = spawnSync(program, args, { cwd: root, stdio: "inherit" }).status ?? 1;
