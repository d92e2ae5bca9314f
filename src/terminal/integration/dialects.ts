import { basename } from "node:path";
import type { ProcessInfo } from "../process/processes.ts";

/** The shells that have integration. */
export type ShellKind = "bash" | "zsh" | "fish";

const ANY_SHELL = /^(?:a|ba|da|k|mk|z|c|tc|fi)?sh$/;

export function shellName(program: string): string {
  return basename(program).replace(/\.exe$/i, "");
}

export function shellKind(program: string): ShellKind | undefined {
  return /^(bash|zsh|fish)(?:$|[-\d.])/.exec(shellName(program))?.[1] as ShellKind | undefined;
}

export function isShellName(name: string): boolean {
  return ANY_SHELL.test(name);
}

export function isInteractiveShell({ name, argv }: Pick<ProcessInfo, "name" | "argv">): boolean {
  return isShellName(name) && argv.slice(1).every((word) => word.startsWith("-"));
}
