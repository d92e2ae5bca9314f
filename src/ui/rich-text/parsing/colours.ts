/** The colours of some lines of code. Numbers cross from a worker at once, where a tree would hold the page. */
export interface Colours {
  classNames: string[];
  /** For each line its first run, and then the number of runs. */
  firstRuns: Uint32Array;
  /** For each run, where in its line it ends. */
  ends: Uint32Array;
  /** For each run, its place in `classNames`. */
  kinds: Uint16Array;
}

export interface Token {
  text: string;
  className?: string;
}

/** `text`, which starts `offset` characters into that line, as coloured pieces. */
export function tokensOf(colours: Colours | undefined, line: number, text: string, offset = 0): Token[] {
  if (!colours) return [{ text }];
  const { classNames, firstRuns, ends, kinds } = colours;
  const tokens: Token[] = [];
  let done = 0;
  for (let run = firstRuns[line] ?? 0; run < (firstRuns[line + 1] ?? 0) && done < text.length; run++) {
    const end = (ends[run] ?? 0) - offset;
    if (end <= 0) continue;
    tokens.push({ text: text.slice(done, end), className: classNames[kinds[run] ?? 0] || undefined });
    done = end;
  }
  return done < text.length ? [...tokens, { text: text.slice(done) }] : tokens;
}
