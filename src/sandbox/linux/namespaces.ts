import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, openSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import koffi from "koffi";
import which from "which";
import { GRAFT_PROGRAM } from "../../common/own-files.ts";
import { Problem } from "../../common/problem.ts";
import { SYSTEM_PATH } from "../host-path.ts";
import { entryAt, namesIn, readText } from "../paths.ts";
import type { Mount } from "./mounts.ts";

const NS_GET_USERNS = 0xb701;
const MOUNT_TIMEOUT_MS = 15_000;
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

  get mountDescriptor(): number | undefined {
    return this.descriptors.get(FILES.mount);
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

export function systemProgram(name: string): string {
  const path = which.sync(name, { path: SYSTEM_PATH, nothrow: true });
  if (!path) throw new Problem(`Entering the sandbox needs ${name}. Install util-linux.`);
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

/** By mount point, whether the uppermost mount there is read-only. Empty if the process has gone. */
export function readMountTable(pid: number): Map<string, boolean> {
  const table = readText(`/proc/${pid}/mountinfo`);
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_all, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const rows = [...table.matchAll(/^(?:[^ ]+ ){4}([^ ]+) (r[ow])/gm)];
  return new Map(rows.map(([, path = "", mode]) => [unescaped(path), mode === "ro"]));
}

/** Resolves to false if it could not be run to its end. `pid` is a process inside. */
export async function runInMountNamespace(pid: number, command: string[], input = ""): Promise<boolean> {
  let namespaces: Namespaces | undefined;
  try {
    namespaces = new Namespaces(pid);
    const options = { env: { PATH: SYSTEM_PATH }, timeout: MOUNT_TIMEOUT_MS };
    const running = promisify(execFile)("nsenter", [...namespaces.options("mount"), ...command], options);
    running.child.stdin?.on("error", () => {}).end(input);
    await running;
    return true;
  } catch {
    return false;
  } finally {
    namespaces?.close();
  }
}

/**
 * Adds a tree of mounts, parents first, to a running sandbox. Resolves to whether it is there.
 * `entry` leads to where their sources are, if that is not the host's own namespace.
 */
export async function graft(sandbox: Namespaces, mounts: Mount[], entry?: string[]): Promise<boolean> {
  const [program = "", ...args] = entry ?? [systemProgram("nsenter"), ...sandbox.options()];
  const child = spawn(program, [...args, process.execPath, fileURLToPath(GRAFT_PROGRAM)], {
    env: {},
    cwd: "/",
    stdio: ["pipe", "ignore", "ignore", sandbox.mountDescriptor],
    timeout: MOUNT_TIMEOUT_MS,
  });
  child.stdin?.on("error", () => {}).end(JSON.stringify(mounts));
  const [code] = await once(child, "close");
  return code === 0;
}
