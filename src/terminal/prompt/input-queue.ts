import type { Pty } from "../pty/pty.ts";

export type Sender = "person" | "agent" | "emulator";

/** Each byte of the queue, with its origin above it. "secret" is what the person typed with echo off. */
const ORIGIN = { person: 0x100, agent: 0x200, emulator: 0x300, secret: 0x400 };
const MAX_TRACKED_BYTES = 2 * 1024 * 1024;
const [INTERRUPT, END_OF_FILE, LINE_FEED, RETURN, KILL_LINE, KILL_WORD, SUSPEND, QUIT, ERASE] = [
  3, 4, 10, 13, 21, 23, 26, 28, 127,
];

function plain(byte: number): number {
  // The kernel stores Return as a line feed, and an end of file as a zero.
  return byte === RETURN ? LINE_FEED : byte === END_OF_FILE ? 0 : byte;
}

/** These make the kernel discard its queue. */
function isSignalKey(byte: number): boolean {
  return byte === INTERRUPT || byte === SUSPEND || byte === QUIT;
}

function isPersons(entry: number): boolean {
  return (entry & 0xf00) === ORIGIN.person;
}

function isWordByte(entry: number): boolean {
  return /[\w\x80-\xff]/.test(String.fromCharCode(entry & 0xff));
}

/**
 * Writes a terminal's input and keeps a copy of the kernel's queue, with the sender of each byte. When an agent's
 * command ends, only the person's type-ahead may go on to the prompt: the rest would be run, or join their line.
 */
export class InputQueue {
  private queue: number[] | undefined;
  /** Where the line starts that the kernel still lets its typist edit. */
  private lineStart = 0;
  private hasAgentsText = false;
  /** The person's keys, while the shell discards its input. */
  private withheld: Buffer[] | undefined;

  constructor(private readonly pty: Pick<Pty, "write" | "lineMode" | "takeUnreadInput">) {}

  /** The person has begun a line that the program has not been given yet. */
  get holdsPersonsLine(): boolean {
    const line = this.pty.lineMode()?.canonical ? this.queue?.slice(this.lineStart) : undefined;
    return line?.some(isPersons) ?? false;
  }

  /** Call when an agent's command is loaded, or before its first input to the person's. */
  beginTracking(): void {
    this.queue = [];
    this.lineStart = 0;
  }

  write(sender: Sender, input: Buffer): void {
    if (sender === "person" && this.withheld) return void this.withheld.push(input);
    this.hasAgentsText ||= sender === "agent" && !input.every(isSignalKey);
    const flushes = sender === "agent" && input.some(isSignalKey);
    const typeAhead = flushes && this.queue?.some(isPersons) ? this.takeTypeAhead() : undefined;
    this.track(sender, input);
    this.pty.write(input);
    if (typeAhead) this.write("person", typeAhead);
  }

  /** Call while the shell waits at the gate, so that nothing else reads the queue. */
  endTracking(): void {
    if (this.queue?.some((entry) => !isPersons(entry))) this.pty.write(this.takeTypeAhead());
    this.queue = undefined;
    this.hasAgentsText = false;
  }

  /**
   * The same for a shell that reads ahead. Returns whether it has to discard all that it holds, since some may be the
   * agent's. The person's type-ahead then waits for `releaseTypeAhead`.
   */
  endTrackingOfBuffered(): boolean {
    const mustDiscard = this.hasAgentsText;
    if (mustDiscard) this.withheld = [this.takeTypeAhead()];
    this.endTracking();
    return mustDiscard;
  }

  releaseTypeAhead(): void {
    const { withheld = [] } = this;
    this.withheld = undefined;
    for (const keys of withheld) this.write("person", keys);
  }

  /** Empties the kernel's queue. A byte counts as the person's only as far back as the copy agrees with it. */
  private takeTypeAhead(): Buffer {
    const unread = this.pty.takeUnreadInput();
    const kept: number[] = [];
    for (const byte of unread.reverse()) {
      const entry = this.queue?.pop();
      if (entry === undefined || plain(entry & 0xff) !== plain(byte)) break;
      if (isPersons(entry)) kept.push(entry & 0xff);
    }
    this.beginTracking();
    return Buffer.from(kept.reverse());
  }

  private track(sender: Sender, input: Buffer): void {
    const { queue } = this;
    const mode = queue && this.pty.lineMode();
    if (!queue || !mode) return;
    const origin = sender === "person" && mode.canonical && !mode.echo ? ORIGIN.secret : ORIGIN[sender];
    const eraseWhile = (test: (entry: number) => boolean): void => {
      while (queue.length > this.lineStart && test(queue.at(-1) ?? 0)) queue.pop();
    };
    for (const byte of input) {
      if (!mode.canonical) this.lineStart = queue.push(origin | byte);
      else if (isSignalKey(byte)) this.lineStart = queue.length;
      else if (byte === KILL_LINE) eraseWhile(() => true);
      else if (byte === KILL_WORD) {
        eraseWhile((entry) => !isWordByte(entry));
        eraseWhile(isWordByte);
      } else if (byte === ERASE) {
        eraseWhile((entry) => (entry & 0xc0) === 0x80);
        queue.length = Math.max(this.lineStart, queue.length - 1);
      } else {
        queue.push(origin | byte);
        if (plain(byte) === LINE_FEED || byte === END_OF_FILE) this.lineStart = queue.length;
      }
    }
    if (queue.length > 2 * MAX_TRACKED_BYTES)
      this.lineStart = Math.max(0, this.lineStart - queue.splice(0, MAX_TRACKED_BYTES).length);
  }
}
