import type { Browser } from "playwright-core";
import { messageOf } from "../src/common/problem.ts";
import type { Subject, SubjectName } from "./subjects/subject.ts";

export interface Bench {
  browser: Browser;
  /** Tandem first, then the peers that are installed and wanted. */
  subjects: Subject[];
  /** How many times a measure repeats. */
  runs: number;
  /** Fewer samples and shorter waits, at the same sizes. */
  quick: boolean;
}

export type Figures = Partial<Record<SubjectName, number>>;

export interface Target {
  text: string;
  /** Undefined if the peer that the target names was not measured. */
  holds: boolean | undefined;
}

export interface Row {
  label: string;
  unit: string;
  figures: Figures;
  /** Shown beside a figure. */
  remarks?: Partial<Record<SubjectName, string>>;
  targets: Target[];
}

export type Measure = (bench: Bench) => Promise<Row[]>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [lower, upper] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (lower === undefined || upper === undefined) throw new Error("Nothing was measured.");
  return (lower + upper) / 2;
}

export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * percent) / 100)] ?? Number.NaN;
}

/** One after another, so that no sample disturbs the next. */
export async function repeat<T>(count: number, take: (index: number) => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  for (let index = 0; index < count; index++) samples.push(await take(index));
  return samples;
}

/** The median of each named quantity. */
export function mediansOf<Name extends string>(samples: Record<Name, number>[]): Record<Name, number> {
  const names = Object.keys(samples[0] ?? {}) as Name[];
  const entries = names.map((name) => [name, median(samples.map((sample) => sample[name]))]);
  return Object.fromEntries(entries);
}

export async function medians<Name extends string>(
  runs: number,
  take: (run: number) => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  return mediansOf(await repeat(runs, take));
}

/** ttyd now and then stops for good in a flood. A peer gets a second try; a fault of Tandem's fails the measure. */
function sample(subject: Subject, take: () => Promise<number>): Promise<number> {
  return take().catch((error: unknown) => {
    if (subject.name === "Tandem") throw error;
    console.error(`  ${subject.name} failed, and is tried again: ${messageOf(error).split("\n")[0]}`);
    return take();
  });
}

/** Each subject's median. They take turns within a run, so that a change in the machine's load falls on all alike. */
export function compare(
  { subjects, runs }: Bench,
  take: (subject: Subject, run: number) => Promise<number>,
): Promise<Figures> {
  return medians(runs, async (run) => {
    const figures: Record<string, number> = {};
    for (const subject of subjects) {
      const figure = await sample(subject, () => take(subject, run));
      console.error(`  ${subject.name}: ${figure.toFixed(1)}`);
      figures[subject.name] = figure;
    }
    return figures;
  });
}

/** Judges `figure / reference`, and shows the ratio that was reached. */
export function ratio(
  figure: number | undefined,
  bound: "≥" | "≤",
  factor: number,
  reference: number | undefined,
  referenceName: string,
): Target {
  const text = `${bound} ${Number(factor.toFixed(2))} × ${referenceName}`;
  if (figure === undefined || reference === undefined) return { text, holds: undefined };
  const reached = figure / reference;
  return { text: `${text} (${reached.toFixed(2)} ×)`, holds: bound === "≥" ? reached >= factor : reached <= factor };
}

/** A row for Tandem alone, with a ceiling if it has one. */
export function tandemRow(label: string, unit: string, figure: number, ceiling?: number): Row {
  const targets = ceiling === undefined ? [] : [{ text: `< ${ceiling} ${unit}`, holds: figure < ceiling }];
  return { label, unit, figures: { Tandem: figure }, targets };
}
