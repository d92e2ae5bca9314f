import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

/** No single step of a measure may take longer. */
export const DEADLINE_MS = 120_000;
const STOP_GRACE_MS = 5000;

export interface Service {
  pid: number;
  /** The first match in what it has printed, once there is one. */
  printed(pattern: RegExp): Promise<string>;
  stop(): Promise<void>;
}

export async function until<T>(what: string, look: () => T | Promise<T>, limitMs = 60_000): Promise<NonNullable<T>> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await delay(5);
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

async function stop(child: ChildProcess): Promise<void> {
  if (hasEnded(child) || !child.kill()) return;
  await once(child, "exit", { signal: AbortSignal.timeout(STOP_GRACE_MS) }).catch(() => {});
  try {
    // code-server's pty host outlives it, and would run on through later samples.
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // Nothing was left in the group.
  }
}

/** A temporary home with a plain prompt, and the owner of everything that is started in it. */
export class Scratch {
  private static readonly open = new Set<Scratch>();
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "tandem-bench-")));
  readonly project = join(this.home, "project");
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? "",
    HOME: this.home,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TANDEM_HOME: join(this.home, "tandem"),
  };
  private readonly closers: (() => unknown)[] = [];

  static async use<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
    const scratch = new Scratch();
    try {
      return await work(scratch);
    } finally {
      await scratch.close();
    }
  }

  static async closeAll(): Promise<void> {
    await Promise.allSettled([...Scratch.open].map((scratch) => scratch.close()));
  }

  private constructor() {
    Scratch.open.add(this);
    mkdirSync(this.project);
    this.write(".bashrc", "PS1='$ '\n");
    this.write(".profile", ". ~/.bashrc\n");
  }

  write(name: string, text: string, mode?: number): string {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
    return path;
  }

  defer(closer: () => unknown): void {
    this.closers.push(closer);
  }

  start(program: string, args: string[], env: Record<string, string> = {}): Service {
    const child = spawn(program, args, { cwd: this.project, env: { ...this.env, ...env }, detached: true });
    let output = "";
    child.on("error", (error) => (output += error.message));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    this.defer(() => stop(child));
    const look = (pattern: RegExp): string | undefined => {
      const found = pattern.exec(output)?.[0];
      if (!found && hasEnded(child) && child.stdout.closed) throw new Error(`${program} has ended: ${output}`);
      return found;
    };
    return {
      pid: child.pid ?? 0,
      printed: (pattern) => until(`${program} to print ${pattern}`, () => look(pattern)),
      stop: () => stop(child),
    };
  }

  private async close(): Promise<void> {
    for (const closer of this.closers.splice(0).reverse()) await closer();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    Scratch.open.delete(this);
  }
}
