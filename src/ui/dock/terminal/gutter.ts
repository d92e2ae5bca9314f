import type { IMarker, Terminal } from "@xterm/xterm";
import type { Bar } from "../../../protocol/terminals.ts";
import { cellSize } from "./buffer-lines.ts";

export const ASK_LABEL = "Ask the agent";

interface CommandRows extends Omit<Bar, "first" | "last"> {
  /** Undefined once that row has left the scrollback. */
  first: number | undefined;
  last: number;
}

/** Where the commands are. The host says so now and then; markers keep them in place in between. */
export class CommandLines {
  private marked: { bar: Bar; first: IMarker | undefined; last: IMarker | undefined }[] = [];

  constructor(private readonly terminal: Terminal) {}

  /** Oldest first. */
  get all(): CommandRows[] {
    if (this.terminal.buffer.active.type === "alternate") return [];
    return this.marked
      .filter(({ last }) => !last?.isDisposed)
      .map(({ bar, first, last }) => ({
        ...bar,
        first: first?.isDisposed === false ? first.line : undefined,
        last: this.lastRow(last),
      }));
  }

  /** Call with the emulator at the point in the stream at which the host listed them. */
  set(bars: Bar[]): void {
    const mark = (offset: number | null): IMarker | undefined =>
      offset === null ? undefined : this.terminal.registerMarker(offset);
    for (const { first, last } of this.marked) {
      first?.dispose();
      last?.dispose();
    }
    this.marked = bars.map((bar) => ({ bar, first: mark(bar.first), last: mark(bar.last) }));
  }

  at(row: number): CommandRows | undefined {
    return this.all.findLast(({ first = 0, last }) => first <= row && row <= last);
  }

  private lastRow(marker: IMarker | undefined): number {
    const buffer = this.terminal.buffer.active;
    if (!marker) return buffer.baseY + buffer.cursorY - (buffer.cursorX === 0 ? 1 : 0);
    let row = marker.line;
    while (row + 1 < buffer.length && buffer.getLine(row + 1)?.isWrapped) row++;
    return row;
  }
}

/** Draws what stands beside commands: the agent's blue bar, the sign of a failure, and a light on the one gone to. */
export class Gutter {
  readonly commands: CommandLines;
  /** The command that the person has stepped to. */
  currentId: string | undefined;
  readonly element = Object.assign(document.createElement("div"), { className: "gutter" });
  private drawn = new Map<string, HTMLElement>();
  private revealWanted: string | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly askAbout: (commandId: string) => void,
  ) {
    this.commands = new CommandLines(terminal);
    terminal.onRender(() => this.draw());
    terminal.onScroll(() => requestAnimationFrame(() => this.draw()));
    terminal.onKey(() => this.currentId && this.goTo(undefined));
  }

  set(bars: Bar[]): void {
    this.commands.set(bars);
    if (this.revealWanted) this.reveal(this.revealWanted);
    this.draw();
  }

  /** Scrolls to a command and lights it up, as soon as its place is known. */
  reveal(commandId: string): void {
    const command = this.commands.all.find((one) => one.commandId === commandId);
    this.revealWanted = command ? undefined : commandId;
    if (command?.first === undefined) return;
    this.terminal.scrollToLine(command.first);
    this.draw();
    const wanted = this.drawn.get(commandId);
    for (const element of this.drawn.values()) element.classList.toggle("revealed", element === wanted);
    if (wanted) wanted.onanimationend = () => wanted.classList.remove("revealed");
  }

  /** Goes to the previous or next command. Past the last is the prompt. */
  step(by: 1 | -1): void {
    const commands = this.commands.all.filter(({ first }) => first !== undefined);
    const current = commands.findIndex(({ commandId }) => commandId === this.currentId);
    const { viewportY, baseY } = this.terminal.buffer.active;
    // After a scroll by hand, it goes on from what is in view.
    const above = viewportY < baseY ? commands.filter(({ first = 0 }) => first < viewportY).length : commands.length;
    const index = current >= 0 ? current + by : by < 0 ? above - 1 : above;
    const command = commands[Math.max(0, index)];
    this.terminal.scrollToLine(command?.first ?? baseY);
    this.goTo(command?.commandId);
  }

  private goTo(commandId: string | undefined): void {
    this.currentId = commandId;
    this.draw();
  }

  private draw(): void {
    const { rows, buffer } = this.terminal;
    const { viewportY } = buffer.active;
    const rowHeight = cellSize(this.terminal).height;
    const previous = this.drawn;
    this.drawn = new Map();
    for (const { commandId, owner, exitCode, first, last } of this.commands.all) {
      const top = Math.max((first ?? 0) - viewportY, 0);
      const bottom = Math.min(last - viewportY + 1, rows);
      const isCurrent = commandId === this.currentId;
      const showsFailure = Boolean(exitCode) && first !== undefined && first >= viewportY;
      if (bottom <= top || !(owner === "agent" || isCurrent || showsFailure)) continue;
      const element = previous.get(commandId) ?? this.element.appendChild(document.createElement("div"));
      element.classList.add(owner === "agent" ? "agent-bar" : "person-bar");
      element.classList.toggle("current", isCurrent);
      element.style.cssText = `top:${top * rowHeight}px;height:${(bottom - top) * rowHeight}px;--row:${rowHeight}px`;
      if (!showsFailure) element.replaceChildren();
      else if (!element.firstChild) element.append(failureSign(exitCode, () => this.askAbout(commandId)));
      this.drawn.set(commandId, element);
    }
    for (const [commandId, element] of previous) if (!this.drawn.has(commandId)) element.remove();
  }
}

/** Tab belongs to the program, so the keyboard has a shortcut and the menu instead. */
function failureSign(exitCode: number | null, ask: () => void): HTMLElement {
  const make = (tag: string, properties: object): HTMLElement => Object.assign(document.createElement(tag), properties);
  const button = make("button", { type: "button", className: "failed-sign", tabIndex: -1, ariaLabel: ASK_LABEL });
  const offer = make("span", { className: "failed-offer", textContent: ASK_LABEL });
  // Drawn only: the dot's name says it in full.
  offer.dataset.status = `exit ${exitCode}`;
  const dot = make("span", { className: "failed-dot", role: "img", ariaLabel: `Failed with exit code ${exitCode}` });
  button.append(dot, offer);
  // The keyboard stays in the terminal until the chip is there.
  button.onmousedown = (event) => event.preventDefault();
  button.onclick = ask;
  return button;
}
