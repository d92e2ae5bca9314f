import { encodeFrame, FRAME, type Frame, type ViewControl } from "../protocol/frames.ts";
import type { Owner, TerminalSize } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { type FlowEvent, NEW_FLOW, nextFlow } from "./flow-control.ts";
import type { Outbox } from "./outbox.ts";

/** Output that stops for this long has paused. */
const PAUSE_MS = 4;

/** Mirrors a terminal into one view, by doing what flow control says. The terminal itself never waits for a view. */
class TerminalStream {
  private flow = NEW_FLOW;
  private gathered = "";
  private pictureTimer: NodeJS.Timeout | undefined;
  private pauseTimer: NodeJS.Timeout | undefined;
  private readonly stopMirroring: () => void;

  constructor(
    readonly terminal: Terminal,
    private readonly viewId: number,
    private readonly outbox: Outbox,
  ) {
    this.stopMirroring = terminal.addMirror({
      onOutput: (text) => this.report({ type: "output", text }),
      onResize: () => this.onResize(),
      onPrompt: () => this.report({ type: "prompted" }),
      onBars: (latestOwner) => this.onBars(latestOwner),
    });
    this.sendPicture(true);
  }

  report(event: FlowEvent): void {
    const [flow, action] = nextFlow(this.flow, event);
    this.flow = flow;
    switch (action?.type) {
      case "forward":
        this.gathered += action.text;
        return this.outbox.collectOutput(this.flush);
      case "plan-picture":
        this.pictureTimer = setTimeout(() => this.report({ type: "picture-due" }), action.delayMs);
        return;
      case "await-pause":
        this.pauseTimer = this.pauseTimer?.refresh() ?? setTimeout(() => this.report({ type: "paused" }), PAUSE_MS);
        return;
      case "picture":
        return this.sendPicture(action.withScrollback);
    }
  }

  dispose(): void {
    this.stopMirroring();
    this.outbox.forget(this.flush);
    this.outbox.forget(this.refreshBars);
    clearTimeout(this.pictureTimer);
    clearTimeout(this.pauseTimer);
  }

  /** A view that is behind gets the size and the bars with its next picture. */
  private onResize(): void {
    if (!this.flow.lag) this.sendControl({ type: "resize", size: this.terminal.size });
    this.refreshBars();
  }

  private onBars(latestOwner: Owner | undefined): void {
    // The list is long, and an agent's commands can change it hundreds of times a second.
    if (latestOwner === "agent") this.outbox.collect(this.refreshBars);
    else this.refreshBars();
  }

  private readonly refreshBars = (): void => {
    if (!this.flow.lag) this.sendControl({ type: "bars", bars: this.terminal.bars });
  };

  private sendPicture(withScrollback: boolean): void {
    const picture = this.terminal.takePicture(withScrollback);
    this.sendControl({ type: "reset", size: this.terminal.size });
    this.sendOutput(picture.text);
    this.sendControl({ type: "drawn" });
    this.sendControl({ type: "bars", bars: this.terminal.bars });
    // Last, since the view ends a picture with a sequence of its own, which would cut this one short.
    this.sendOutput(picture.openSequence);
    this.report({ type: "picture-sent" });
  }

  private sendControl(control: ViewControl): void {
    this.flush();
    this.outbox.send(encodeFrame(FRAME.control, this.viewId, JSON.stringify(control)));
  }

  private readonly flush = (): void => {
    this.sendOutput(this.gathered);
    this.gathered = "";
  };

  private sendOutput(text: string): void {
    if (text === "") return;
    const bytes = Buffer.from(text);
    this.report({ type: "sent", bytes: bytes.length });
    this.outbox.send(encodeFrame(FRAME.output, this.viewId, bytes));
  }
}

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

  receive(frame: Frame): void {
    const stream = this.streams.get(frame.viewId);
    if (!stream) return;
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
