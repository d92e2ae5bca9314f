// A call's large output is kept once, apart from its row, as the text that the model got. What the row draws is a part of that.

import { countNewlines, numberLines } from "../../common/text.ts";
import type { Item, ToolItem } from "../../protocol/conversations.ts";
import type { ToolOutcome } from "../../protocol/results.ts";

/** An output up to this long stays in its row. */
const INLINE_CHARS = 2000;

export interface Output {
  /** Exactly what the model got. */
  text: string;
  /** Where `text` has the result's own text, or that itself if it is not there. */
  drawn: { from: number; to: number; isNumbered: boolean } | string;
  colours?: number[];
}

interface Parts {
  row: Item;
  /** Absent if the row is whole. */
  output?(): Output;
}

const partsOfJoined = new WeakMap<Item, Parts>();

function drawnField(result: ToolOutcome["result"]): "output" | "text" | undefined {
  return "output" in result ? "output" : "text" in result ? "text" : undefined;
}

function locate(drawn: string, { text, result }: ToolOutcome): Output["drawn"] {
  const firstLine = "first_line" in result ? result.first_line : undefined;
  const wanted = firstLine === undefined ? drawn : numberLines(drawn, firstLine);
  const from = text.indexOf(wanted);
  return from < 0 ? drawn : { from, to: from + wanted.length, isNumbered: firstLine !== undefined };
}

function drawnText({ text, drawn }: Output): string {
  if (typeof drawn === "string") return drawn;
  const part = text.slice(drawn.from, drawn.to);
  return drawn.isNumbered ? part.replace(/(?<=^|\n)\d+\t/g, "") : part;
}

function countLines(text: string): number {
  return countNewlines(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

/** The row as it is stored and as a window gets it, and the output that this lacks. */
export function splitOutput(item: Item): Parts {
  const known = partsOfJoined.get(item);
  if (known) return known;
  if (item.kind !== "tool" || !item.outcome || item.outcome.text.length <= INLINE_CHARS) return { row: item };
  const { outcome, colours, ...rest } = item;
  const field = drawnField(outcome.result);
  const drawn: string = field ? Reflect.get(outcome.result, field) : "";
  const result = field ? { ...outcome.result, [field]: "" } : outcome.result;
  const output: Output = { text: outcome.text, drawn: locate(drawn, outcome), colours };
  const row = { ...rest, outcome: { result, text: "" }, withheld: { lines: countLines(drawn) } };
  return { row, output: () => output };
}

function withGetter<T extends object>(object: T, name: string, get: () => unknown): T {
  return Object.defineProperty(object, name, { get, enumerable: true });
}

/** The whole row. `read` is called once, when something first looks at the output. */
export function joinOutput(row: Item, read: () => Output): Item {
  if (row.kind !== "tool" || !row.withheld || !row.outcome) return row;
  let kept: Output | undefined;
  const output = (): Output => {
    kept ??= read();
    return kept;
  };
  const { withheld: _, ...rest } = row;
  const result = { ...row.outcome.result };
  const field = drawnField(result);
  if (field) withGetter(result, field, () => drawnText(output()));
  const outcome = withGetter({ result, text: "" }, "text", () => output().text);
  const item: ToolItem = withGetter({ ...rest, outcome }, "colours", () => output().colours);
  partsOfJoined.set(item, { row, output });
  return item;
}

/** An equal row that holds its large output once. */
export function withOutputOnce(item: Item): Item {
  const { row, output } = splitOutput(item);
  return output && !partsOfJoined.has(item) ? joinOutput(row, output) : item;
}
