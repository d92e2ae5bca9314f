import { mkdirSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { type HomeOptions, makeHome } from "../home.ts";
import { use } from "../models/server.ts";
import { KEY, startAgentModel } from "./model.ts";

export const AGENTS = ["claude", "codex", "gemini", "opencode"] as const;
export type AgentName = (typeof AGENTS)[number];
export const TITLES = { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI", opencode: "opencode" };

/** A call of Codex's own `apply_patch`. */
export const patch = (body: string) =>
  use("exec", `text(await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n${body}\n*** End Patch`)}));`);

const installed = (path: string) =>
  fileURLToPath(new URL(`../../real-agents/programs/node_modules/${path}`, import.meta.url));
const MACHINE = `${process.platform}-${process.arch}`;

/** Each agent's programs, as a global install would put them on the PATH. */
const PROGRAMS: Record<AgentName, Record<string, string>> = {
  claude: { "claude-agent-acp": ".bin/claude-agent-acp", claude: `@anthropic-ai/claude-agent-sdk-${MACHINE}/claude` },
  codex: { "codex-acp": ".bin/codex-acp", codex: ".bin/codex" },
  gemini: { gemini: ".bin/gemini" },
  opencode: { opencode: `opencode-${MACHINE}/bin/opencode` },
};

/** The files of someone who has set the agent up for the server at `url`, with its telemetry and updates off. */
function ownFiles(name: AgentName, url: string, key: string | undefined): Record<string, string> {
  switch (name) {
    case "claude": {
      const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: key, CLAUDE_CODE_MAX_RETRIES: "0" };
      return { ".claude/settings.json": JSON.stringify({ env }) };
    }
    case "codex":
      return {
        ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0`,
        ...(key && { ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: key }) }),
      };
    case "gemini":
      return {
        ".gemini/settings.json": JSON.stringify({
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          ...(key && { security: { auth: { selectedType: "gemini-api-key" } } }),
        }),
        ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${url}\n${key ? `GEMINI_API_KEY=${key}` : ""}`,
      };
    case "opencode": {
      const options = { baseURL: `${url}/v1`, apiKey: key };
      const scripted = { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {}, other: {} } };
      const config = { model: "scripted/scripted", enabled_providers: ["scripted"], provider: { scripted } };
      return { ".config/opencode/opencode.json": JSON.stringify({ ...config, autoupdate: false, share: "disabled" }) };
    }
  }
}

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
};

export interface AgentHomeOptions extends HomeOptions {
  isSignedIn?: boolean;
  /** Whether the person has told Gemini CLI to trust the project. */
  isTrusted?: boolean;
}

/** A temporary home in which a real agent is installed and set up for a scripted model. */
export async function homeWithAgent(
  name: AgentName,
  { isSignedIn = true, isTrusted = true, ...options }: AgentHomeOptions = {},
) {
  expect(Object.keys(networkInterfaces()), 'Run this with "npm run test:agents", which leaves only loopback').toEqual([
    "lo",
  ]);
  const model = await startAgentModel();
  const files = { ...ownFiles(name, model.url, isSignedIn ? KEY : undefined), ...options.files };
  const home = makeHome({ ...options, files, env: { ...QUIET, ...options.env } });
  if (name === "gemini" && isTrusted)
    home.write(".gemini/trustedFolders.json", JSON.stringify({ [home.project]: "TRUST_FOLDER" }));
  const bin = join(home.path, "bin");
  mkdirSync(bin, { recursive: true });
  for (const [program, path] of Object.entries(PROGRAMS[name])) symlinkSync(installed(path), join(bin, program));
  home.env.PATH = `${bin}:${home.env.PATH}`;
  // A login shell sets the PATH afresh.
  home.write(".profile", `PATH=${home.env.PATH}\n. ~/.bashrc\n`);
  return { home, model, bin };
}
