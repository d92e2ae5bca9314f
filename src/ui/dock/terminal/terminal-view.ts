import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { FRAME, type Frame, type ViewControl } from "../../../protocol/frames.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../../../protocol/limits.ts";
import type { TerminalColours, TerminalSize } from "../../../protocol/terminals.ts";
import { CharacterWidths } from "../../../terminal/screen/shared/character-widths.ts";
import { ignoreHugeCounts, resizeEmulator } from "../../../terminal/screen/shared/emulator-fixes.ts";
import { askAgentAbout } from "../../chat/attachments/draft-commands.ts";
import { call, frameListeners, sendFrame } from "../../host/connection.ts";
import type { Size } from "../splits/geometry.ts";
import { cellSize } from "./buffer-lines.ts";
import { Gutter } from "./gutter.ts";
import { addLinks } from "./links.tsx";
import type { TerminalLook } from "./look.ts";
import { anchorImeLazily, keepRows, silenceQueries } from "./xterm-fixes.ts";

const INPUT_FRAME_BYTES = 64 * 1024;
const ACKNOWLEDGE_MS = 8;
const CLAIM_MS = 2000;
/** Abandons any sequence in progress, then resets the terminal. xterm's reset leaves a hidden cursor and changed colours. */
const FULL_RESET = "\x18\x1bc\x1b[!p";
const RESET_COLOURS = "\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07";
/** Between these xterm puts off its drawing, so that a picture shows whole. */
const HOLD_DRAWING = "\x1b[?2026h";
const RESUME_DRAWING = "\x1b[?2026l";
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

const WIDTHS = new CharacterWidths(new Unicode11Addon());
const encoder = new TextEncoder();

let nextViewId = 1;
/** The size that was last fitted, the room that it was for, and a cell's. */
let lastFit: { size: TerminalSize; room: Size; cell: Size } | undefined;
/** The views that are in the page. */
const mounted = new Set<TerminalView>();
let claimedUntil = 0;

/** So that a new shell draws its first prompt at about the right width: in this room, or else in the whole dock. */
export function lastFittedSize(
  wanted: Size | undefined = document.querySelector(".dock-panel")?.getBoundingClientRect(),
): TerminalSize | undefined {
  if (!lastFit || !wanted?.width) return lastFit?.size;
  const { size, room, cell } = lastFit;
  const scaled = (count: number, side: keyof Size, max: number): number =>
    Math.max(2, Math.min(count + Math.round((wanted[side] - room[side]) / cell[side] || 0), max));
  return { cols: scaled(size.cols, "width", MAX_COLUMNS), rows: scaled(size.rows, "height", MAX_ROWS) };
}

/** Before a change to a split. Every window that shows it will fit its panes, and this one is to have the last word. */
export function claimSizes(): void {
  claimedUntil = performance.now() + CLAIM_MS;
}

/** The window's mirror of one terminal. It changes only as the host's stream says, size included, so the two stay alike. */
export class TerminalView {
  private readonly viewId = nextViewId++;
  readonly terminal: Terminal;
  private readonly fitter = new FitAddon();
  readonly gutter: Gutter;
  private readonly anchor: ScrollAnchor;
  private readonly observer = new ResizeObserver(() => this.fit());
  private readonly releaseIme: () => void;
  /** Set while the host has yet to take the view on. Keys wait for that. */
  private attaching: Promise<unknown> | undefined;
  private colours: TerminalColours;
  private unacknowledged = 0;
  /** Set while a picture is being read. */
  private releaseRows: (() => void) | undefined;
  private awaitsEcho = false;
  /** What this window last asked for. */
  private wanted: TerminalSize | undefined;

  constructor(
    pane: HTMLElement,
    readonly terminalId: string,
    { colours, ...options }: TerminalLook & { scrollback: number },
  ) {
    this.colours = colours;
    this.terminal = new Terminal({
      ...options,
      allowProposedApi: true,
      lineHeight: 1.1,
      minimumContrastRatio: 4.5,
      macOptionClickForcesSelection: true,
      logLevel: "off",
    });
    this.terminal.loadAddon(this.fitter);
    WIDTHS.applyTo(this.terminal);
    this.terminal.open(pane);
    this.gutter = new Gutter(this.terminal, (commandId) => askAgentAbout(terminalId, commandId));
    this.anchor = new ScrollAnchor(this.terminal);
    this.releaseIme = anchorImeLazily(this.terminal);
    silenceQueries(this.terminal);
    ignoreHugeCounts(this.terminal.parser);
    addLinks(this.terminal, terminalId, this.gutter.commands);
    this.terminal.onData((text) => {
      // xterm reports the focus whenever that mode is set, which a picture does again.
      if (!(this.releaseRows && FOCUS_REPORTS.includes(text))) this.sendInput(encoder.encode(text));
    });
    this.terminal.onBinary((text) => this.sendInput(Uint8Array.from(text, (character) => character.charCodeAt(0))));
    frameListeners.set(this.viewId, (frame) => this.receive(frame));
    // Another window may have resized the terminal. The one in use decides.
    this.terminal.textarea?.addEventListener("focus", () => {
      for (const view of mounted) view.fit();
    });
    this.terminal.onKey(() => {
      for (const view of mounted) view.refit();
    });
    this.terminal.onResize(() => performance.now() < claimedUntil && this.refit());
  }

  /** Shows it in this element until the returned function is called. Out of the page, it costs the others nothing. */
  mount(pane: HTMLElement): () => void {
    const parts = [this.terminal.element as HTMLElement, this.gutter.element];
    pane.append(...parts.filter((part) => part.parentElement !== pane));
    this.observer.observe(pane);
    mounted.add(this);
    return () => {
      mounted.delete(this);
      // An element that is removed hears nothing of losing the keyboard.
      this.terminal.blur();
      this.observer.disconnect();
      for (const part of parts) part.remove();
    };
  }

  /** Starts the stream, with a whole picture. Also after the connection has been lost. */
  attach(): void {
    const { viewId, terminalId, terminal } = this;
    const size = this.fittingSize() ?? { cols: terminal.cols, rows: terminal.rows };
    const attaching = call("attachView", { viewId, terminalId, size });
    this.attaching = attaching;
    void attaching.then(() => {
      if (this.attaching === attaching) this.attaching = undefined;
    });
    this.reportColours();
  }

  setLook({ colours, ...look }: TerminalLook): void {
    this.colours = colours;
    Object.assign(this.terminal.options, look);
    this.reportColours();
    this.fit();
  }

  fit(): void {
    const size = this.fittingSize();
    if (size) void call("resizeView", { viewId: this.viewId, size });
  }

  setVisible(visible: boolean): void {
    void call("showView", { viewId: this.viewId, visible });
  }

  commandAt(clientY: number): string | undefined {
    const y = clientY - (this.terminal.element?.getBoundingClientRect().top ?? 0);
    const row = this.terminal.buffer.active.viewportY + Math.floor(y / cellSize(this.terminal).height);
    return this.gutter.commands.at(row)?.commandId;
  }

  dispose(): void {
    frameListeners.delete(this.viewId);
    this.observer.disconnect();
    this.releaseIme();
    this.terminal.dispose();
    void call("detachView", { viewId: this.viewId });
  }

  /** Takes the size back, if another window has set it. */
  private refit(): void {
    const { wanted, terminal } = this;
    if (wanted && (wanted.cols !== terminal.cols || wanted.rows !== terminal.rows)) this.fit();
  }

  private reportColours(): void {
    void call("setColours", this.colours);
  }

  private fittingSize(): TerminalSize | undefined {
    const size = this.terminal.element?.parentElement?.offsetHeight ? this.fitter.proposeDimensions() : undefined;
    if (!size || Number.isNaN(size.cols + size.rows)) return undefined;
    this.wanted = { cols: Math.min(size.cols, MAX_COLUMNS), rows: Math.min(size.rows, MAX_ROWS) };
    const room = this.terminal.element?.closest(".dock-pane")?.getBoundingClientRect();
    if (room) lastFit = { size: this.wanted, room, cell: cellSize(this.terminal) };
    return this.wanted;
  }

  private sendInput(bytes: Uint8Array): void {
    if (this.attaching) return void this.attaching.then(() => this.sendInput(bytes));
    this.awaitsEcho = true;
    for (let start = 0; start < bytes.length; start += INPUT_FRAME_BYTES) {
      sendFrame(FRAME.input, this.viewId, bytes.subarray(start, start + INPUT_FRAME_BYTES));
    }
  }

  /** In a task of its own, behind the frame that shows an echo. */
  private acknowledge(bytes: number): void {
    const send = (): void => {
      sendFrame(FRAME.acknowledge, this.viewId, String(this.unacknowledged));
      this.unacknowledged = 0;
    };
    if (this.unacknowledged === 0) setTimeout(send, ACKNOWLEDGE_MS);
    this.unacknowledged += bytes;
  }

  private receive({ type, payload }: Frame): void {
    if (type === FRAME.output) {
      // A frame takes a millisecond to come. Asked for now, it is on its way while the echo is parsed.
      if (this.awaitsEcho) requestAnimationFrame(() => undefined);
      this.awaitsEcho = false;
      this.terminal.write(payload, () => this.acknowledge(payload.length));
      return;
    }
    const control: ViewControl = JSON.parse(new TextDecoder().decode(payload));
    // Through the emulator's queue, so that it applies at its place in the stream.
    const { terminal } = this;
    if (control.type === "reset") {
      terminal.write("", () => this.startPicture());
      terminal.write(FULL_RESET + HOLD_DRAWING + RESET_COLOURS, () => resizeEmulator(terminal, control.size));
    } else if (control.type === "drawn") terminal.write(RESUME_DRAWING, () => this.endPicture());
    else if (control.type === "bars") terminal.write("", () => this.gutter.set(control.bars));
    else terminal.write("", () => resizeEmulator(terminal, control.size));
  }

  private startPicture(): void {
    this.anchor.save();
    this.releaseRows ??= keepRows(this.terminal);
  }

  private endPicture(): void {
    this.releaseRows?.();
    this.releaseRows = undefined;
    this.anchor.restore();
  }
}

const ANCHOR_ROWS = 4;

/** Brings the view back to the lines that the person had scrolled to, after a picture has replaced them. */
class ScrollAnchor {
  private anchor: { row: number; text: string } | undefined;

  constructor(private readonly terminal: Terminal) {
    terminal.onKey(() => {
      this.anchor = undefined;
    });
  }

  save(): void {
    const { viewportY, baseY } = this.terminal.buffer.active;
    if (viewportY < baseY) this.anchor = { row: viewportY, text: this.textAt(viewportY) };
  }

  /** Lines only move up. A picture of the screen alone has none to go back to, so the anchor waits for the next. */
  restore(): void {
    const { anchor, terminal } = this;
    if (!anchor || terminal.buffer.active.baseY === 0) return;
    this.anchor = undefined;
    for (let row = anchor.row; row >= 0; row--) {
      if (this.textAt(row) === anchor.text) return terminal.scrollToLine(row);
    }
  }

  private textAt(first: number): string {
    const buffer = this.terminal.buffer.active;
    const rows = Array.from({ length: ANCHOR_ROWS }, (_, at) =>
      buffer
        .getLine(first + at)
        ?.translateToString()
        .trimEnd(),
    );
    return rows.join("\n");
  }
}
