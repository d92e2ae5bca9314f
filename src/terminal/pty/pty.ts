import type { TerminalSize } from "../../protocol/terminals.ts";
import type { LineMode } from "./posix.ts";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface PtyListener {
  onOutput(bytes: Buffer): void;
  /** Comes after the last output. A signal counts as 128 plus its number. */
  onExit(code: number): void;
}

/** A program on a pseudo-terminal. What a platform cannot tell is `undefined`. */
export interface Pty {
  readonly pid: number;
  /** The device's path. */
  readonly tty: string | undefined;
  write(bytes: Buffer): void;
  resize(size: TerminalSize): void;
  lineMode(): LineMode | undefined;
  foregroundGroup(): number | undefined;
  /** Whether all input has been read by the program, and all output by the host. */
  isDrained(): boolean;
  /** Removes and returns the input that no program has read. */
  takeUnreadInput(): Buffer;
  /** Stops reading for a moment if the program is flooding, so that another terminal's echo is not queued behind it. */
  giveWay(): void;
  hangUp(): void;
}

export type OpenPty = (launch: Launch, size: TerminalSize, listener: PtyListener) => Pty;
