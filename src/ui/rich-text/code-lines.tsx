import { type CSSProperties, type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { spellOut } from "../../common/text.ts";
import { type Colours, tokensOf } from "./parsing/colours.ts";
import { ELEMENT_WEIGHT, SLICE_WEIGHT } from "./slices/pacing.ts";
import { Slice } from "./slices/slice.tsx";
import { piecesOf } from "./slices/text-pieces.ts";

export interface LineLook {
  number?: number;
  mark?: "added" | "removed" | "gap" | "target";
  /** Its line in the colours. */
  colouredAs?: number;
}

interface CodeLinesProps {
  label: string;
  lines: string[];
  lookOf(index: number): LineLook;
  /** The highest line number, which decides the margin's width. */
  lastNumber: number;
  colours: Colours | undefined;
  /** The line to bring into view. A new object goes there again. */
  reveal?: { index: number };
  /** Names the characters that a reader would miss. */
  verbatim?: boolean;
}

/** The lines of one slice, or the piece of one long line that starts at `offset`. */
interface Stretch {
  first: number;
  count: number;
  offset: number;
  text: string;
  weight: number;
}

const LINE_WEIGHT = 3 * ELEMENT_WEIGHT;
/** Even an undrawn slice has a cost, so a text of very many lines gets larger ones. */
const MAX_SLICES = 1000;
const MAX_HANGING_INDENT = 16;
const TAB_COLUMNS = 4;
const DIFF_SYMBOLS = { added: "+", removed: "−", gap: "", target: "" };

function stretchesOf(lines: string[]): Stretch[] {
  const stretches: Stretch[] = [];
  const fullWeight = Math.max(SLICE_WEIGHT, (lines.length * LINE_WEIGHT) / MAX_SLICES);
  let [first, weight] = [0, 0];
  const endBefore = (end: number): void => {
    const text = lines.slice(first, end).join("\n");
    if (end > first) stretches.push({ first, count: end - first, offset: 0, text, weight });
    [first, weight] = [end, 0];
  };
  lines.forEach((line, index) => {
    if (weight + line.length > fullWeight || line.length > SLICE_WEIGHT) endBefore(index);
    if (line.length <= SLICE_WEIGHT) {
      weight += line.length + LINE_WEIGHT;
      return;
    }
    let offset = 0;
    for (const text of piecesOf(line)) {
      stretches.push({ first, count: 1, offset, text, weight: text.length });
      offset += text.length;
    }
    first++;
  });
  endBefore(lines.length);
  return stretches;
}

/** The rest of a wrapped line lies a little further in than its start, so that the code keeps its shape. */
function hangingIndent(text: string): CSSProperties {
  const [blanks = ""] = /^[ \t]*/.exec(text) ?? [];
  const wanted = Math.min(blanks.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length + 2, MAX_HANGING_INDENT);
  // Tab stops count from the padding, so any other width would shorten the line's first tab.
  const indent = text.includes("\t") ? Math.ceil(wanted / TAB_COLUMNS) * TAB_COLUMNS : wanted;
  return { paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` };
}

export function CodeLines({ label, lines, lookOf, lastNumber, colours, reveal, verbatim }: CodeLinesProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const stretches = useMemo(() => stretchesOf(lines), [lines]);
  const wanted = reveal && Math.min(reveal.index, lines.length - 1);
  // Only when asked: a file that grows must not pull the view back.
  useLayoutEffect(() => {
    const view = scroller.current;
    const row = view?.querySelector(`[data-index="${wanted}"]`)?.getBoundingClientRect();
    if (view && row)
      view.scrollTop += row.top - view.getBoundingClientRect().top - Math.max(0, view.clientHeight - row.height) / 2;
  }, [reveal]);

  const drawLine = (text: string, index: number, offset: number): ReactNode => {
    const { number, mark, colouredAs } = lookOf(index);
    const tokens = colouredAs === undefined ? [{ text }] : tokensOf(colours, colouredAs, text, offset);
    const isStart = offset === 0;
    return (
      <div key={index} data-index={isStart ? index : undefined} className="code-line" data-mark={mark}>
        <span className="line-number">{isStart && number}</span>
        <span className="line-sign">{mark && DIFF_SYMBOLS[mark]}</span>
        <code
          style={isStart ? hangingIndent(text) : { paddingLeft: "2ch" }}
          aria-current={mark === "target" && index === wanted && isStart ? "location" : undefined}
        >
          {tokens.map(({ text, className }, position) => (
            <span key={position} className={className}>
              {verbatim ? spellOut(text) : text}
            </span>
          ))}
        </code>
      </div>
    );
  };
  const style = { tabSize: TAB_COLUMNS, "--digits": String(lastNumber).length } as CSSProperties;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <figure className="code-lines mono" ref={scroller} aria-label={label} tabIndex={0}>
      <div style={style}>
        {stretches.map(({ first, count, offset, text, weight }, index) => (
          <Slice
            key={index}
            index={index}
            count={stretches.length}
            isWanted={wanted !== undefined && offset === 0 && first <= wanted && wanted < first + count}
            text={text}
            weight={weight}
            draw={() =>
              (count === 1 ? [text] : lines.slice(first, first + count)).map((line, at) =>
                drawLine(line, first + at, offset),
              )
            }
          />
        ))}
      </div>
    </figure>
  );
}
