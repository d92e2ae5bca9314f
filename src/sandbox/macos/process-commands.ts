// ps, pgrep, pkill, killall and kill inside a macOS sandbox, where the system's own cannot run or see the other tabs.
// They take the usual options, and ask the host's process desk.
// Usage: process-commands.js SOCKET COMMAND ARGUMENT…
import { connect } from "node:net";
import { constants } from "node:os";
import { basename } from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import type { DeskAnswer, DeskRequest } from "./process-desk.ts";

const [NO_MATCH, BAD_USAGE] = [1, 2];
const COLUMNS = {
  plain: "pid tty time command",
  u: "user pid %cpu %mem vsz rss tty stat start time command",
  f: "uid pid ppid start tty time command",
  j: "user pid ppid pgid stat tty time command",
  l: "uid pid ppid pri nice vsz rss stat tty time command",
};
const SIGNALS = new Map<string, number>(Object.entries(constants.signals));

const [socketPath = "", command = "", ...words] = process.argv.slice(2);
const [flag, texts] = [{ type: "boolean" }, { type: "string", multiple: true }] as const;
const flags = (letters: string): Record<string, typeof flag> =>
  Object.fromEntries([...letters].map((letter) => [letter, flag]));
const items = (lists: string[] = []): string[] => lists.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);

async function ask(request: DeskRequest): Promise<DeskAnswer> {
  return (await json(connect(socketPath).end(JSON.stringify(request)))) as DeskAnswer;
}

/** There is only the sandbox to list, so the options that would widen the list change nothing. */
async function ps([first = "", ...rest]: string[]): Promise<number> {
  const isBsdStyle = /^[a-z]+$/i.test(first) || /^-(?=.*u)[auxw]{3,}$/.test(first);
  // Without a dash, "u" is a format. With one, it takes a user.
  const args = [isBsdStyle ? `-${first.replace("-", "").replace("u", "v")}` : first, ...rest].filter(Boolean);
  const options = { ...flags("AacefjlmrvwXx"), o: texts, p: texts, U: texts, u: texts };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const format = "v" in values ? "u" : ((["f", "j", "l"] as const).find((letter) => letter in values) ?? "plain");
  const pids = items([...(values.p ?? []), ...positionals]).map(Number);
  const columns = items(values.o ?? [COLUMNS[format]]);
  const { isDone, text } = await ask({ kind: "list", columns, ...(pids.length > 0 && { pids }) });
  if (isDone) process.stdout.write(text);
  else if (text) throw new Error(text.replace(/^ps: /, ""));
  return isDone ? 0 : NO_MATCH;
}

/** The signal that the arguments begin with, and the rest of them. */
function takeSignal(args: string[]): [signal: number, rest: string[]] {
  const isNamed = args[0] === "-s" || (command === "kill" && args[0] === "-n");
  const name = (isNamed ? args[1] : /^-(.+)/.exec(args[0] ?? "")?.[1]) ?? "";
  const signal = /^\d+$/.test(name) ? Number(name) : SIGNALS.get(name.toUpperCase().replace(/^(?:SIG)?/, "SIG"));
  return signal === undefined ? [constants.signals.SIGTERM, args] : [signal, args.slice(isNamed ? 2 : 1)];
}

/** Within this tab the system allows it, also for a daemon that the host has lost sight of. */
async function send(pid: number, signal: number): Promise<boolean> {
  try {
    return process.kill(pid, signal);
  } catch {
    const { isDone, text } = await ask({ kind: "signal", pid, signal });
    if (!isDone) console.error(`${command}: ${pid}: ${text}`);
    return isDone;
  }
}

async function sendAll(pids: number[], signal: number): Promise<number> {
  let failures = 0;
  for (const pid of pids) if (!(await send(pid, signal))) failures++;
  return pids.length > 0 && failures === 0 ? 0 : NO_MATCH;
}

function kill(args: string[]): Promise<number> {
  const [signal, rest] = takeSignal(args);
  const targets = rest.filter((word) => word !== "--");
  if (targets.length === 0 || targets.some((word) => !/^-?\d+$/.test(word)))
    throw new Error("give a signal, if any, and then the numbers of processes");
  return sendAll(targets.map(Number), signal);
}

async function find(args: string[]): Promise<{ pid: number; shown: string }[]> {
  const options = { f: flag, i: flag, l: flag, x: flag, a: flag, q: flag, P: texts, U: texts, u: texts };
  const { values, positionals: patterns } = parseArgs({ args, options, allowPositionals: true });
  if (patterns.length === 0 && !values.P) throw new Error("give a pattern");
  const source = patterns.join("|");
  const pattern = new RegExp(values.x ? `^(?:${source})$` : source, values.i ? "i" : "");
  const { text } = await ask({ kind: "list", columns: ["pid=", "ppid=", values.f ? "command=" : "comm="] });
  return [...text.matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)].flatMap(([, pid = "", parent = "", line = ""]) => {
    const name = values.f ? line : basename(line.trim());
    const isChosen = Number(pid) !== process.pid && (!values.P || items(values.P).includes(parent));
    const shown = values.q ? "" : values.l || values.a ? `${pid} ${name}\n` : `${pid}\n`;
    return isChosen && pattern.test(name) ? [{ pid: Number(pid), shown }] : [];
  });
}

async function pgrep(args: string[]): Promise<number> {
  const found = await find(args);
  process.stdout.write(found.map(({ shown }) => shown).join(""));
  return found.length > 0 ? 0 : NO_MATCH;
}

async function pkill(args: string[], always: string[] = []): Promise<number> {
  const [signal, rest] = takeSignal(args);
  const pids = (await find([...always, ...rest])).map(({ pid }) => pid);
  return sendAll(pids, signal);
}

const COMMANDS: Record<string, (args: string[]) => Promise<number>> = {
  ps,
  pgrep,
  pkill,
  kill,
  killall: (args) => pkill(args, ["-x"]),
};

try {
  process.exitCode = await COMMANDS[command]?.(words);
} catch (error) {
  console.error(`${command}, as the sandbox provides it: ${(error as Error).message.split(/\.\s/, 1)}`);
  process.exitCode = BAD_USAGE;
}
