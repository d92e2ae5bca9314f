import { closeSync, constants, openSync, readdirSync, readSync } from "node:fs";
import koffi from "koffi";

// Direct calls: spawning stty takes a thousand times longer and clears O_NONBLOCK on the master.
const isMac = process.platform === "darwin";
const LOCAL_FLAGS_OFFSET = isMac ? 24 : 12;
const ICANON = isMac ? 0x100 : 0x2;
const ECHO = 0x8;
const INLCR = 0x40;
const ICRNL = 0x100;
const TERMIOS_BYTES = 128;
const TCSANOW = 0;
const F_SETFD = 2;
const FD_CLOEXEC = 1;
const POLLIN = 1;

function bindLibc() {
  const libc = koffi.load(isMac ? "libSystem.B.dylib" : "libc.so.6");
  return {
    tcgetattr: libc.func("int tcgetattr(int, void *)"),
    tcsetattr: libc.func("int tcsetattr(int, int, void *)"),
    tcgetpgrp: libc.func("int tcgetpgrp(int)"),
    fcntl: libc.func("int fcntl(int, int, ...)"),
    poll: libc.func("int poll(void *, unsigned long, int)"),
    mkfifo: libc.func("int mkfifo(const char *, unsigned int)"),
  };
}

let bound: ReturnType<typeof bindLibc> | undefined;
function libc(): ReturnType<typeof bindLibc> {
  bound ??= bindLibc();
  return bound;
}

export interface LineMode {
  echo: boolean;
  canonical: boolean;
  /** Return and line feed are told apart, as line editors and relays need and a shell's `read` does not. */
  rawEnter: boolean;
}

function readTermios(fd: number): Buffer | undefined {
  const termios = Buffer.alloc(TERMIOS_BYTES);
  return libc().tcgetattr(fd, termios) === 0 ? termios : undefined;
}

export function lineMode(fd: number): LineMode | undefined {
  const termios = readTermios(fd);
  if (!termios) return undefined;
  const local = termios.readUInt32LE(LOCAL_FLAGS_OFFSET);
  const rawEnter = (termios.readUInt32LE(0) & (ICRNL | INLCR)) !== ICRNL;
  return { echo: (local & ECHO) !== 0, canonical: (local & ICANON) !== 0, rawEnter };
}

export function openTty(path: string): number {
  return openSync(path, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
}

/** The mode of another terminal, if this user may open it. */
export function lineModeAt(path: string): LineMode | undefined {
  let fd: number;
  try {
    fd = openTty(path);
  } catch {
    return undefined;
  }
  const mode = lineMode(fd);
  closeSync(fd);
  return mode;
}

/** Runs `read` with line buffering off, so that it also sees a line that lacks its Enter. */
export function withoutLineBuffering<T>(fd: number, read: () => T): T {
  const saved = readTermios(fd);
  if (!saved) return read();
  const changed = Buffer.from(saved);
  changed.writeUInt32LE((saved.readUInt32LE(LOCAL_FLAGS_OFFSET) & ~ICANON) >>> 0, LOCAL_FLAGS_OFFSET);
  libc().tcsetattr(fd, TCSANOW, changed);
  try {
    return read();
  } finally {
    libc().tcsetattr(fd, TCSANOW, saved);
  }
}

export function foregroundGroup(fd: number): number | undefined {
  const group: number = libc().tcgetpgrp(fd);
  return group > 0 ? group : undefined;
}

export function closeOnExec(fd: number): void {
  libc().fcntl(fd, F_SETFD, "int", FD_CLOEXEC);
}

/** A descriptor that Tandem itself inherited would otherwise pass into every shell, sandboxed or not. */
export function closeAllOnExec(): void {
  for (const fd of readdirSync("/dev/fd").map(Number)) if (fd > 2) closeOnExec(fd);
}

export function isReadable(fd: number): boolean {
  const request = Buffer.alloc(8);
  request.writeInt32LE(fd, 0);
  request.writeInt16LE(POLLIN, 4);
  return libc().poll(request, 1, 0) > 0 && (request.readInt16LE(6) & POLLIN) !== 0;
}

export function makeFifo(path: string): void {
  if (libc().mkfifo(path, 0o600) !== 0) throw new Error(`Could not create the pipe ${path} (errno ${koffi.errno()}).`);
}

const CHUNK_BYTES = 64 * 1024;
/** A background job can write for ever, so a drain has to stop somewhere. */
const MAX_DRAIN_BYTES = 1024 * 1024;

/** Reads what a non-blocking descriptor holds right now. */
export function drain(fd: number): Buffer {
  const chunks: Buffer[] = [];
  const scratch = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let total = 0; total < MAX_DRAIN_BYTES; ) {
    let count: number;
    try {
      count = readSync(fd, scratch);
    } catch {
      break;
    }
    if (count === 0) break;
    chunks.push(Buffer.from(scratch.subarray(0, count)));
    total += count;
  }
  return Buffer.concat(chunks);
}
