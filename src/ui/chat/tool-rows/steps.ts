import type { ActionItem, Item, NewsItem, ToolItem } from "../../../protocol/conversations.ts";
import { argument, countOf } from "./tool-summary.ts";

/** A row that says what the agent did, or what became of it. */
export type Step = ToolItem | ActionItem | NewsItem;

/** "notable" did not fail, but is not simply done either: it was refused, say, or its command goes on. */
export type StepState = "running" | "failed" | "notable" | "done";

export function isStep(item: Item): item is Step {
  return item.kind === "tool" || item.kind === "action" || item.kind === "news";
}

export function stateOf(step: Step): StepState {
  if (step.kind === "news") {
    if (step.exitCode) return "failed";
    return step.event === "ended" && step.exitCode === 0 && !step.woke ? "done" : "notable";
  }
  const done = step.changed?.notes?.length ? "notable" : "done";
  if (step.kind === "action") {
    const { status } = step;
    return status === "running" || status === "failed" ? status : status === "done" ? done : "notable";
  }
  if (!step.outcome) return "running";
  const { result } = step.outcome;
  if ("exit_code" in result && result.exit_code) return "failed";
  // What the person has opened to the agent outlasts the call.
  const isGrant = step.name === "terminal_request" || step.name === "sandbox_request";
  return !isGrant && ["ok", "finished"].includes(result.status ?? "ok") ? done : "notable";
}

/**
 * The rows in runs. Two or more steps in a row that are done make one run, with the reasoning that led to them.
 * Any other row, and any that `staysApart`, is a run by itself.
 */
export function groupSteps(rows: readonly Item[], staysApart: (id: string) => boolean): Item[][] {
  const runs: Item[][] = [];
  let quiet: Item[] = [];
  const endRun = (): void => {
    const length = quiet.filter(isStep).length < 2 ? 0 : quiet.findLastIndex(isStep) + 1;
    if (length > 0) runs.push(quiet.slice(0, length));
    for (const row of quiet.slice(length)) runs.push([row]);
    quiet = [];
  };
  for (const row of rows) {
    const isQuiet = isStep(row) ? stateOf(row) === "done" : row.kind === "reasoning" && !row.usage;
    if (isQuiet && !staysApart(row.id)) quiet.push(row);
    else {
      endRun();
      runs.push([row]);
    }
  }
  endRun();
  return runs;
}

const DEEDS = {
  ran: (count: number) => `ran ${countOf(count, "command")}`,
  read: (count: number) => `read ${countOf(count, "file")}`,
  edited: (count: number) => `edited ${countOf(count, "file")}`,
  deleted: (count: number) => `deleted ${countOf(count, "file")}`,
  searched: (count: number) => `searched ${times(count)}`,
  fetched: (count: number) => `fetched ${countOf(count, "page")}`,
  typed: (count: number) => `sent input ${times(count)}`,
  looked: (count: number) => `checked terminals ${times(count)}`,
  ended: (count: number) => `saw ${countOf(count, "command")} end`,
  other: (count: number) => `used ${countOf(count, "tool")}`,
};

type Deed = keyof typeof DEEDS;

function times(count: number): string {
  return count === 1 ? "once" : count === 2 ? "twice" : `${count} times`;
}

/** By a tool's name, or by the category of an action. */
const DEED_OF = new Map<string, Deed>(
  Object.entries({
    shell_execute: "ran",
    terminal_run: "ran",
    execute: "ran",
    file_read: "read",
    read: "read",
    file_write: "edited",
    file_edit: "edited",
    edit: "edited",
    move: "edited",
    delete: "deleted",
    file_search: "searched",
    search: "searched",
    fetch: "fetched",
    terminal_send: "typed",
    terminal_wait: "looked",
    terminal_read: "looked",
    terminal_list: "looked",
  } as const),
);

function deedOf(step: Step): Deed {
  if (step.kind === "news") return "ended";
  if (step.kind === "action" && step.changes.length > 0 && step.category !== "delete") return "edited";
  return DEED_OF.get(step.kind === "tool" ? step.name : step.category) ?? "other";
}

/** What a step counts as: its files, so that one which is read twice counts once, or else itself. */
function objectsOf(step: Step, deed: Deed): string[] {
  if (deed !== "read" && deed !== "edited" && deed !== "deleted") return [step.id];
  if (step.kind === "action" && step.paths.length > 0) return step.paths;
  const result = step.kind === "tool" ? step.outcome?.result : undefined;
  return [result && "path" in result ? result.path : step.id];
}

function linesChangedBy(step: Step): { added: number; removed: number }[] {
  if (step.kind === "news") return [];
  if (step.changed?.files) return [step.changed];
  if (step.kind === "action") return step.changes;
  const result = step.outcome?.result;
  return result && "change" in result && result.change ? [result.change] : [];
}

function secretsMaskedIn(step: Step): number {
  const holder = step.kind === "tool" ? step.outcome?.result : step;
  return (holder && "masked" in holder && holder.masked) || 0;
}

/** An agent's thinking and its change of mode touch nothing. */
export function isOutward({ category }: ActionItem): boolean {
  return category !== "think" && category !== "switch_mode";
}

export interface GroupSummary {
  /** Such as "Ran 4 commands, read 3 files, edited 2". */
  words: string;
  commands: string[];
  /** What the person would want to know without opening it. */
  signs: { text: string; tone: "plain" | "waiting" }[];
  /** Absent if no file changed. */
  lines?: { added: number; removed: number };
}

export function describeGroup(rows: readonly Item[]): GroupSummary {
  const steps = rows.filter(isStep);
  const phrases = Object.entries(DEEDS).flatMap(([deed, word]) => {
    const objects = new Set(steps.flatMap((step) => (deedOf(step) === deed ? objectsOf(step, deed as Deed) : [])));
    return objects.size > 0 ? word(objects.size) : [];
  });
  const words = phrases.join(", ").replace(/(?<= files?, \w+ [\d,]+) files?/g, "");
  const calls = steps.filter((step) => step.kind !== "news");
  const count = (isOne: (call: ToolItem | ActionItem) => unknown): number => calls.filter(isOne).length;
  const sign = (amount: number, tone: "plain" | "waiting", word: (amount: number) => string): GroupSummary["signs"] =>
    amount > 0 ? [{ text: word(amount), tone }] : [];
  const unsandboxed = count((call) => call.kind === "tool" && call.progress?.isUnsandboxed);
  const outside = count((call) => call.kind === "action" && isOutward(call));
  const approved = count(({ ruling }) => ruling?.by === "approved");
  const changing = count(
    (call) => !["edited", "deleted"].includes(deedOf(call)) && (call.changed?.files || call.changed?.doubtful),
  );
  const masked = steps.reduce((sum, step) => sum + secretsMaskedIn(step), 0);
  const changes = steps.flatMap(linesChangedBy);
  const total = (key: "added" | "removed"): number => changes.reduce((sum, change) => sum + change[key], 0);
  return {
    words: words.charAt(0).toUpperCase() + words.slice(1),
    commands: calls
      .filter((call) => deedOf(call) === "ran")
      .map((call) =>
        call.kind === "tool" ? (call.progress?.command ?? argument(call, "command")) : call.input || call.title,
      ),
    signs: [
      ...sign(unsandboxed, "waiting", (amount) => `${amount} not sandboxed`),
      ...sign(outside, "waiting", (amount) => `${amount} outside Tandem`),
      ...sign(approved, "plain", (amount) => `${amount} approved by you`),
      ...sign(masked, "plain", (amount) => `${countOf(amount, "secret")} masked`),
      ...sign(changing, "plain", (amount) => `${countOf(amount, "command")} changed files`),
    ],
    ...(changes.length > 0 && { lines: { added: total("added"), removed: total("removed") } }),
  };
}
