import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { SWEEP_PROGRAM } from "../../common/own-files.ts";
import type { Owner } from "../../protocol/terminals.ts";
import { describeSession, type SessionToEnd } from "./end-session.ts";

/** A small shell keeps the latest list until its input closes. Node starts only if something is left to end. */
const WAIT_THEN_SWEEP = 'while read -r line; do left=$line; done; [ -z "$left" ] || exec "$0" "$1" "$left"';
/** A command has taken the foreground by this long after its start. */
const SETTLE_MS = 200;
const SWEEP = fileURLToPath(SWEEP_PROGRAM);

/** Ends the shells and their jobs if the host is killed. A closed pty alone hangs up only on those that cooperate. */
export class Watchdog {
  private readonly sessions = new Map<number, SessionToEnd>();
  /** When each session last changed, until it has been looked at `SETTLE_MS` after that. */
  private readonly stale = new Map<number, number>();
  private child: ChildProcess | undefined;
  private reported = "";
  private refresher: NodeJS.Timeout | undefined;

  watch(session: number, role: Owner): void {
    this.sessions.set(session, describeSession(session, role));
    this.report();
    // The process has yet to become the shell, and may print nothing.
    this.refreshSoon(session);
  }

  /** The system forgets which job had the foreground when the pty goes, so it is noted after any activity. */
  refreshSoon(session: number): void {
    if (!this.child) return;
    this.stale.set(session, performance.now());
    this.planRefresh();
  }

  forget(session: number): void {
    if (this.sessions.delete(session)) this.report();
  }

  async close(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    this.sessions.clear();
    clearTimeout(this.refresher);
    child?.ref();
    if (child?.kill()) await once(child, "exit");
  }

  private planRefresh(): void {
    this.refresher ??= setTimeout(() => this.refresh(), SETTLE_MS).unref();
  }

  private refresh(): void {
    this.refresher = undefined;
    for (const [session, changedAt] of this.stale) {
      const known = this.sessions.get(session);
      if (known) this.sessions.set(session, describeSession(session, known.role));
      if (performance.now() - changedAt >= SETTLE_MS) this.stale.delete(session);
    }
    if (this.stale.size > 0) this.planRefresh();
    this.report();
  }

  private report(): void {
    this.child ??= this.start();
    const line = this.sessions.size > 0 ? JSON.stringify([...this.sessions.values()]) : "";
    if (line !== this.reported) this.child.stdin?.write(`${line}\n`);
    this.reported = line;
  }

  private start(): ChildProcess {
    this.reported = "";
    // In a session of its own, out of reach of a signal to the host's group.
    const child = spawn("/bin/sh", ["-c", WAIT_THEN_SWEEP, process.execPath, SWEEP], {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const lose = (): void => {
      if (this.child === child) this.child = undefined;
    };
    child.on("error", lose).on("exit", lose).unref();
    (child.stdin as Socket).on("error", lose).unref();
    return child;
  }
}
