import { createContext, Script } from "node:vm";
import type { Output } from "../../terminal/command/output.ts";

const MATCH_TIMEOUT_MS = 250;
/** Searched again each time, since a match may straddle two looks and rows may be redrawn. */
const OVERLAP_CHARS = 32 * 1024;
const TEST = new Script("pattern.test(text)");

/** Watches for a pattern in the output after `from`. It runs under a time limit: an agent's pattern can take for ever. */
export function watchForPattern(
  source: string,
  output: () => Output,
  from: number,
): () => "found" | "too-slow" | undefined {
  const context = createContext({ pattern: new RegExp(source, "m"), text: "" });
  let searchedTo = from;
  return () => {
    const { length } = output();
    context.text = output().slice(Math.max(from, searchedTo - OVERLAP_CHARS), length);
    searchedTo = length;
    try {
      return TEST.runInContext(context, { timeout: MATCH_TIMEOUT_MS }) ? "found" : undefined;
    } catch {
      return "too-slow";
    }
  };
}
