import { coloursField, sliceColoured } from "../../common/colours.ts";
import { cut } from "../../common/text.ts";
import type { CommandNews } from "../../protocol/conversations.ts";
import type { Tap, Terminal } from "../../terminal/terminal.ts";
import { MASK, type Masker } from "../masking/masker.ts";
import { type Match, OutputSearch } from "../results/output-search.ts";

/** A stack trace follows its first line, so the excerpt is taken once the terminal has been quiet for this long. */
const QUIET_MS = 300;
/** Or after this long, or this much more output. */
const MAX_SETTLE_MS = 1500;
const MAX_SETTLE_CHARS = 64 * 1024;
/** In a flood, text would be let go between two looks by the clock. */
const MAX_UNSEARCHED_CHARS = 256 * 1024;
const BEFORE = { lines: 5, chars: 1000 };
const FROM_MATCH = { lines: 40, chars: 4000 };

export type Sighting = Pick<CommandNews, "event" | "tail" | "colours" | "masked" | "commandId">;

/** Watches what one terminal prints for a pattern, up to its first match. */
export class Lookout {
  private readonly tap: Tap;
  private readonly search: OutputSearch;
  private found: { what: Match | "too-slow"; at: number; commandId: string } | undefined;
  private charsSinceLook = 0;
  private printedAt = 0;

  /** `unread` has been printed already, and is searched too. */
  constructor(
    private readonly terminal: Terminal,
    until: string,
    unread: string,
    private readonly newMasker: () => Masker,
  ) {
    this.search = new OutputSearch(until, 0, newMasker);
    this.tap = terminal.tap((chars) => this.noteOutput(chars));
    this.tap.output.write(unread);
  }

  get hasFound(): boolean {
    return this.found !== undefined;
  }

  /** It has found something, and the lines that belong to that have come. */
  get isSettled(): boolean {
    const now = performance.now();
    return this.found !== undefined && (now - this.printedAt >= QUIET_MS || now - this.found.at >= MAX_SETTLE_MS);
  }

  look(isUrgent = false): void {
    if (this.found) return;
    const what = this.search.lookIn(this.tap.output, isUrgent);
    if (what || isUrgent) this.charsSinceLook = 0;
    if (what) this.found = { what, at: performance.now(), commandId: this.terminal.lastStarted?.id ?? "" };
  }

  describe(): Sighting | undefined {
    if (!this.found) return undefined;
    const { what, commandId } = this.found;
    if (what === "too-slow") return { event: what, tail: "", commandId };
    const { output } = this.tap;
    const found = this.newMasker().coloured(output, what.from, output.length);
    const { text } = found;
    const before = text.slice(Math.max(0, what.index - BEFORE.chars), what.index).split("\n");
    const after = cut(text.slice(what.index), FROM_MATCH.chars).split("\n");
    const lead = before.slice(-BEFORE.lines - 1).join("\n");
    const lines = lead + after.slice(0, FROM_MATCH.lines).join("\n");
    const tail = lines.replace(/^\n+/, "").trimEnd().toWellFormed();
    const masked = tail.split(MASK).length - 1;
    const start = what.index - lead.length + Math.max(0, lines.search(/[^\n]/));
    const colours = coloursField(sliceColoured(found, start, start + tail.length));
    return { event: "matched", tail, ...colours, commandId, ...(masked > 0 && { masked }) };
  }

  close(): void {
    this.tap.close();
  }

  private noteOutput(chars: number): void {
    this.printedAt = performance.now();
    this.charsSinceLook += chars;
    this.search.noteOutput();
    if (this.found && this.charsSinceLook > MAX_SETTLE_CHARS) this.close();
    else if (this.charsSinceLook > MAX_UNSEARCHED_CHARS) this.look(true);
  }
}
