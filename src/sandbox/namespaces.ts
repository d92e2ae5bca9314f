import { closeSync, fstatSync, openSync } from "node:fs";
import koffi from "koffi";
import which from "which";
import { Problem } from "../common/problem.ts";
import { entryAt, namesIn, readText } from "./paths.ts";

/** Never the person's PATH, which may lead into the project. */
export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";
const NS_GET_USERNS = 0xb701;
const FILES = { mount: "mnt", pid: "pid", ipc: "ipc", net: "net" };

type Kind = keyof typeof FILES;

let ioctl: ((fd: number, request: number) => number) | undefined;

/** The namespaces of a process in a sandbox, held open so that its number cannot come to mean another's. */
export class Namespaces {
  /** For an ordinary user, the mounts belong to a user namespace above the shell's. */
  readonly hasInnerUser: boolean;
  private readonly descriptors = new Map<string, number>();

  constructor(pid: number) {
    try {
      for (const file of [...Object.values(FILES), "user"])
        this.descriptors.set(file, openSync(`/proc/${pid}/ns/${file}`, "r"));
      ioctl ??= koffi.load("libc.so.6").func("int ioctl(int, unsigned long, ...)");
      const owner = ioctl(this.descriptors.get("mnt") ?? -1, NS_GET_USERNS);
      if (owner >= 0) this.descriptors.set("owner", owner);
      this.hasInnerUser = fstatSync(owner).ino !== fstatSync(this.descriptors.get("user") ?? -1).ino;
    } catch (error) {
      this.close();
      throw new Problem(`The running sandbox cannot be entered (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  /** The options with which nsenter goes in, with every right over those namespaces. */
  options(...kinds: Kind[]): string[] {
    const path = (file: string): string => `/proc/${process.pid}/fd/${this.descriptors.get(file)}`;
    return [
      `--user=${path("owner")}`,
      ...kinds.map((kind) => `--${kind}=${path(FILES[kind])}`),
      "--preserve-credentials",
    ];
  }

  close(): void {
    for (const fd of this.descriptors.values()) closeSync(fd);
    this.descriptors.clear();
  }
}

/** The first, if it has several. */
export function childOf(parent: number): number | undefined {
  const list = `/proc/${parent}/task/${parent}/children`;
  const isChild = (pid: string): boolean => readText(`/proc/${pid}/status`).includes(`\nPPid:\t${parent}\n`);
  const child = entryAt(list)
    ? readText(list).split(" ")[0]
    : namesIn("/proc").find((name) => /^\d+$/.test(name) && isChild(name));
  return child ? Number(child) : undefined;
}

/** bubblewrap's own process in there. Unlike the shell, it cannot have moved into namespaces of the agent's making. */
export function firstProcessInside(bubblewrapPid: number): number {
  const child = childOf(bubblewrapPid);
  if (!child) throw new Problem("The sandbox has ended, so it cannot be entered.");
  return child;
}

function systemProgram(name: string): string {
  const path = which.sync(name, { path: SYSTEM_PATH, nothrow: true });
  if (!path) throw new Problem(`A background tab needs ${name} to enter the sandbox. Install util-linux.`);
  return path;
}

/** Enters a sandbox and gives up every right, as bubblewrap did for its first shell. The program to run follows. */
export function joinCommand(namespaces: Namespaces, sharesNetwork: boolean): string[] {
  const nsenter = systemProgram("nsenter");
  const enter = [nsenter, ...namespaces.options("mount", "pid", "ipc", ...(sharesNetwork ? [] : (["net"] as const)))];
  const enterInner = namespaces.hasInnerUser ? [nsenter, "--user=/proc/1/ns/user", "--preserve-credentials"] : [];
  // An ordinary user's rights go with the next exec. Root's would come back with it.
  const dropRoot = process.getuid?.() === 0 ? ["--bounding-set=-all", "--inh-caps=-all"] : [];
  return [...enter, ...enterInner, systemProgram("setpriv"), "--no-new-privs", ...dropRoot];
}
