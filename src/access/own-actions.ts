import { resolve } from "node:path";
import { type ColouredText, coloursField } from "../common/colours.ts";
import { Problem } from "../common/problem.ts";
import { cut, untrusted } from "../common/text.ts";
import type { Workplace } from "../dock/agent-shells/agent-shells.ts";
import { expandHome } from "../dock/folders.ts";
import type { PermissionTerms } from "../protocol/agents.ts";
import type { ActionItem, ActionReport } from "../protocol/conversations.ts";
import type { FileChange } from "../protocol/files.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import { linksOnTheWayTo } from "../sandbox/sandbox.ts";
import { Output } from "../terminal/terminal.ts";
import { consult, wordReason } from "./approvals.ts";
import type { Caller } from "./caller.ts";
import { decide } from "./decide.ts";
import { type AccessDeps, newMasker } from "./deps.ts";
import { describeChange, maskChange, shortenChange } from "./files/diff.ts";
import { type FileRules, refuseFile, refuseForFault } from "./files/file-rules.ts";
import { readPinned } from "./files/pinned-file.ts";
import { MASK, type Masker } from "./masking/masker.ts";
import { word } from "./results/refusals.ts";
import { loadCommandReader } from "./rules/command-line.ts";

const MAX_TEXT_CHARS = 30_000;
const MAX_TITLE_CHARS = 2000;
const MAX_FILES = 200;
/** Of the terminal on which an agent's own output is taken to have been printed. Longer lines stay whole. */
const OUTPUT_COLUMNS = 200;
/** By the protocol's kind of tool. The paths of any other kind only say where it happens. */
const FILE_USES = new Map<string, "read" | "write">([
  ["read", "read"],
  ["search", "read"],
  ["edit", "write"],
  ["delete", "write"],
  ["move", "write"],
]);

type Edit = ActionReport["edits"][number];
export type Ruling = { verdict: "allowed" | "denied" | "withdrawn" } | { verdict: "refused"; reason: string };

function joinChanges(first: FileChange, next: FileChange): FileChange {
  const [added, removed] = [first.added + next.added, first.removed + next.removed];
  return { ...next, created: first.created, added, removed, hunks: [...first.hunks, ...next.hunks] };
}

/** How many lines of `whole` come before this part of it. The edit may have been made already. */
function linesBefore({ before, after }: Edit, whole: string): number {
  const index = [before, after].map((part) => (part ? whole.indexOf(part) : -1)).find((found) => found >= 0) ?? 0;
  return whole.slice(0, index).split("\n").length - 1;
}

/** Some agents pass on a command's escape sequences. These are read first, since one could split a secret. */
function endOfOutput(reported: string, masker: Masker): ColouredText {
  if (!reported.includes("\x1b")) {
    const text = masker.slice(reported, Math.max(0, reported.length - MAX_TEXT_CHARS), reported.length);
    return { text, colours: [] };
  }
  const output = new Output(OUTPUT_COLUMNS);
  output.write(reported);
  return masker.coloured(output, Math.max(0, output.length - MAX_TEXT_CHARS), output.length);
}

/** What an agent does by itself, outside Tandem. Tandem can only show it, and answer if the agent asks first. */
export class OwnActions {
  constructor(
    private readonly deps: AccessDeps,
    private readonly rules: FileRules,
  ) {}

  /** Its edits for the transcript, one change for each file. */
  async changesOf(conversation: Workplace, { edits }: ActionReport): Promise<FileChange[]> {
    return (await this.describeEdits(conversation, edits, newMasker(this.deps).isOn)).map(shortenChange);
  }

  rowOf(report: ActionReport, state: Pick<ActionItem, "status" | "changes" | "refusal" | "ruling">): ActionItem {
    const masker = newMasker(this.deps);
    const { id, agent, source, category, output } = report;
    const title = masker.slice(report.title, 0, MAX_TITLE_CHARS);
    const input = masker.slice(report.input, 0, MAX_TEXT_CHARS);
    const paths = [...new Set([...report.paths, ...state.changes.map(({ path }) => path)])].slice(0, MAX_FILES);
    const what = untrusted([...new Set([title, cut(input, MAX_TITLE_CHARS), ...paths])].filter(Boolean).join("\n"));
    const text = state.refusal
      ? `[Tandem refused this request of ${agent}'s: ${state.refusal}]\n${what}`
      : `[An action of ${agent}'s own, outside Tandem. Its status: ${state.status}.${wordReason({ reason: state.ruling?.denial })}]\n${what}`;
    const end = endOfOutput(output, masker);
    const printed = { output: end.text, ...coloursField(end) };
    return { kind: "action", id, agent, source, category, title, input, ...printed, paths, text, ...state };
  }

  /** Holds its files to the rules of the file tools. Apart from a plain edit that Tandem made it ask about, the person decides. */
  async ask(caller: Caller, report: ActionReport, terms: PermissionTerms): Promise<Ruling> {
    const { settings, shells, approvals } = this.deps;
    const { conversation, itemId, signal } = caller;
    const { agent, category, title, input, output, paths, edits } = report;
    const reason = await this.objectTo(conversation, report);
    if (reason) return { verdict: "refused", reason };
    const edited = new Set(edits.map(({ path }) => path));
    const isPlainEdit = category === "edit" && edited.size > 0 && paths.every((path) => edited.has(path));
    const isSandboxed = await shells.isSandboxed(conversation.id);
    const likeFileTool = isPlainEdit && terms.wasMadeToAsk && !terms.isLasting;
    const hasDenyRules = settings.values["codeExecution.rules.deny"].length > 0;
    const line = category === "execute" && hasDenyRules ? (await loadCommandReader())(input || title) : undefined;
    const decision = decide(
      settings,
      likeFileTool ? { kind: "write-file", isSandboxed, isWoken: caller.isWoken } : { kind: "act-alone", line },
    );
    if (decision.verdict === "refuse") return { verdict: "refused", reason: word(decision.reason) };
    if (decision.verdict === "allow") {
      caller.onRuling?.({ by: "mode", why: decision.why });
      return { verdict: signal.aborted ? "withdrawn" : "allowed" };
    }

    const warnings = [
      category !== "switch_mode" && `${agent} does this by itself, outside Tandem's sandbox.`,
      terms.isLasting && "It takes your answer for later requests too.",
    ];
    // Before it has run, its output is what it has to say of the request.
    const said = [title, input, ...paths, cut(output, MAX_TEXT_CHARS)];
    const { answer } = await consult(
      { ...caller, approvals },
      {
        conversationId: conversation.id,
        itemId,
        action: "own",
        text: isPlainEdit ? "" : [...new Set(said)].filter(Boolean).join("\n"),
        changes: await this.describeEdits(conversation, edits, false),
        keys: [],
        terminalName: agent,
        cwd: shells.folderFor(conversation),
        warning: warnings.filter(Boolean).join(" ") || null,
        reason: decision.why,
      },
    );
    if (answer !== "approved") return { verdict: answer === "denied" ? answer : "withdrawn" };
    // A path may lead elsewhere by now.
    const later = await this.objectTo(conversation, report);
    return later ? { verdict: "refused", reason: later } : { verdict: "allowed" };
  }

  private async objectTo(
    conversation: Workplace,
    { category, paths, edits }: ActionReport,
  ): Promise<string | undefined> {
    const use = edits.length > 0 ? "write" : FILE_USES.get(category);
    const named = new Set(use ? [...paths, ...edits.map(({ path }) => path)] : []);
    if (named.size > MAX_FILES) return `It names over ${MAX_FILES} files at once.`;
    if (edits.some(({ before = "", after = "" }) => Math.max(before.length, after.length) > MAX_FILE_BYTES))
      return `A file would be larger than ${MAX_FILE_BYTES} bytes.`;
    const masking = edits.find(({ before = "", after = "" }) => after.includes(MASK) && !before.includes(MASK));
    if (masking) return refuseFile({ barred: "contains-mask" }, masking.path).message;
    for (const path of named) {
      const objection = use && (await this.objectToPath(conversation, path, use));
      if (objection) return objection;
    }
    return undefined;
  }

  /** The agent opens the path itself, so it would follow a symlink to a file that does not exist yet. */
  private async objectToPath(
    conversation: Workplace,
    named: string,
    use: "read" | "write",
  ): Promise<string | undefined> {
    const absolute = this.locate(conversation, named);
    try {
      if (named.split(/[/\\]/).includes(".."))
        throw new Problem(`${named} has “..” in it, so where it leads is not sure.`);
      const verdict = await this.rules.judge(conversation, absolute, use);
      if ("barred" in verdict) return refuseFile(verdict, absolute).message;
      return linksOnTheWayTo(verdict.path).length > 0 ? `${absolute} is a symlink that leads nowhere.` : undefined;
    } catch (error) {
      return refuseForFault(error, absolute).message;
    }
  }

  private locate(conversation: Workplace, named: string): string {
    return resolve(this.deps.shells.folderFor(conversation), expandHome(named));
  }

  private async describeEdits(conversation: Workplace, edits: Edit[], masks: boolean): Promise<FileChange[]> {
    const files = new Map<string, { whole: string; change: FileChange }>();
    for (const edit of edits) {
      const path = this.locate(conversation, edit.path);
      const known = files.get(path);
      if (!known && files.size >= MAX_FILES) continue;
      const whole = known?.whole ?? (await this.textOf(conversation, path));
      const [before, after = ""] = [edit.before, edit.after].map((text) => text && cut(text, MAX_FILE_BYTES));
      const plain = await describeChange(path, before, after);
      const { hunks, ...rest } = masks ? await maskChange(plain, before ?? "", after) : plain;
      const skipped = linesBefore(edit, whole);
      const shift = known ? known.change.added - known.change.removed : 0;
      const change: FileChange = {
        ...rest,
        ...(edit.after === undefined && { deleted: true }),
        hunks: hunks.map((hunk) => ({
          ...hunk,
          oldStart: hunk.oldStart + skipped,
          newStart: hunk.newStart + skipped + shift,
        })),
      };
      files.set(path, { whole, change: known ? joinChanges(known.change, change) : change });
    }
    return [...files.values()].map(({ change }) => change);
  }

  /** Only for its line numbers, so a file that cannot be read counts as empty. */
  private async textOf(conversation: Workplace, path: string): Promise<string> {
    const verdict = await this.rules.judge(conversation, path, "read").catch(() => undefined);
    const file = verdict && "path" in verdict ? await readPinned(verdict.path).catch(() => undefined) : undefined;
    return file?.bytes.toString() ?? "";
  }
}
