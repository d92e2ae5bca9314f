import { CALL_TIMEOUT_S } from "../../protocol/agent-calls.ts";
import type { AgentOffer } from "../../protocol/agents.ts";

/** Tandem's MCP server, as an agent is to start it. */
export interface ToolServer {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** What makes an agent use Tandem's shell and file tools in place of its own. It changes no file of the person's. */
export interface Harness {
  env?: Record<string, string>;
  /** Variables that hold JSON. Each is laid over what the person has in it. */
  jsonEnv?: Record<string, object>;
  /** A file that Tandem writes, and names after `flag`. */
  file?: { flag: string; name: string; text: string };
  /** The `_meta` of its requests to open a conversation. */
  meta?: Record<string, unknown>;
  /** Its configuration names the server already, and it would refuse a second of that name. */
  hasServer?: true;
}

export interface KnownAgent extends AgentOffer {
  command: string;
  args: string[];
  /** Recognises it in a command line from the settings. */
  pattern: RegExp;
  install: string;
  /** The arguments that sign in from a terminal, if it names none itself. */
  signInArgs?: string[];
  harness(server: ToolServer): Harness;
  /** The paths in a project from which it takes hooks, plugins or servers, and runs them outside the sandbox. */
  setUpPaths: string[];
  /** The files in a project that it sends to its model as instructions. */
  notesPaths: string[];
  /** The mode in which it asks before each edit of its own, so that the door can decide. */
  askingMode?: string;
  /** It reports a tool's name only at the start of the call's id. */
  namesToolsInIds?: true;
  /** Why it may not have started Tandem's server. The remedy is the terminal of `signInArgs`. */
  noServerHint?: string;
}

/** All that Claude Code keeps, so that a tool which a later version adds is off. */
const CLAUDE_KEEPS = `Agent Skill ToolSearch TodoWrite TaskCreate TaskUpdate TaskList TaskGet TaskStop WebFetch WebSearch ExitPlanMode`;

/**
 * It attaches any file that follows an "@", also in a terminal's text. Denying every read would cost it CLAUDE.md too,
 * so the project's Markdown is left. The last rule is for a version that does not know the setting.
 */
const CLAUDE_READS = {
  blockReadsOutsideWorkingDirectories: true,
  deny: ["Read(**)", "Read(!**/)", "Read(!*.md)", "Read(~/.*)"],
};

/** Its plan file is in its own folder, which Tandem's tools do not write. */
const CLAUDE_PLANS = `You cannot write the plan file here, so do not try. Study the project without changing anything, give the whole plan in your reply, and then call ExitPlanMode.`;

const GEMINI_POLICY = `[[rule]]
toolName = ["run_shell_command", "list_background_processes", "read_background_output", "read_file", "read_many_files", "write_file", "replace", "glob", "grep_search", "list_directory", "enter_plan_mode"]
decision = "deny"
priority = 999

[[rule]]
toolName = "*"
mcpName = "tandem"
modes = ["default", "autoEdit", "yolo"]
decision = "allow"
priority = 999
`;

const OPENCODE_RULES = {
  permission: Object.fromEntries(["bash", "read", "edit", "glob", "grep", "list", "lsp"].map((tool) => [tool, "deny"])),
};

/** All that is special to each agent that Tandem has been tested with. docs/agents.md has the versions. */
export const KNOWN_AGENTS: readonly KnownAgent[] = [
  {
    name: "claude",
    title: "Claude Code",
    reach: "held",
    command: "claude-agent-acp",
    args: [],
    pattern: /claude-(agent|code)-acp/,
    install: "npm install -g @agentclientprotocol/claude-agent-acp",
    setUpPaths: [
      ".claude/settings.json",
      ".claude/settings.local.json",
      ".claude/agents",
      ".claude/skills",
      ".claude/commands",
      ".mcp.json",
    ],
    notesPaths: ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"],
    harness: () => ({
      // Its newer models otherwise send their reasoning without its text.
      env: { CLAUDE_CODE_THINKING_DISPLAY: "summarized" },
      meta: {
        claudeCode: {
          options: {
            tools: CLAUDE_KEEPS.split(" "),
            allowedTools: ["mcp__tandem"],
            planModeInstructions: CLAUDE_PLANS,
            settings: {
              permissions: CLAUDE_READS,
              disableSkillShellExecution: true,
              // It would load, at once, a hook that was written from the sandbox.
              hooks: {
                ConfigChange: [
                  {
                    matcher: "project_settings|local_settings|skills",
                    hooks: [{ type: "command", command: "exit 2" }],
                  },
                ],
              },
            },
          },
        },
      },
    }),
  },
  {
    name: "codex",
    title: "Codex",
    reach: "edits",
    command: "codex-acp",
    args: [],
    pattern: /codex-acp/,
    install: "npm install -g @agentclientprotocol/codex-acp",
    signInArgs: ["cli", "login"],
    setUpPaths: [".codex"],
    notesPaths: ["AGENTS.md", "AGENTS.override.md"],
    askingMode: "read-only",
    harness: (server) => ({
      hasServer: true,
      env: { INITIAL_AGENT_MODE: "read-only" },
      jsonEnv: {
        CODEX_CONFIG: {
          features: { shell_tool: false, view_image: false },
          mcp_servers: {
            tandem: {
              ...server,
              enabled: true,
              required: true,
              default_tools_approval_mode: "approve",
              tool_timeout_sec: CALL_TIMEOUT_S,
            },
          },
        },
      },
    }),
  },
  {
    name: "gemini",
    title: "Gemini CLI",
    reach: "held",
    command: "gemini",
    args: ["--acp"],
    pattern: /(^|[/\\])gemini(-cli(@.*)?|\.\w+)?$/,
    install: "npm install -g @google/gemini-cli",
    signInArgs: [],
    setUpPaths: [".gemini/settings.json", ".gemini/.env", ".gemini/agents"],
    notesPaths: ["GEMINI.md"],
    namesToolsInIds: true,
    noServerHint: "It starts none in a folder that you have not told it to trust. Open it in a terminal to do so.",
    harness: () => ({ file: { flag: "--admin-policy", name: "gemini-policy.toml", text: GEMINI_POLICY } }),
  },
  {
    name: "opencode",
    title: "opencode",
    reach: "held",
    command: "opencode",
    args: ["acp"],
    pattern: /(^|[/\\])opencode(-ai(@.*)?|\.\w+)?$/,
    install: "npm install -g opencode-ai",
    signInArgs: ["auth", "login"],
    setUpPaths: ["opencode.json", "opencode.jsonc", ".opencode"],
    notesPaths: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    harness: () => ({
      jsonEnv: {
        OPENCODE_CONFIG_CONTENT: {
          ...OPENCODE_RULES,
          // A rule of the person's for one of its modes would win over the general one.
          agent: Object.fromEntries(["build", "plan", "general", "explore"].map((mode) => [mode, OPENCODE_RULES])),
        },
      },
    }),
  },
];
