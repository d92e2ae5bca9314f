import { closeSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ReadStream } from "node:tty";
import type { TerminalSize } from "../../protocol/terminals.ts";
import {
  closeAllOnExec,
  closeOnExec,
  drain,
  foregroundGroup,
  isReadable,
  type LineMode,
  lineMode,
  openTty,
  withoutLineBuffering,
} from "./posix.ts";
import type { Launch, Pty, PtyListener } from "./pty.ts";

interface NativePty {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

const require = createRequire(import.meta.url);
const PLATFORM = `${process.platform}-${process.arch}`;
/** macOS is reported to garble longer writes. */
const WRITE_BYTES = process.platform === "darwin" ? 512 : 16 * 1024;
const MAX_WRITE_BACKOFF_MS = 50;
/** A read this large means that the program prints faster than the host takes it. */
const FLOOD_READ_BYTES = 1024;
/** With no such read for this long, the flood is over. */
const LULL_MS = 20;
/** Long enough for a key's echo to be drawn, and for a quick typist's next key to find the processor free too. */
const REST_MS = 150;

/**
 * Uses node-pty's native binding alone (hence the exact version). Its JavaScript wrapper drops
 * the last output when a shell exits, and spins a core when a program does not read its input.
 */
export class UnixPty implements Pty {
  readonly pid: number;
  readonly tty: string;
  private readonly native: NativePty = require("@lydell/node-pty").native;
  private readonly master: number;
  private readonly slave: number;
  private readonly stream: ReadStream;
  private lastFloodAt = Number.NEGATIVE_INFINITY;
  private unwritten: Buffer = Buffer.alloc(0);
  private retry: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(launch: Launch, size: TerminalSize, listener: PtyListener) {
    const library = dirname(require.resolve(`@lydell/node-pty-${PLATFORM}`));
    const helper = join(library, "..", "prebuilds", PLATFORM, "spawn-helper");
    const env = Object.entries(launch.env).map(([name, value]) => `${name}=${value}`);
    const onExit = (code: number, signalNumber: number): void => {
      if (!this.closed) {
        // Reading a paused stream would also hand its bytes to the listener.
        this.stream.removeAllListeners("data").pause();
        listener.onOutput(Buffer.concat([this.stream.read() ?? Buffer.alloc(0), drain(this.master)]));
      }
      this.close();
      listener.onExit(signalNumber ? 128 + signalNumber : code);
    };
    const { program, args, cwd } = launch;
    closeAllOnExec();
    const child = this.native.fork(program, args, env, cwd, size.cols, size.rows, -1, -1, true, helper, onExit);
    this.pid = child.pid;
    this.tty = child.pty;
    this.master = child.fd;
    closeOnExec(this.master);
    // While this end is open the master reports no hang-up, at which Node would stop reading early.
    this.slave = openTty(this.tty);
    this.stream = new ReadStream(this.master);
    this.stream.on("data", (bytes: Buffer) => {
      if (bytes.length >= FLOOD_READ_BYTES) this.lastFloodAt = performance.now();
      listener.onOutput(bytes);
    });
    this.stream.on("error", () => this.close());
  }

  write(bytes: Buffer): void {
    if (this.closed) return;
    this.unwritten = this.unwritten.length === 0 ? bytes : Buffer.concat([this.unwritten, bytes]);
    if (!this.retry) this.flush(1);
  }

  resize({ cols, rows }: TerminalSize): void {
    if (!this.closed) this.native.resize(this.master, cols, rows, 0, 0);
  }

  lineMode(): LineMode | undefined {
    return this.closed ? undefined : lineMode(this.master);
  }

  foregroundGroup(): number | undefined {
    return this.closed ? undefined : foregroundGroup(this.master);
  }

  isDrained(): boolean {
    return (
      this.closed ||
      (this.unwritten.length + this.stream.readableLength === 0 && !isReadable(this.slave) && !isReadable(this.master))
    );
  }

  takeUnreadInput(): Buffer {
    if (this.closed) return Buffer.alloc(0);
    const unread = Buffer.concat([withoutLineBuffering(this.slave, () => drain(this.slave)), this.unwritten]);
    this.unwritten = Buffer.alloc(0);
    return unread;
  }

  giveWay(): void {
    if (this.stream.isPaused() || performance.now() - this.lastFloodAt > LULL_MS) return;
    this.stream.pause();
    setTimeout(() => this.stream.resume(), REST_MS).unref();
  }

  /** The system sends the shell SIGHUP. A second one would stop bash before it had passed it on to its jobs. */
  hangUp(): void {
    this.close();
  }

  private flush(backoffMs: number): void {
    this.retry = undefined;
    let delayMs = backoffMs;
    while (this.unwritten.length > 0) {
      try {
        this.unwritten = this.unwritten.subarray(writeSync(this.master, this.unwritten.subarray(0, WRITE_BYTES)));
        delayMs = 1;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") this.unwritten = Buffer.alloc(0);
        else this.retry = setTimeout(() => this.flush(Math.min(delayMs * 2, MAX_WRITE_BACKOFF_MS)), delayMs);
        return;
      }
    }
  }

  private close(): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.retry);
    this.stream.destroy();
    closeSync(this.slave);
  }
}
