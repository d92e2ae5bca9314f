import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SHELL_SCRIPTS } from "../../common/own-files.ts";

type Environment = Record<string, string>;

/** How one kind of shell is started and given a command. Its hooks are the files in `scripts/` with its name. */
export interface ShellDialect {
  name: "bash" | "zsh" | "fish" | "powershell";
  /** Its runtime keeps the terminal raw, echoes keys by itself, and reads ahead into a buffer of its own. */
  hasOwnConsole?: boolean;
  /** At a new width it draws its whole prompt and line again, from where it had left their top. */
  redrawsPrompt?: boolean;
  /**
   * What has it read the person's files and then its script. `login` is the flag for a login shell, if it is to be one.
   * `script` gives a script's path as the shell spells it.
   */
  launch(login: string[], script: (file: string) => string, env: Environment): { args: string[]; env?: Environment };
  /** The arguments of an interactive login run that leaves the history file alone, and ends with `command`. */
  loginRun(command: string): string[];
  /** What its line editor is given, so that it takes all of the text for one command. */
  asOneCommand(text: string): string;
  /** Evaluates quoted definitions, untouched by the person's aliases and options. Without this it cannot be a nested shell. */
  evaluateUnaliased?(definitions: string): string;
  /** Sends `kill` to the program of that name, unless it is about the shell's jobs. fish does so by itself. */
  killByProgram?: string;
}

export function scriptPath(file: string): string {
  return join(fileURLToPath(SHELL_SCRIPTS), file);
}

/** One word, in bash, zsh and fish. A backslash goes outside the quotes, since fish gives it a meaning inside them. */
export function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}

/** The lines that are neither blank nor a comment. */
export function codeLines(text: string): string[] {
  return text.split("\n").filter((line) => !/^\s*(#|$)/.test(line));
}

/** bash reads the files here, after the attribute is set that keeps them from cutting the history file. */
const BASH_PROFILES = `HISTFILE=/dev/null; declare -u HISTFILE; [ -r /etc/profile ] && . /etc/profile
for profile in ~/.bash_profile ~/.bash_login ~/.profile; do [ -r "$profile" ] && { . "$profile"; break; }; done`;

const KILL_BY_PROGRAM = `function kill { case " $* " in *" %"* | " -"[lL]" "*) builtin kill "$@" ;; *) /usr/bin/env kill "$@" ;; esac; }`;

const BASH: ShellDialect = {
  name: "bash",
  killByProgram: KILL_BY_PROGRAM,
  launch: (login, script) => ({
    args: ["--rcfile", script("integration.bash"), "-i"],
    env: { TANDEM_LOGIN: login.join("") },
  }),
  loginRun: (command) => ["--noprofile", "-l", "-i", "-c", `${BASH_PROFILES}\n${command}`],
  // bash takes separate lines for separate commands, and after Ctrl+C it would go on to the next one.
  asOneCommand: (text) => (codeLines(text).length > 1 ? `{ ${text}\n}` : text),
  evaluateUnaliased: (definitions) =>
    `__tandem_shopts=$(builtin shopt -p expand_aliases); builtin shopt -u expand_aliases; builtin eval ${definitions}; builtin eval "$__tandem_shopts"`,
};

const ZSH: ShellDialect = {
  name: "zsh",
  redrawsPrompt: true,
  killByProgram: KILL_BY_PROGRAM,
  launch: (login, script, { ZDOTDIR }) => ({
    args: [...login, "-i"],
    env: { ...(ZDOTDIR !== undefined && { TANDEM_ZDOTDIR: ZDOTDIR }), ZDOTDIR: script("zsh") },
  }),
  loginRun: (command) => ["-l", "-i", "-c", `unset HISTFILE; ${command}`],
  asOneCommand: (text) => text,
  evaluateUnaliased: (definitions) => `() { builtin emulate -L zsh -o noaliases; builtin eval ${definitions} }`,
};

const FISH: ShellDialect = {
  name: "fish",
  redrawsPrompt: true,
  launch: (login, script) => ({
    args: [...login, "-i", "-C", `source ${quoted(script("integration.fish"))}`],
  }),
  loginRun: (command) => ["-l", "-i", "-c", command],
  asOneCommand: (text) => text,
};

/** As text, which the execution policy does not govern: so that is left as the person has it. The path needs no quoting. */
const READ_POWERSHELL_SCRIPT =
  "Microsoft.PowerShell.Utility\\Invoke-Expression (Microsoft.PowerShell.Management\\Get-Content -Raw -LiteralPath $env:TANDEM_SCRIPT)";

const POWERSHELL: ShellDialect = {
  name: "powershell",
  hasOwnConsole: true,
  launch: (login, script) => ({
    args: [...login, "-NoExit", "-Command", READ_POWERSHELL_SCRIPT],
    env: { TANDEM_SCRIPT: script("integration.ps1") },
  }),
  loginRun: (command) => ["-Login", "-Command", command],
  asOneCommand: (text) => text,
};

export function shellName(program: string): string {
  return basename(program).replace(/\.exe$/i, "");
}

/** Undefined for a shell that has no integration. A version may follow the name, as in "bash-5.2". */
export function dialectOf(program: string): ShellDialect | undefined {
  const name = shellName(program)
    .replace(/[-\d.].*/s, "")
    .toLowerCase();
  return name === "pwsh" ? POWERSHELL : [BASH, ZSH, FISH, POWERSHELL].find((dialect) => dialect.name === name);
}
