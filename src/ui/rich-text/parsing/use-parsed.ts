import { useEffect, useMemo, useReducer, useRef } from "react";
import { lastSegment } from "../../paths.ts";
import { fitsInTask, inOwnTask } from "../slices/pacing.ts";
import type { Colours } from "./colours.ts";
import { canHighlight } from "./highlight.ts";
import { type CodeJob, type Job, type Outcome, runJob } from "./jobs.ts";
import { inWorker } from "./workers.ts";

export interface Parsed<Of extends Job> {
  job: Of;
  outcome: Outcome<Of>;
}

/** A job of up to this weight is done in the page, so that an ordinary reply is drawn in its first frame. */
const MAX_PAGE_WEIGHT = 6000;
/** The parser's time can grow with the square of their number. */
const MARKS = /[\n*_[\]<>|`~]/g;
const MARK_WEIGHT = 8;
const MAX_KEPT_CHARS = 3_000_000;
const MAX_KEPT_TEXTS = 200;

function weightOf(job: Job): number {
  if (job.kind === "code") return job.texts.reduce((sum, text) => sum + text.length, 0);
  const { text } = job;
  if (text.length > MAX_PAGE_WEIGHT) return text.length;
  const lines = text.split("\n");
  // A table's short rows are filled up to its first.
  const mostCells = lines.length * Math.max(...lines.map((line) => line.split("|").length - 1));
  return text.length + MARK_WEIGHT * (text.match(MARKS)?.length ?? 0) + mostCells;
}

/** The replies that left the page last, the newest first. A row that scrolls back into view is drawn as it was. */
let kept: Parsed<Job>[] = [];

function isSameMarkdown(one: Job, other: Job): boolean {
  return one.kind === "markdown" && other.kind === "markdown" && one.isFile === other.isFile && one.text === other.text;
}

function keep(parsed: Parsed<Job> | undefined): void {
  if (parsed?.job.kind !== "markdown" || !parsed.outcome) return;
  let room = MAX_KEPT_CHARS;
  const others = kept.filter(({ job }) => !isSameMarkdown(job, parsed.job));
  kept = [parsed, ...others].slice(0, MAX_KEPT_TEXTS).filter(({ job }) => {
    room -= job.kind === "markdown" ? job.text.length : 0;
    return room >= 0;
  });
}

function parseAtOnce<Of extends Job>(job: Of): Parsed<Of> | undefined {
  const known = kept.find((parsed) => isSameMarkdown(parsed.job, job));
  if (known) return { job, outcome: known.outcome as Outcome<Of> };
  const weight = weightOf(job);
  return weight <= MAX_PAGE_WEIGHT && fitsInTask(weight) ? { job, outcome: runJob(job) } : undefined;
}

function parseLater<Of extends Job>(job: Of, answer: (outcome: Outcome<Of>) => void): () => void {
  return weightOf(job) <= MAX_PAGE_WEIGHT ? inOwnTask(() => answer(runJob(job))) : inWorker(job, answer);
}

/**
 * The outcome of `job`, or until that has come, of the one before it. One job runs at a time and is left to finish,
 * so a text that streams faster than it is parsed still moves on.
 */
export function useParsed<Of extends Job>(job: Of | undefined): Parsed<Of> | undefined {
  const atOnce = useMemo(() => job && parseAtOnce(job), [job]);
  const last = useRef<Parsed<Of>>(undefined);
  const cancel = useRef<() => void>(undefined);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (atOnce) {
      cancel.current?.();
      cancel.current = undefined;
      last.current = atOnce;
    }
    if (!job || cancel.current || last.current?.job === job) return;
    cancel.current = parseLater(job, (outcome) => {
      cancel.current = undefined;
      last.current = { job, outcome };
      redraw();
    });
  });
  useEffect(
    () => () => {
      cancel.current?.();
      cancel.current = undefined;
      keep(last.current);
    },
    [],
  );
  return atOnce ?? last.current;
}

/** The colours of these parts of a file, once they are known. The language comes from the file's name. */
export function useColours(path: string, texts: string[]): Colours | undefined {
  const job = useMemo((): CodeJob | undefined => {
    const wanted: CodeJob = { kind: "code", language: lastSegment(path).split(".").at(-1)?.toLowerCase() ?? "", texts };
    return canHighlight(wanted.language, weightOf(wanted)) ? wanted : undefined;
  }, [path, texts]);
  const parsed = useParsed(job);
  return (parsed?.job === job && parsed?.outcome) || undefined;
}
