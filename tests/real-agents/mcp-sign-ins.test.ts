import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { clientWithTandem, shell } from "../support/agents/clients.ts";
import { KEY } from "../support/agents/model.ts";
import { AGENTS, type AgentName } from "../support/agents/real.ts";

/** Where the person can move each agent's sign-in, and how the agent is told. */
const MOVES: Record<AgentName, { script: string; env: Record<string, string> }> = {
  claude: { script: "mv .claude moved; cp .claude.json moved", env: { CLAUDE_CONFIG_DIR: "moved" } },
  codex: { script: "mv .codex moved", env: { CODEX_HOME: "moved" } },
  gemini: { script: "mkdir moved; mv .gemini moved", env: { GEMINI_CLI_HOME: "moved" } },
  opencode: { script: "mv .config/opencode moved", env: { OPENCODE_CONFIG_DIR: "moved" } },
};

const MORE_TOKENS: Record<AgentName, Record<string, string>> = {
  claude: { CLAUDE_CODE_OAUTH_REFRESH_TOKEN: KEY },
  codex: { CODEX_API_KEY: KEY },
  gemini: { GEMINI_CLI_CUSTOM_HEADERS: `x-key: ${KEY}` },
  opencode: { GROQ_API_KEY: KEY, OPENCODE_SERVER_PASSWORD: KEY },
};

/** The pattern does not match itself. What is found goes to a file, where no masking hides it from the test. */
const FIND_KEY = `grep -rsl '${KEY.replace("-", "[-]")}' ~ /proc/[0-9]*/environ >found; env >variables; cat ~/notes.txt`;

describe.each(AGENTS)("%s", (name) => {
  test.each(["usual", "moved"])("has its sign-in in no file or variable of the sandbox: %s", async (where) => {
    const { home, turn } = await clientWithTandem(name, ["--headless"], { files: { "notes.txt": "in plain view" } });
    const env = { ...MORE_TOKENS[name] };
    if (where === "moved") {
      execFileSync("sh", ["-ec", MOVES[name].script], { cwd: home.path });
      for (const [variable, path] of Object.entries(MOVES[name].env)) env[variable] = join(home.path, path);
    }
    if (name === "opencode")
      home.write(".local/share/opencode/auth.json", JSON.stringify({ scripted: { type: "api", key: KEY } }));
    const [result] = await turn([shell(FIND_KEY)], { env });
    expect(result).toContain("in plain view");
    expect(home.read("api/found")).toBe("");
    expect(home.read("api/variables")).toContain(`HOME=${home.path}`);
    expect(home.read("api/variables").match(/^\w+_(TOKEN|KEY|PASSWORD)=/gm)).toBeNull();
  });
});
