import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareSandbox } from "../support/sandbox.ts";

const USUAL = `AppData/Roaming/Microsoft/Credentials/one AppData/Local/Google/Chrome/cookies
  .claude/.credentials.json .claude.json .claude.json.backup .config/anthropic/credentials/default.json
  .codex/auth.json .gemini/oauth_creds.json .config/opencode/opencode.json .opencode/opencode.json
  .local/share/opencode/auth.json .local/share/opencode/mcp-auth.json .local/share/opencode/opencode.db`.split(/\s+/);
/** By variable: what it names, and the sign-in there. */
const MOVED = {
  CLAUDE_CONFIG_DIR: ["a", ".credentials.json"],
  ANTHROPIC_CONFIG_DIR: ["b", "credentials/default.json"],
  CODEX_HOME: ["c", "auth.json"],
  GEMINI_CLI_HOME: ["d", ".gemini/oauth_creds.json"],
  XDG_DATA_HOME: ["e", "opencode/auth.json"],
  OPENCODE_CONFIG: ["f.json"],
};
const WORKTREE = ".local/share/opencode/worktree/one";

test("the agents' sign-in files are hidden from the shell and the file tools, and opencode's worktrees are not", async () => {
  const paths = [...USUAL, ...Object.values(MOVED).map((parts) => join(...parts))];
  const exports = Object.entries(MOVED).map(([name, [path]]) => `export ${name}=~/${path}`);
  const files = {
    ...Object.fromEntries(paths.map((path) => [path, "private-text"])),
    ".bashrc": ["PS1='$ '", ...exports].join("\n"),
    [`${WORKTREE}/a.txt`]: "plain",
  };
  const { home, outside, start } = prepareSandbox("root", { files, folder: WORKTREE });
  const search = "grep -rsl 'private[-]text' ~; true";
  expect(outside(search).split("\n")).toHaveLength(paths.length);
  const { succeeds, call } = await start();
  expect(await succeeds(search)).toBe("");
  expect(await succeeds("cp a.txt b.txt && cat b.txt")).toBe("plain");
  for (const path of paths)
    expect(await call("file_read", { path: join(home.path, path) }), path).toMatchObject({ status: "refused" });
});

test.each([true, false])(
  "the agents' tokens are in no agent's shell, and other variables are; sandbox %s",
  async (sandbox) => {
    const inherited = [
      "ANTHROPIC_AUTH_TOKEN",
      "CLAUDE_CODE_MESSAGING_TOKEN",
      "OPENCODE_AUTH_CONTENT",
      "TANDEM_AGENT_BINDING",
    ];
    const kept = ["CLAUDE_CODE_MAX_OUTPUT_TOKENS", "STRIPE_API_KEY"];
    const { start } = prepareSandbox("root", {
      env: Object.fromEntries([...inherited, ...kept].map((name) => [name, "marked"])),
      files: { ".bashrc": "PS1='$ '; export CLAUDE_CODE_OAUTH_TOKEN=marked ANTHROPIC_FOUNDRY_API_KEY=marked" },
      settings: { codeExecution: { sandbox, approvalMode: "auto-all" } },
    });
    const { succeeds } = await start();
    expect(await succeeds("env | sed -n 's/=marked$//p' | sort")).toBe(kept.join("\n"));
  },
);
