import { installIn } from "./steps.mjs";

export const REAL_AGENT_TESTS = "tests/real-agents";

/** They take 1.3 GB, so only the tests that run them install them. */
export function installRealAgents() {
  installIn(`${REAL_AGENT_TESTS}/programs`, "Installing the agents that the tests run");
}

/** Goes before a command, and leaves it no network but a loopback of its own. */
export const LOOPBACK_ONLY = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
