import { forWindowsPowerShell } from "../../common/windows-powershell.ts";
import type { Owner } from "../../protocol/terminals.ts";
import type { TerminalPlatform } from "../platform.ts";
import type { Launch } from "../pty/pty.ts";
import { dialectOf, scriptPath } from "./dialects.ts";
import { SAME_PATHS, type ShellPaths } from "./shell-paths.ts";

export interface ShellSpec {
  program: string;
  cwd: string;
  env: Record<string, string>;
  role: Owner;
  /** Runs the program with these, and not as a shell. */
  args?: string[];
  /** Variables to unset after start-up. */
  hiddenVariables?: readonly string[];
  /** Variables to set before start-up, and again after it. */
  presets?: Record<string, string>;
  /** Its programs go before all others after start-up, and its `kill` before the shell's own. */
  programsFolder?: string;
  /** Puts the launch inside a sandbox. */
  wrap?(launch: Launch, mailboxPath: string): Launch;
  /** Where its mailbox has to be, for a shell that joins a running sandbox. */
  mailboxParent?: string;
  /** An earlier shell's exported variables, from `Terminal.saveShellState`. */
  restore?: string;
}

/** Set for the length of an agent's command. PAGER alone loses to git's core.pager. */
export const COMMAND_VARIABLES = [
  ...["", "GIT_", "MAN", "SYSTEMD_", "GH_", "AWS_", "PSQL_", "BAT_", "DELTA_"].map((tool) => `${tool}PAGER=cat`),
  "GIT_EDITOR=true",
  // As configuration, so that the command's own `git -c sequence.editor=…` still wins.
  "GIT_CONFIG_PARAMETERS='sequence.editor=true'",
];

/** They describe the terminal that Tandem was started from. */
const OUTER_TERMINAL = /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|TERM_.*|VTE_VERSION|VSCODE_.*)$/;

/** PowerShell spells paths as the system does. */
export function pathsOf(program: string, platform: TerminalPlatform): ShellPaths {
  const dialect = dialectOf(program);
  return dialect && dialect.name !== "powershell" ? platform.posixPaths(program) : SAME_PATHS;
}

/** How to start a shell so that it reads the person's files and then Tandem's script. */
export function describeLaunch(spec: ShellSpec, mailboxPath: string, platform: TerminalPlatform): Launch {
  const { program, cwd, role } = spec;
  const { toShell } = pathsOf(program, platform);
  const given = /powershell\.exe$/i.test(program) ? forWindowsPowerShell(spec.env) : spec.env;
  const inherited = Object.entries(given).filter(
    ([name]) => !OUTER_TERMINAL.test(name) && name !== "TANDEM_ACTIVATION" && !spec.hiddenVariables?.includes(name),
  );
  const plain = {
    ...Object.fromEntries(inherited),
    ...spec.presets,
    PWD: toShell(cwd),
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    TERM_PROGRAM: "Tandem",
  };
  if (spec.args) return { program, cwd, args: spec.args, env: plain };
  const env = {
    ...plain,
    TANDEM_MAILBOX: toShell(mailboxPath),
    TANDEM_ROLE: role,
    TANDEM_HIDDEN: spec.hiddenVariables?.join(" ") ?? "",
    TANDEM_COMMAND_VARIABLES: COMMAND_VARIABLES.join(" "),
  };
  const login = platform.startsLoginShells && role === "person" ? ["-l"] : [];
  const integrated = dialectOf(program)?.launch(login, (file) => toShell(scriptPath(file)), spec.env);
  if (!integrated) return { program, cwd, args: login, env: plain };
  return { program, cwd, args: integrated.args, env: { ...env, ...integrated.env } };
}
