import { decodeFrame, FRAME } from "../protocol/frames.ts";
import type { TerminalSize } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { Outbox } from "./outbox.ts";
import { TerminalStream } from "./terminal-stream.ts";

/** The terminals that one window is showing. */
export class Views {
  private readonly streams = new Map<number, TerminalStream>();

  constructor(
    private readonly outbox: Outbox,
    private readonly onTyping: (terminal: Terminal) => void,
  ) {}

  /** A terminal that has just been closed is passed over: the window is about to hear of that. */
  attach(viewId: number, terminal: Terminal | undefined, size: TerminalSize): void {
    this.detach(viewId);
    if (!terminal) return;
    terminal.resize(size);
    this.streams.set(viewId, new TerminalStream(terminal, viewId, this.outbox));
  }

  resize(viewId: number, size: TerminalSize): void {
    this.streams.get(viewId)?.terminal.resize(size);
  }

  show(viewId: number, visible: boolean): void {
    this.streams.get(viewId)?.report({ type: visible ? "shown" : "hidden" });
  }

  detach(viewId: number): void {
    this.streams.get(viewId)?.dispose();
    this.streams.delete(viewId);
  }

  detachAll(): void {
    for (const viewId of [...this.streams.keys()]) this.detach(viewId);
  }

  receive(bytes: Buffer): void {
    const frame = decodeFrame(bytes);
    const stream = frame && this.streams.get(frame.viewId);
    if (!frame || !stream) return;
    const payload = Buffer.from(frame.payload);
    if (frame.type === FRAME.input) {
      stream.terminal.type(payload);
      stream.report({ type: "typed" });
      this.outbox.hurry();
      this.onTyping(stream.terminal);
    } else if (frame.type === FRAME.acknowledge)
      stream.report({ type: "acknowledged", bytes: Number(payload.toString()) || 0 });
  }
}
