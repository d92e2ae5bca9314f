import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { attempt } from "../../common/problem.ts";
import type { ProcessLink, ProcessStatus, ProcessTable } from "./process-table.ts";

/** Where a sleeping process waits for a child, a pipe, a lock or the clock, and so not for a key. */
const OTHER_WAITS = /do_wait|wait4|pipe_|futex|sigsuspend|sigtimedwait|nanosleep|pause/;
const PTS_MAJOR = 136;
const EPOLLIN = 1;

type Stat = ProcessStatus & { state: string; parent: number };

function readProc(pid: number, file: string): string | undefined {
  return attempt(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));
}

function listProc(path: string): number[] | undefined {
  return attempt(() => readdirSync(`/proc/${path}`).map(Number).filter(Number.isInteger));
}

function pathOf(pid: number, link: ProcessLink): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/${link}`));
}

function statusOf(pid: number): Stat | undefined {
  const stat = readProc(pid, "stat");
  if (!stat) return undefined;
  const nameEnd = stat.lastIndexOf(")");
  const [state = "", ...fields] = stat.slice(nameEnd + 2).split(" ");
  const [parent = 0, group = 0, session = 0, device = 0, foregroundGroup = 0] = fields.map(Number);
  const tty =
    ((device >> 8) & 0xfff) === PTS_MAJOR ? `/dev/pts/${(device & 0xff) | ((device >> 12) & 0xfff00)}` : undefined;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return state === "Z" ? undefined : { pid, name, state, parent, group, session, tty, foregroundGroup };
}

function everyProcess(): Stat[] {
  return (listProc("") ?? []).flatMap((pid) => statusOf(pid) ?? []);
}

function childrenOf(pid: number): number[] {
  const lists = (listProc(`${pid}/task`) ?? []).map((thread) => readProc(pid, `task/${thread}/children`));
  // Not every kernel is built with those lists.
  if (lists.length > 0 && lists[0] === undefined)
    return everyProcess().flatMap((one) => (one.parent === pid ? one.pid : []));
  return lists.join(" ").split(" ").filter(Boolean).map(Number);
}

/** In Go, Java and .NET programs it is not the first thread that reads. */
function waitsOfThreads(pid: number): { thread: number; channel: string }[] {
  return (listProc(`${pid}/task`) ?? [pid]).map((thread) => ({
    thread,
    channel: readProc(pid, `task/${thread}/wchan`) ?? "",
  }));
}

function mayAwaitInput(pid: number): boolean {
  const stat = statusOf(pid);
  if (stat?.state !== "S") return !stat;
  return !OTHER_WAITS.test(readProc(pid, "wchan") ?? "") || isReadingTerminal(pid);
}

function isTerminal(pid: number, descriptor: number): boolean {
  return /^\/dev\/(pts|tty|console)/.test(pathOf(pid, `fd/${descriptor}`) ?? "");
}

function isReadingTerminal(pid: number): boolean {
  return waitsOfThreads(pid).some(({ thread, channel }) => {
    if (!/n_tty_read|wait_woken/.test(channel)) return false;
    // The same wait channel serves sockets, so look at the descriptor where the system shows it.
    const descriptor = readProc(pid, `task/${thread}/syscall`)?.split(" ")[1];
    return descriptor === undefined || isTerminal(pid, Number(descriptor));
  });
}

function isWatchingTerminal(pid: number): boolean {
  if (!/ep_poll|epoll_wait/.test(readProc(pid, "wchan") ?? "")) return false;
  const loops = listProc(`${pid}/fd`)?.filter((fd) => pathOf(pid, `fd/${fd}`) === "anon_inode:[eventpoll]") ?? [];
  return loops
    .flatMap((loop) => [...(readProc(pid, `fdinfo/${loop}`) ?? "").matchAll(/^tfd: +(\d+) +events: +(\w+)/gm)])
    .some(([, fd, events = ""]) => Number.parseInt(events, 16) & EPOLLIN && isTerminal(pid, Number(fd)));
}

/** Reads /proc. */
export const linuxProcesses: ProcessTable = {
  statusOf,
  everyProcess,
  pidsNamed: (name) => (listProc("") ?? []).filter((pid) => name.test(readProc(pid, "comm") ?? "")),
  childrenOf,
  argumentsOf: ({ pid }) => readProc(pid, "cmdline")?.split("\0").slice(0, -1) ?? [],
  descriptorsOf: (pid) => listProc(`${pid}/fd`),
  pathOf,
  showsWaits: () => true,
  isSurelyNotReading: (pid) => waitsOfThreads(pid).every(({ channel }) => OTHER_WAITS.test(channel)),
  mayAwaitInput,
  isReadingTerminal,
  isWatchingTerminal,
};
