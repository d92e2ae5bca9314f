import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import { spellOut } from "../../common/verbatim.ts";
import type { Token } from "./highlight.ts";

export interface CodeLine {
  number: number | undefined;
  tokens: Token[];
  mark?: "added" | "removed" | "gap" | "target";
}

interface CodeLinesProps {
  label: string;
  lines: CodeLine[];
  /** The line to bring into view. A new object goes there again. */
  reveal?: { index: number };
  /** Names the characters that a reader would miss. */
  verbatim?: boolean;
}

const LINE_HEIGHT_PX = 20;
/** A text of up to this many lines is drawn whole, so that selecting and the browser's own find reach all of it. */
const DRAWN_WHOLE_LINES = 1000;
const MAX_HANGING_INDENT = 16;
const TAB_COLUMNS = 4;
const SIGNS = { added: "+", removed: "−", gap: "", target: "" };

/** The rest of a wrapped line lies a little further in than its start, so that the code keeps its shape. */
function hangingIndent(tokens: Token[]): CSSProperties {
  const text = tokens.map((token) => token.text).join("");
  const [blanks = ""] = /^[ \t]*/.exec(text) ?? [];
  const wanted = Math.min(blanks.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length + 2, MAX_HANGING_INDENT);
  // Tab stops count from the padding, so any other width would shorten the line's first tab.
  const indent = text.includes("\t") ? Math.ceil(wanted / TAB_COLUMNS) * TAB_COLUMNS : wanted;
  return { paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` };
}

export function CodeLines({ label, lines, reveal, verbatim }: CodeLinesProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT_PX,
    overscan: lines.length <= DRAWN_WHOLE_LINES ? lines.length : 40,
  });
  useEffect(() => {
    if (reveal) list.scrollToIndex(Math.min(reveal.index, list.options.count - 1), { align: "center" });
  }, [reveal, list]);
  const rows = list.getVirtualItems();
  const digits = String(lines.findLast(({ number }) => number)?.number ?? 0).length;
  const style = {
    height: list.getTotalSize(),
    paddingTop: rows[0]?.start,
    tabSize: TAB_COLUMNS,
    "--digits": digits,
  } as CSSProperties;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <figure className="code-lines mono" ref={scroller} aria-label={label} tabIndex={0}>
      <div style={style}>
        {rows.map(({ index }) => {
          const { number, tokens, mark } = lines[index] as CodeLine;
          return (
            <div key={index} ref={list.measureElement} data-index={index} className="code-line" data-mark={mark}>
              <span className="line-number">{number}</span>
              <span className="line-sign">{mark && SIGNS[mark]}</span>
              <code style={hangingIndent(tokens)} aria-current={mark === "target" ? "location" : undefined}>
                {tokens.map(({ text, className }, position) => (
                  <span key={position} className={className}>
                    {verbatim ? spellOut(text) : text}
                  </span>
                ))}
              </code>
            </div>
          );
        })}
      </div>
    </figure>
  );
}
