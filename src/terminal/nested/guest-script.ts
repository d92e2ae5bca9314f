import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quoted, SCRIPTS_FOLDER, UNATTENDED } from "../integration/launch.ts";

/** How long the shell waits for the script before it returns to its prompt. */
const READ_SECONDS = 10;

/**
 * The one line that is typed. It means the same in bash and zsh, says which of them it is in, and reads
 * the script with echo off. `nonce` shows on the screen, so it signs the greeting and nothing else.
 */
export function setUpLine(nonce: string): string {
  const about = `"\${BASH_VERSION-}" "\${ZSH_VERSION-}" "$(uname -n)"`;
  return [
    " __tandem_tty=$(stty -g)",
    "stty -echo -icanon",
    `printf '\\033]7770;${nonce};greeting;%s;%s;%s\\007' ${about}`,
    `read -r -t ${READ_SECONDS} -d $'\\a' __tandem_code || __tandem_code=`,
    'stty "$__tandem_tty"',
    'eval "$(printf %b "$__tandem_code")"\r',
  ].join("; ");
}

function withoutComments(file: string): string {
  return readFileSync(join(SCRIPTS_FOLDER, file), "utf8").replace(/^\s*#.*\n|^\s+/gm, "");
}

/** The integration for a shell that is already running. It lives in that shell's memory alone. */
export function guestScript(shell: "bash" | "zsh", secret: string): string {
  const definitions = quoted(withoutComments(`hooks.${shell}`) + withoutComments(`nested.${shell}`));
  const start = `__tandem_start_nested ${secret} ${quoted(UNATTENDED.join(" "))}`;
  // The person's aliases and options are already set, and must not get into the functions.
  return shell === "zsh"
    ? `() { builtin emulate -L zsh -o noaliases; builtin eval ${definitions} }; ${start}`
    : `__tandem_shopts=$(builtin shopt -p expand_aliases); builtin shopt -u expand_aliases; builtin eval ${definitions}; builtin eval "$__tandem_shopts"; ${start}`;
}
