import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type ColouredText, type Colours, PLAIN, sliceColoured } from "../../../common/colours.ts";
import type { TerminalColours } from "../../../protocol/terminals.ts";
import { useTerminalLook } from "../../dock/terminal/look.ts";
import { findFirstError } from "./first-error.ts";
import { type Ink, inkOf } from "./inks.ts";

/** Two lines and a little: what led to an error often stands just above it. */
const LEAD_PX = 40;

function paint({ text, colours }: ColouredText, theme: TerminalColours): ReactNode[] {
  const inks = new Map<number, Ink>();
  const parts: ReactNode[] = [];
  let from = 0;
  for (let index = 0; index < colours.length; index += 2) {
    const [length, style] = [colours[index] as number, colours[index + 1] as number];
    const part = text.slice(from, from + length);
    if (style !== PLAIN && !inks.has(style)) inks.set(style, inkOf(style, theme));
    parts.push(
      style === PLAIN ? (
        part
      ) : (
        <span key={index} style={inks.get(style)}>
          {part}
        </span>
      ),
    );
    from += length;
  }
  return parts;
}

/** The terminal's colours, on the background that an output has here. */
function useOutputTheme(): TerminalColours {
  const { colours } = useTerminalLook();
  return useMemo(() => {
    const background = getComputedStyle(document.documentElement).getPropertyValue("--surface-code");
    return { ...colours, background };
  }, [colours]);
}

interface OutputProps {
  text: string;
  colours?: Colours;
  hasFailed?: boolean;
}

/** What a step printed. It shows its end, or its first error if the step `hasFailed`, until the person scrolls it. */
export function Output({ text, colours, hasFailed = false }: OutputProps): ReactNode {
  const theme = useOutputTheme();
  const box = useRef<HTMLDivElement>(null);
  const line = useRef<HTMLSpanElement>(null);
  const [scrolls, setScrolls] = useState(false);
  const isTouched = useRef(false);
  const touch = (): void => {
    isTouched.current = true;
  };
  const landmark = useMemo(() => (hasFailed ? findFirstError(text) : undefined), [text, hasFailed]);
  const content = useMemo(() => {
    const part = (from: number, to?: number): ReactNode =>
      paint(sliceColoured({ text, colours: colours ?? [] }, from, to), theme);
    if (!landmark) return part(0);
    return (
      <>
        {part(0, landmark.from)}
        <span ref={line} className={landmark.isError ? "first-error" : undefined}>
          {part(landmark.from, landmark.to)}
        </span>
        {part(landmark.to)}
      </>
    );
  }, [text, colours, landmark, theme]);

  useLayoutEffect(() => {
    const { current } = box;
    if (!current?.firstElementChild) return;
    const place = (): void => {
      setScrolls(current.scrollHeight > current.clientHeight);
      if (!landmark || !line.current || isTouched.current) return;
      const [wanted, view] = [line.current.getBoundingClientRect(), current.getBoundingClientRect()];
      current.scrollTop += landmark.isError ? wanted.top - view.top - LEAD_PX : wanted.bottom - view.bottom + 2;
    };
    // Its lines wrap anew whenever the column changes its width.
    const observer = new ResizeObserver(place);
    observer.observe(current.firstElementChild);
    return () => observer.disconnect();
  }, [landmark]);

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div
      ref={box}
      className="tool-output"
      role="group"
      aria-label="Output"
      tabIndex={scrolls ? 0 : undefined}
      onWheel={touch}
      onPointerDown={touch}
      onKeyDown={touch}
    >
      <pre>{content}</pre>
    </div>
  );
}

/** Holds the height of an output that is on its way from the host. */
export function ComingOutput({ lines }: { lines: number }): ReactNode {
  return (
    <div className="tool-output" aria-busy>
      <pre style={{ height: `${lines}lh` }} />
    </div>
  );
}
