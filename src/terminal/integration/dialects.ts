import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SHELL_SCRIPTS } from "../../common/own-files.ts";

type Environment = Record<string, string>;

/** How one kind of shell is started and given a command. Its hooks are the files in `scripts/` with its name. */
export interface ShellDialect {
  name: "bash" | "zsh" | "fish";
  /** What has it read the person's files and then its script. `login` is the flag for a login shell, if it is to be one. */
  launch(login: string[], env: Environment): { args: string[]; env?: Environment };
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

/** One word, in any of the dialects. A backslash goes outside the quotes, since fish gives it a meaning inside them. */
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
  launch: (login) => ({
    args: ["--rcfile", scriptPath("integration.bash"), "-i"],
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
  killByProgram: KILL_BY_PROGRAM,
  launch: (login, { ZDOTDIR }) => ({
    args: [...login, "-i"],
    env: { ...(ZDOTDIR !== undefined && { TANDEM_ZDOTDIR: ZDOTDIR }), ZDOTDIR: scriptPath("zsh") },
  }),
  loginRun: (command) => ["-l", "-i", "-c", `unset HISTFILE; ${command}`],
  asOneCommand: (text) => text,
  evaluateUnaliased: (definitions) => `() { builtin emulate -L zsh -o noaliases; builtin eval ${definitions} }`,
};

const FISH: ShellDialect = {
  name: "fish",
  launch: (login) => ({
    args: [...login, "-i", "-C", `source ${quoted(scriptPath("integration.fish"))}`],
  }),
  loginRun: (command) => ["-l", "-i", "-c", command],
  asOneCommand: (text) => text,
};

export function shellName(program: string): string {
  return basename(program).replace(/\.exe$/i, "");
}

/** Undefined for a shell that has no integration. A version may follow the name, as in "bash-5.2". */
export function dialectOf(program: string): ShellDialect | undefined {
  const name = shellName(program).replace(/[-\d.].*/s, "");
  return [BASH, ZSH, FISH].find((dialect) => dialect.name === name);
}
