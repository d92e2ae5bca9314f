// What a check of the self-test is, and how a list of them is run.

import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../common/problem.ts";
import { unlessAborted } from "../../common/waiting.ts";
import type { CommandResult } from "../../protocol/results.ts";
import type { Stage } from "./stage.ts";

/** Longer than a shell's start-up may take, so that the door's own account of that comes first. */
const TRIAL_TIMEOUT_MS = 40_000;
export const WAIT_SECONDS = 20;
const POLL_MS = 20;
const SHOWN_CHARS = 60;

/** Throws if its promise is broken. It gives a reason if it cannot be tried here. */
export interface Trial<Subject> {
  /** The promise, as a sentence without its full stop. */
  name: string;
  /** The only system that makes this promise. */
  system?: NodeJS.Platform;
  /** If it fails or cannot be tried, the rest would say nothing new. */
  isBasic?: boolean;
  run(subject: Subject): Promise<string | undefined> | Promise<void>;
}

export interface Verdict {
  name: string;
  level: "ok" | "note" | "fault";
  /** It may quote a program, and so hold something private. */
  detail: string;
}

export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Error(otherwise);
}

export function demandText(text: string, wanted: string): void {
  if (text === wanted) return;
  // By whole lines, since the end of a path would not be known for one.
  const [lines, wantedLines] = [text.split("\n"), wanted.split("\n")];
  const differing = lines.findIndex((line, index) => line !== wantedLines[index]);
  const at = differing < 0 ? lines.length : differing;
  const expected = wantedLines[at]?.slice(0, SHOWN_CHARS) ?? "";
  throw new Error(`Line ${at + 1} of the output should be "${expected}", and is "${lines[at] ?? ""}".`);
}

export function demandStatus(result: { status: string; message?: string }, ...wanted: string[]): void {
  const { status, message = "" } = result;
  demand(wanted.includes(status), `The answer was "${status}", not "${wanted[0]}". ${message}`);
}

export function demandEnd(result: CommandResult, exitCode = 0, output?: string): void {
  demandStatus(result, "finished");
  demand(result.exit_code === exitCode, `The exit code was ${result.exit_code}, not ${exitCode}. ${result.output}`);
  if (output !== undefined) demandText(result.output, output);
}

/** Waits for what no event announces. */
export async function until({ signal }: Stage, isSo: () => unknown, otherwise: string): Promise<void> {
  const deadline = performance.now() + WAIT_SECONDS * 1000;
  while (!(await isSo())) {
    demand(performance.now() < deadline, otherwise);
    await delay(POLL_MS, undefined, { signal });
  }
}

export interface Run<Subject> {
  stage: Stage;
  trials: Trial<Subject>[];
  /** Called at first, and again after a fault, which may have left a shell in any state. */
  prepare(): Promise<Subject>;
}

export async function runTrials<Subject>(run: Run<Subject>, interruption: AbortSignal): Promise<Verdict[]> {
  const { stage, trials, prepare } = run;
  const verdicts: Verdict[] = [];
  let subject: Subject | undefined;
  for (const trial of trials.filter(({ system }) => !system || system === stage.machine.system)) {
    const limit = AbortSignal.timeout(TRIAL_TIMEOUT_MS);
    stage.signal = AbortSignal.any([interruption, limit]);
    stage.approves = true;
    const { name } = trial;
    try {
      const reason = await unlessAborted(stage.signal, async () => {
        subject ??= await prepare();
        return trial.run(subject);
      });
      verdicts.push({ name, level: reason ? "note" : "ok", detail: reason ?? "" });
    } catch (error) {
      const detail = limit.aborted ? `It took over ${TRIAL_TIMEOUT_MS / 1000} seconds.` : messageOf(error);
      verdicts.push({ name, level: "fault", detail });
      subject = undefined;
    }
    if (trial.isBasic && verdicts.at(-1)?.level !== "ok") break;
  }
  return verdicts;
}
