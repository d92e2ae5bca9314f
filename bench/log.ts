import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type Scratch, until } from "./scratch.ts";
import { TERMINAL, type TerminalPage } from "./terminal-page.ts";

const LEVELS = ["INFO ", "DEBUG", "INFO ", "WARN ", "INFO ", "ERROR", "TRACE"];
const WORDS = "request served cache miss for upstream worker queue drained retry after timeout session opened".split(
  " ",
);
const LINES_PER_WRITE = 1000;
const SCROLLBACK_PAGES = Math.ceil(TERMINAL.scrollback / (TERMINAL.rows - 1)) + 1;
const SCROLLBACK_DEADLINE_MS = 10_000;

export type LogKind = "plain" | "coloured";

/** Every line follows from its number, so any row on a screen can be checked. None is wider than the terminal. */
function logLine(index: number, kind: LogKind): string {
  const paint = (code: number, text: string): string => (kind === "plain" ? text : `\x1b[${code}m${text}\x1b[0m`);
  const words = Array.from({ length: 4 + (index % 5) }, (_, at) => WORDS[(index * 7 + at * at) % WORDS.length]);
  return [
    String(index).padStart(8, "0"),
    paint(90, new Date(index * 37).toISOString()),
    paint(31 + (index % 6), LEVELS[index % LEVELS.length] ?? ""),
    paint(1, `api.${index % 97}`),
    words.join(" "),
  ].join(" ");
}

/** A log file, and the checks that a terminal has shown it in full. */
export class Log {
  readonly path: string;
  private readonly lines: number;
  readonly megabytes: number;

  constructor(scratch: Scratch, kind: LogKind, megabytes: number) {
    this.path = join(scratch.home, `${kind}-${megabytes}.log`);
    let [lines, bytes] = [0, 0];
    while (bytes < megabytes * 1e6) {
      const text = Array.from({ length: LINES_PER_WRITE }, () => `${logLine(lines++, kind)}\n`).join("");
      appendFileSync(this.path, text);
      bytes += text.length;
    }
    this.lines = lines;
    this.megabytes = bytes / 1e6;
  }

  /** Milliseconds from Enter until the last line is drawn, with the prompt under it. */
  cat(terminal: TerminalPage): Promise<number> {
    // A subject that loses bytes can turn a colour into a query, whose answer then stands at the prompt.
    return terminal.run(`cat ${this.path}`, new RegExp(`${this.textOf(this.lines - 1)}\\n\\$.*$`));
  }

  /** Pages from the oldest line to the prompt, as a person would, and compares every row on each `stride`th page. */
  async findScrollbackFault(terminal: TerminalPage, stride: number): Promise<string | undefined> {
    const oldest = this.lines + 1 - TERMINAL.rows - TERMINAL.scrollback;
    const reachOldest = async (): Promise<boolean> =>
      (await terminal.turnPages(-SCROLLBACK_PAGES))[0] === this.textOf(oldest);
    const reached = await until("the scrollback", reachOldest, SCROLLBACK_DEADLINE_MS).catch(() => false);
    let rows = await terminal.rows();
    if (!reached) return `The scrollback starts with "${rows[0]}", not with line ${oldest}.`;

    for (let previous = oldest - 1; ; rows = await terminal.turnPages(stride)) {
      const first = Number.parseInt(rows[0] ?? "", 10);
      if (!(first > previous && first <= previous + stride * TERMINAL.rows))
        return `Paging through the scrollback led from line ${previous} to "${rows[0]}".`;
      const wrong = rows.findIndex((row, at) => row !== this.textOf(first + at));
      if (wrong >= 0) return `The scrollback has "${rows[wrong]}" in place of line ${first + wrong}.`;
      if (first + rows.length > this.lines) return undefined;
      previous = first;
    }
  }

  private textOf(index: number): string {
    return index === this.lines ? "$" : logLine(index, "plain");
  }
}
