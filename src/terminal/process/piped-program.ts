import { type ChildProcessWithoutNullStreams, execFile } from "node:child_process";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import spawn from "cross-spawn";
import type { Launch } from "../pty/pty.ts";
import { describeSession, finishSession } from "./end-session.ts";
import type { Watchdog } from "./watchdog.ts";

/** A program with pipes and no terminal. What it starts ends with it, and all of it ends if the host is killed. */
export class PipedProgram {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** How it ended, in words that follow its name. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  private ending: Promise<void> | undefined;

  /** Without a watchdog, as on Windows, it gets no session of its own. */
  constructor(
    { program, args, cwd, env }: Launch,
    private readonly watchdog: Watchdog | undefined,
  ) {
    // cross-spawn, since npm's programs on Windows are batch files, which Node refuses to start.
    const options = { cwd, env, detached: watchdog !== undefined, windowsHide: true };
    const child = spawn(program, args, options) as ChildProcessWithoutNullStreams;
    this.child = child;
    ({ stdin: this.stdin, stdout: this.stdout, stderr: this.stderr } = child);
    // Its end is reported once, by `ended`.
    child.stdin.on("error", () => {});
    this.ended = new Promise((resolve) => {
      child.on("error", ({ message }) => resolve(`could not be started (${message})`));
      child.on("exit", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with status ${code}`));
    });
    if (child.pid) watchdog?.watch(child.pid, "agent");
    // At once: when its session is empty, the id may go to a stranger.
    void this.ended.then(() => this.end());
  }

  end(): Promise<void> {
    this.ending ??= this.endAll();
    return this.ending;
  }

  private async endAll(): Promise<void> {
    const { child, watchdog } = this;
    const { pid } = child;
    const isLeft = (): boolean => child.exitCode === null && child.signalCode === null;
    if (!pid) return;
    child.stdin.end();
    if (watchdog) {
      child.kill("SIGTERM");
      await finishSession(describeSession(pid, "agent"), isLeft);
      watchdog.forget(pid);
    } else if (isLeft()) {
      const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
      await new Promise((resolve) =>
        execFile(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, resolve),
      );
    }
  }
}
