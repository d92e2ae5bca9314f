import { isAlive } from "../../common/is-alive.ts";
import type { Channel } from "../integration/channel.ts";
import { newSecret } from "../integration/marks.ts";
import type { Pty } from "../pty/pty.ts";

/**
 * Text as a shell's `read` takes it from the terminal: one word with no Enter, ended by Ctrl+G.
 * If the connection drops on the way, the shell that gets it instead runs nothing.
 */
export function inertly(text: string): Buffer {
  return Buffer.from(`${Buffer.from(text).toString("hex").replace(/../g, "\\x$&")}\x07`);
}

/** Answers through the terminal itself, for a shell that shares no files with the host. */
export class InBand implements Channel {
  readonly secret = newSecret();
  readonly hasGate = false;
  lagMs = 0;
  private command = "";

  constructor(
    private readonly pty: Pty,
    private readonly carrierPid: number | undefined,
  ) {}

  get isOpen(): boolean {
    return this.carrierPid === undefined || isAlive(this.carrierPid);
  }

  offer(command: string): void {
    this.command = command;
  }

  answer(word: "go" | "no"): void {
    if (this.isOpen) this.pty.write(inertly(word === "go" ? this.command : ""));
    this.command = "";
  }

  // Without a gate, the shell never waits.
  stopAtGate(): void {}
  openGate(): void {}
}
