import { common, createLowlight } from "lowlight";
import { type CSSProperties, type ReactNode, useEffect } from "react";
import { spellOut } from "../../common/text.ts";
import { useVirtualRows } from "../kit/virtual-rows.ts";
import { lastSegment } from "../paths.ts";

interface Token {
  text: string;
  className?: string;
}

type Tree = ReturnType<typeof lowlight.highlight>;

/** Highlighting blocks the window, so a longer text is shown plain. */
const MAX_HIGHLIGHTED_CHARS = 300_000;
const lowlight = createLowlight(common);
lowlight.registerAlias({
  bash: ["bashrc", "bash_profile", "zshrc", "zprofile", "profile", "envrc", "env"],
  xml: ["vue", "svelte", "htm"],
  ini: ["gitconfig", "editorconfig", "npmrc"],
});

/** Each line of a file's text as coloured pieces. The language comes from the file's name. */
export function highlightLines(path: string, text: string): Token[][] {
  const language = lastSegment(path).split(".").at(-1)?.toLowerCase() ?? "";
  if (text.length > MAX_HIGHLIGHTED_CHARS || !lowlight.registered(language))
    return text.split("\n").map((line) => [{ text: line }]);
  const lines: Token[][] = [[]];
  const walk = (nodes: Tree["children"], className: string | undefined): void => {
    for (const node of nodes) {
      if (node.type === "element") walk(node.children, [node.properties.className].flat().join(" "));
      if (node.type !== "text") continue;
      for (const [index, piece] of node.value.split("\n").entries()) {
        if (index > 0) lines.push([]);
        lines.at(-1)?.push({ text: piece, className });
      }
    }
  };
  walk(lowlight.highlight(language, text).children, undefined);
  return lines;
}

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
const DIFF_SYMBOLS = { added: "+", removed: "−", gap: "", target: "" };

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
  const overscan = lines.length <= DRAWN_WHOLE_LINES ? lines.length : 40;
  const { scroller, list, drawn, space } = useVirtualRows(lines.length, LINE_HEIGHT_PX, overscan);
  useEffect(() => {
    if (reveal) list.scrollToIndex(Math.min(reveal.index, list.options.count - 1), { align: "center" });
  }, [reveal, list]);
  const digits = String(lines.findLast(({ number }) => number)?.number ?? 0).length;
  const style = { ...space, tabSize: TAB_COLUMNS, "--digits": digits } as CSSProperties;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <figure className="code-lines mono" ref={scroller} aria-label={label} tabIndex={0}>
      <div style={style}>
        {drawn.map((index) => {
          const { number, tokens, mark } = lines[index] as CodeLine;
          return (
            <div key={index} ref={list.measureElement} data-index={index} className="code-line" data-mark={mark}>
              <span className="line-number">{number}</span>
              <span className="line-sign">{mark && DIFF_SYMBOLS[mark]}</span>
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
