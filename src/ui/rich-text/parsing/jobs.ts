import type { Colours } from "./colours.ts";
import { highlight } from "./highlight.ts";
import { type ParsedMarkdown, parseMarkdown } from "./markdown-tree.ts";

export interface MarkdownJob {
  kind: "markdown";
  text: string;
  isFile: boolean;
}

export interface CodeJob {
  kind: "code";
  language: string;
  texts: string[];
}

export type Job = MarkdownJob | CodeJob;
/** Null leaves the text plain. */
export type Outcome<Of extends Job> = (Of extends MarkdownJob ? ParsedMarkdown : Colours) | null;

/** The same in the page and in a worker. */
export function runJob<Of extends Job>(job: Of): Outcome<Of> {
  try {
    const outcome = job.kind === "markdown" ? parseMarkdown(job.text, job.isFile) : highlight(job.language, job.texts);
    return outcome as Outcome<Of>;
  } catch (error) {
    console.error(error);
    return null;
  }
}
