import type { IBufferRange, IDisposable, Terminal } from "@xterm/xterm";
import { cellSize, type Line, lineAt, rangeOf } from "../terminal/buffer-lines.ts";
import type { Pattern } from "./pattern.ts";

export interface MatchRequest {
  pattern: Pattern;
  texts: string[];
  limit: number;
}

export interface Place {
  line: number;
  offset: number;
  length: number;
}

const DEADLINE_MS = 3000;

/** Matches in a worker, since an innocent expression such as `(\w+ ?)+;` can take for ever. */
class Matcher {
  private worker: Worker | undefined;
  private deadline: number | undefined;

  get isBusy(): boolean {
    return this.deadline !== undefined;
  }

  /** Answers with undefined if it takes too long. An earlier request gets no answer. */
  match(request: MatchRequest, answer: (places: Place[] | undefined) => void): void {
    if (this.isBusy) this.stop();
    this.worker ??= new Worker(new URL("./match-worker.ts", import.meta.url), { type: "module" });
    this.deadline = window.setTimeout(() => {
      this.stop();
      answer(undefined);
    }, DEADLINE_MS);
    this.worker.onmessage = ({ data }: MessageEvent<Place[]>) => {
      clearTimeout(this.deadline);
      this.deadline = undefined;
      answer(data);
    };
    this.worker.postMessage(request);
  }

  stop(): void {
    clearTimeout(this.deadline);
    this.worker?.terminate();
    this.worker = this.deadline = undefined;
  }
}

export interface FindCount {
  /** From 1, or 0 with no match. */
  position: number;
  total: number;
  tooSlow?: boolean;
}

interface Match {
  line: Line;
  offset: number;
  length: number;
}

const REFRESH_MS = 200;
export const MAX_MATCHES = 100_000;

/** Finds and highlights a pattern. xterm's own addon counts overlaps, so that `\d+` is three matches in "123". */
export class Finder {
  private readonly highlights = Object.assign(document.createElement("div"), { className: "find-highlights" });
  private readonly listeners: IDisposable[];
  private pattern: Pattern | undefined;
  private matches: Match[] = [];
  private index = -1;
  private tooSlow = false;
  private hasReflowed = false;
  private readonly matcher = new Matcher();
  private refresher: number | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly onCount: (count: FindCount) => void,
  ) {
    terminal.element?.append(this.highlights);
    this.listeners = [
      terminal.onWriteParsed(() => this.refreshSoon()),
      terminal.onResize(() => {
        this.hasReflowed = true;
        this.refreshSoon();
      }),
      terminal.onRender(() => this.draw()),
    ];
  }

  /** Goes to the last match that is not below the view, since recent output matters most. */
  search(pattern: Pattern | undefined): void {
    this.pattern = pattern;
    this.scan(() => {
      const bottom = this.terminal.buffer.active.viewportY + this.terminal.rows;
      this.index = Math.max(
        0,
        this.matches.findLastIndex(({ line }) => line.firstRow < bottom),
      );
      this.step(0);
    });
  }

  step(by: number): void {
    const { terminal, matches } = this;
    this.index = matches.length > 0 ? (this.index + by + matches.length) % matches.length : -1;
    const range = this.selectCurrent();
    const top = terminal.buffer.active.viewportY;
    if (range && (range.start.y < top || range.end.y >= top + terminal.rows))
      terminal.scrollToLine(Math.max(0, range.start.y - (terminal.rows >> 1)));
    this.show();
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
    clearTimeout(this.refresher);
    this.matcher.stop();
    this.highlights.remove();
  }

  private selectCurrent(): IBufferRange | undefined {
    const { terminal } = this;
    const match = this.matches[this.index];
    if (!match) return void terminal.clearSelection();
    const { start, end } = rangeOf(terminal.buffer.active, match.line, match.offset, match.length);
    terminal.select(start.x, start.y, (end.y - start.y) * terminal.cols + end.x - start.x);
    return { start, end };
  }

  private scan(then: () => void): void {
    const { pattern } = this;
    const buffer = this.terminal.buffer.active;
    const lines: Line[] = [];
    for (let row = 0; pattern && row < buffer.length; row += lines.at(-1)?.rows.length ?? 1)
      lines.push(lineAt(buffer, row));
    const finish = (places: Place[] | undefined): void => {
      this.tooSlow = places === undefined;
      this.matches = (places ?? []).map((place) => ({ ...place, line: lines[place.line] as Line }));
      then();
    };
    if (pattern)
      return this.matcher.match({ pattern, texts: lines.map(({ text }) => text), limit: MAX_MATCHES }, finish);
    this.matcher.stop();
    finish([]);
  }

  private refreshSoon(): void {
    this.refresher ??= window.setTimeout(() => {
      this.refresher = undefined;
      if (this.matcher.isBusy) this.refreshSoon();
      else if (!this.tooSlow) this.scan(() => this.keepPlace());
    }, REFRESH_MS);
  }

  /** When lines wrap anew, xterm leaves the selection on the same cells, which now hold other text. */
  private keepPlace(): void {
    if (this.hasReflowed && this.matches[this.index]) this.selectCurrent();
    else this.followSelection();
    this.hasReflowed = false;
    this.show();
  }

  /** New output moves the lines. xterm moves the selection with them, so that says which match is current. */
  private followSelection(): void {
    const { x = 0, y = Number.POSITIVE_INFINITY } = this.terminal.getSelectionPosition()?.start ?? {};
    const index = this.matches.findLastIndex(({ line, offset, length }) => {
      if (line.firstRow > y) return false;
      const { start } = rangeOf(this.terminal.buffer.active, line, offset, length);
      return start.y < y || (start.y === y && start.x <= x);
    });
    this.index = this.matches.length > 0 ? Math.max(0, index) : -1;
  }

  private show(): void {
    this.onCount({ position: this.index + 1, total: this.matches.length, tooSlow: this.tooSlow });
    this.draw();
  }

  private draw(): void {
    const { rows, cols, buffer } = this.terminal;
    const top = buffer.active.viewportY;
    const cell = cellSize(this.terminal);
    const boxes = this.matches.flatMap(({ line, offset, length }, index) => {
      if (line.firstRow >= top + rows || line.firstRow + line.rows.length <= top) return [];
      const { start, end } = rangeOf(buffer.active, line, offset, length);
      const drawn: HTMLElement[] = [];
      for (let y = Math.max(start.y, top); y <= Math.min(end.y, top + rows - 1); y++) {
        const from = y === start.y ? start.x : 0;
        const box = document.createElement("div");
        box.className = index === this.index ? "find-match current" : "find-match";
        box.style.cssText = `left:${from * cell.width}px;top:${(y - top) * cell.height}px;width:${((y === end.y ? end.x : cols) - from) * cell.width}px;height:${cell.height}px`;
        drawn.push(box);
      }
      return drawn;
    });
    this.highlights.replaceChildren(...boxes);
  }
}
