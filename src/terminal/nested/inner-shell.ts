import { basename } from "node:path";
import { dialectOf } from "../integration/dialects.ts";
import type { Foreground } from "../process/foreground.ts";
import { isInteractiveShell } from "../process/processes.ts";
import type { Shell } from "../shell.ts";

/** A shell that seems to have the terminal, and sends no marks yet. */
export interface InnerShell {
  /** "ssh", "bash" or "zsh". */
  program: string;
  /** Where ssh was told to go. */
  destination: string | undefined;
  /** Undefined where the platform cannot tell. */
  carrierPid: number | undefined;
}

/** The options of ssh that take a value, and those with which it opens no shell. */
const TAKES_VALUE = /[BbcDEeFIiJLlmOoPpQRSWw]/;
const OPENS_NO_SHELL = /[fGNOQsTVW]/;
const HOST_CHARS = 60;

/** A name from outside, made fit for a card. */
export function plainHostName(name: string): string {
  return name.replace(/[^\w.@:[\]-]/g, "").slice(0, HOST_CHARS);
}

/** Where an ssh command line leads, if it gives a terminal there. */
function sshDestination(args: string[]): string | undefined {
  const words: string[] = [];
  let flags = "";
  for (let index = 0; index < args.length && words.length < 2; index++) {
    const word = args[index] ?? "";
    if (!word.startsWith("-")) words.push(word);
    else {
      const valueAt = word.search(TAKES_VALUE);
      flags += valueAt < 0 ? word : word.slice(0, valueAt + 1);
      if (valueAt === word.length - 1) index++;
    }
  }
  const [destination, command] = words;
  if (!destination || OPENS_NO_SHELL.test(flags) || (command && !flags.includes("t"))) return undefined;
  return plainHostName(destination.replace(/^ssh:\/\//, "")) || "another machine";
}

function recognise([file = "", ...args]: string[], carrierPid: number | undefined): InnerShell | undefined {
  const program = basename(file).replace(/^-/, "");
  const destination = program === "ssh" ? sshDestination(args) : undefined;
  const dialect = dialectOf(program);
  const isShell = dialect?.evaluateUnaliased && isInteractiveShell({ name: dialect.name, argv: [file, ...args] });
  return destination || isShell ? { program, destination, carrierPid } : undefined;
}

/** Finds it by the processes, or by the command line where they cannot be seen. */
export function findInnerShell(shell: Shell, foreground: Foreground): InnerShell | undefined {
  const { activity } = shell;
  if (activity.kind !== "running" && activity.kind !== "unknown" && activity.kind !== "starting") return undefined;
  const words = activity.kind === "running" ? activity.command.trim().split(/\s+/) : [];
  const wasReplaced = words[0] === "exec";
  const members = shell.host === null ? foreground.members : [];
  if (members.length === 0) return recognise(words.slice(wasReplaced ? 1 : 0), shell.carrierPid);
  for (const { pid, group, argv } of members) {
    const found = recognise(argv, pid);
    const isKnown = pid === shell.carrierPid || foreground.runsLikeShell(argv);
    if (found?.destination || (found && pid === group && (wasReplaced || !isKnown))) return found;
  }
  return undefined;
}
