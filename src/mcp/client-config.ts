import { resolve } from "node:path";
import { Problem } from "../common/problem.ts";
import { shellQuoted } from "../common/text.ts";
import { CALL_TIMEOUT_S } from "../protocol/agent-calls.ts";

/** How a client is to start `tandem mcp`. */
interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface ClientConfig {
  /** In the format of the client's own file. */
  text: string;
  /** Where it goes. */
  advice: string;
}

/** They decide where Tandem's files are. Codex passes none of them on, and a desktop client never had them. */
const PLACE_VARIABLES = ["TANDEM_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

const json = (value: object): string => JSON.stringify(value, null, 2);

/**
 * Tandem asks before whatever needs it, so a client is told not to ask as well: with nobody there, it would refuse.
 * Without `alwaysLoad` and `required`, Claude Code and Codex begin a turn before a slow server has listed its tools.
 */
const CONFIGS: Record<string, (launch: Launch) => ClientConfig> = {
  claude: (launch) => {
    const tandem = { ...launch, alwaysLoad: true };
    const advice = `Save this as a project's .mcp.json, or add it for all projects:
  claude mcp add-json --scope user tandem ${shellQuoted(JSON.stringify(tandem))}
To be asked only by Tandem, and for "claude -p", start Claude Code with --allowedTools mcp__tandem.`;
    return { text: json({ mcpServers: { tandem } }), advice };
  },
  codex: ({ command, args, env }) => ({
    // JSON's strings and arrays are TOML's too. The first line is empty in case the file does not end in a line break.
    text: `
[mcp_servers.tandem]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}
env_vars = ${JSON.stringify([...PLACE_VARIABLES, "CODEX_HOME"].filter((name) => !(name in env)))}
required = true
default_tools_approval_mode = "approve"
tool_timeout_sec = ${CALL_TIMEOUT_S}${Object.entries(env)
      .map(([name, value]) => `\nenv.${name} = ${JSON.stringify(value)}`)
      .join("")}`,
    advice: "Add this to the end of ~/.codex/config.toml, in place of any [mcp_servers.tandem] that is there.",
  }),
  gemini: (launch) => ({
    text: json({ mcpServers: { tandem: { ...launch, trust: true, timeout: CALL_TIMEOUT_S * 1000 } } }),
    advice: "Merge this into ~/.gemini/settings.json. Gemini CLI starts servers only in a folder that you trust.",
  }),
  opencode: ({ command, args, env }) => ({
    text: json({ mcp: { tandem: { type: "local", command: [command, ...args], environment: env } } }),
    advice: "Merge this into ~/.config/opencode/opencode.json, or save it as a project's opencode.json.",
  }),
};

/** The set-up with which `client` runs this Node with `args`, and finds the Tandem that `env` names. */
export function configFor(client: string, args: string[], env: NodeJS.ProcessEnv): ClientConfig {
  const describe = Object.hasOwn(CONFIGS, client) ? CONFIGS[client] : undefined;
  if (!describe) {
    const known = Object.keys(CONFIGS).join(", ");
    throw new Problem(`There is no set-up for "${client}". Choose from ${known}. Most other clients read claude's.`);
  }
  const places = PLACE_VARIABLES.flatMap((name) => (env[name] ? [[name, resolve(env[name])]] : []));
  // A whole path, since a client's PATH often lacks the Node that nvm and the like set up.
  return describe({ command: process.execPath, args, env: Object.fromEntries(places) });
}
