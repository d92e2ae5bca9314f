import { resolve } from "node:path";
import { Problem } from "../../common/problem.ts";
import { Queues } from "../../common/queues.ts";
import { numberLines } from "../../common/text.ts";
import type { Workplace } from "../../dock/agent-shells/agent-shells.ts";
import { expandHome } from "../../dock/folders.ts";
import { type Codec, codecNamed, decodeText, describeEncoding, UTF8 } from "../../encodings/text-encoding.ts";
import type { ResultLimit } from "../../protocol/agent-calls.ts";
import { MAX_IMAGE_SOURCE_BYTES } from "../../protocol/attachments.ts";
import type { FileChange, FileResult } from "../../protocol/files.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { realPath } from "../../sandbox/sandbox.ts";
import { type CardReply, consult } from "../approvals.ts";
import type { Caller } from "../caller.ts";
import { decide } from "../decide.ts";
import { type AccessDeps, newMasker } from "../deps.ts";
import { MASK } from "../masking/masker.ts";
import { kindOfFile } from "../masking/text-kinds.ts";
import { fitExcerpt } from "../results/excerpts.ts";
import { describeChange, maskChange, shortenChange } from "./diff.ts";
import type { FileRules } from "./file-rules.ts";
import { refuseFile, refuseForFault } from "./file-rules.ts";
import { hasImageName, inspectImage, startsAsImage } from "./image-file.ts";
import { findNearest } from "./nearest-match.ts";
import { isNotesFile } from "./notes-files.ts";
import { type LineRange, pageOfFile } from "./page.ts";
import type { TemporaryFiles } from "./pinned-file.ts";
import { readPinned, type StoredFile, writePinned } from "./pinned-file.ts";
import type { SeenFiles } from "./seen-files.ts";
import {
  EditMiss,
  type Replacement,
  type Rewritten,
  type TextFile,
  withContent,
  withLineFeeds,
  withReplacement,
} from "./text-edit.ts";

const MAX_NEAREST_CHARS = 3000;

/** A file's whole new text, or a change to part of it. */
type Request = ({ content: string } | Replacement) & { encoding: string | undefined };

function codecIfNamed(label: string | undefined): Codec | undefined {
  return label ? codecNamed(label) : undefined;
}

/** Undefined for an edit of a file that does not exist. */
function rewrite(old: TextFile | undefined, request: Request): Rewritten | EditMiss | undefined {
  if ("content" in request) return withContent(old, request.content, codecIfNamed(request.encoding));
  try {
    return old && withReplacement(old, request);
  } catch (error) {
    if (error instanceof EditMiss) return error;
    throw error;
  }
}

/** An edit's encoding is the one that the file is in. A write's is the one that it is to have, which may be another. */
async function decodeOld({ bytes }: StoredFile, request: Request, readAs?: string): Promise<TextFile | undefined> {
  const decodeAs = (label?: string): ReturnType<typeof decodeText> => decodeText(bytes, codecIfNamed(label));
  const decoded =
    "content" in request
      ? ((await decodeAs(readAs)) ?? (await decodeAs(request.encoding)))
      : await decodeAs(request.encoding || readAs);
  return decoded && { ...decoded, bytes };
}

/** The part of the door through which an agent reads and writes files. */
export class Files {
  readonly seen: SeenFiles;
  private readonly queues = new Queues();
  private readonly commits = new Queues();

  constructor(
    private readonly deps: AccessDeps,
    private readonly rules: FileRules,
    private readonly temporaries: TemporaryFiles,
  ) {
    this.seen = deps.seenFiles;
    void temporaries.removeAbandoned();
  }

  async read(
    conversation: Workplace,
    named: string,
    range: LineRange,
    encoding?: string,
    resultLimit?: ResultLimit,
    /** The agent may never get this text, so it does not count as having seen the file. */
    isPreview = false,
  ): Promise<FileResult> {
    const absolute = this.locate(conversation, named);
    try {
      const codec = codecIfNamed(encoding);
      const verdict = await this.rules.judge(conversation, absolute, "read");
      if ("barred" in verdict) return refuseFile(verdict, absolute);
      const { path } = verdict;
      const file = await readPinned(path, hasImageName(path) ? MAX_IMAGE_SOURCE_BYTES : MAX_FILE_BYTES);
      const mayBeText = file && !startsAsImage(file.bytes) && file.bytes.length <= MAX_FILE_BYTES;
      const decoded = mayBeText ? await decodeText(file.bytes, codec) : undefined;
      if (file && !decoded && (startsAsImage(file.bytes) || hasImageName(path))) {
        const image = inspectImage(file.bytes, path);
        return { status: "ok", path, text: "", image, base64: file.bytes.toString("base64") };
      }
      if (!file || !decoded) return refuseFile({ barred: file ? "binary" : "missing" }, absolute);
      const text = withLineFeeds(decoded.text);
      const { page } = fitExcerpt({ ...this.deps, resultLimit }, (allowance) => {
        const page = pageOfFile(text, range, allowance, kindOfFile(path));
        return { page, text: numberLines(page.text, range.firstLine) };
      });
      const shown = { first: range.firstLine, last: range.firstLine - 1 + page.lines, total: page.total_lines };
      if (!isPreview) this.seen.noteRead(conversation.id, path, file, shown, codec?.id);
      const advice = decoded.isGuess && "If the text looks wrong, read it again with encoding.";
      const message = [describeEncoding(decoded), advice, page.message].filter(Boolean).join(" ");
      return {
        path,
        ...page,
        ...(isNotesFile(realPath(this.locate(conversation, "")), path) && { is_project_notes: true }),
        ...(decoded.codec.id !== UTF8 && { encoding: decoded.codec.name }),
        ...(message && { message }),
      };
    } catch (error) {
      return refuseForFault(error, absolute);
    }
  }

  write(caller: Caller, named: string, content: string, encoding?: string): Promise<FileResult> {
    return this.enqueue(caller, named, content, { content: content.toWellFormed(), encoding });
  }

  edit(caller: Caller, named: string, { oldText, newText, all }: Replacement, encoding?: string): Promise<FileResult> {
    const request = { oldText: oldText.toWellFormed(), newText: newText.toWellFormed(), all, encoding };
    return this.enqueue(caller, named, `${oldText}\n${newText}`, request);
  }

  locate(conversation: Workplace, named: string): string {
    return resolve(this.deps.shells.folderFor(conversation), expandHome(named));
  }

  /** Writes to one file go in order, so that each starts from the last one's text. */
  private async enqueue(caller: Caller, named: string, given: string, request: Request): Promise<FileResult> {
    const absolute = this.locate(caller.conversation, named);
    if (given.includes(MASK)) return refuseFile({ barred: "contains-mask" }, absolute);
    const key = `${caller.conversation.id} ${absolute}`;
    return this.queues.add(key, () =>
      this.change(caller, absolute, request).catch((error: unknown) => refuseForFault(error, absolute)),
    );
  }

  private async change(caller: Caller, absolute: string, request: Request): Promise<FileResult> {
    const { settings, shells } = this.deps;
    const verdict = await this.rules.judge(caller.conversation, absolute, "write");
    if ("barred" in verdict) return refuseFile(verdict, absolute);
    const { path } = verdict;
    const { id } = caller.conversation;
    const old = await readPinned(path);
    const readAs = old && this.seen.namedEncoding(id, path, old.bytes);
    const before = old && (await decodeOld(old, request, readAs));
    if (old && !before) return refuseFile({ barred: "binary" }, path);
    if (old && (old.mode & 0o200) === 0) return refuseFile({ barred: "read-only" }, path);
    const rewritten = rewrite(before, request);
    if (rewritten instanceof EditMiss) return this.refuseMiss(rewritten, path, before?.text ?? "", request);
    if (!rewritten) return refuseFile({ barred: "missing" }, path);
    const { text: after, bytes } = rewritten;
    const remember = (stamp: string): void => {
      const encoding = request.encoding || readAs;
      if ("content" in request) this.seen.noteWhole(id, path, { bytes, stamp }, encoding);
      else if (old) this.seen.noteEdit(id, path, old, { bytes, stamp }, encoding);
    };
    if (old?.bytes.equals(bytes)) {
      remember(old.stamp);
      return { status: "ok", path, text: "", message: "The file already has that text." };
    }
    if (old && "content" in request && this.seen.hasUnseenChange(id, path, old))
      return refuseFile({ barred: "newer" }, path);
    if (bytes.length > MAX_FILE_BYTES) throw new Problem(`The file would be larger than ${MAX_FILE_BYTES} bytes.`);

    const change = await describeChange(path, before?.text, after);
    const shown = shortenChange(
      newMasker(this.deps).isOn ? await maskChange(change, before?.text ?? "", after) : change,
    );
    const decision = decide(settings, {
      kind: "write-file",
      isSandboxed: await shells.isSandboxed(id),
      isWoken: caller.isWoken,
    });
    if (decision.verdict === "allow") caller.onRuling?.({ by: "mode", why: decision.why });
    else {
      const { answer, reason } = await this.ask(caller, change, "why" in decision ? decision.why : undefined);
      const fault = answer === "nobody-to-ask" && settings.faultOf?.("codeExecution.approvalMode");
      if (fault) throw new Problem(`Writing needs the person's approval, and there is no window to ask in. ${fault}`);
      if (answer !== "approved") return refuseFile({ barred: answer, reason }, path);
      const again = await this.rules.judge(caller.conversation, absolute, "write");
      if ("barred" in again || again.path !== path) return refuseFile({ barred: "changed" }, path);
    }
    await caller.record?.begin(path);
    const written = await this.commit(path, old, bytes, caller.signal);
    if ("barred" in written) return refuseFile(written, path);
    remember(written.stamp);
    const done = `${change.created ? "Created" : "Changed"} the file: +${change.added} -${change.removed} lines.`;
    const guessed = before?.isGuess && !request.encoding ? ` Its encoding was taken to be ${before.codec.name}.` : "";
    return { status: "ok", path, text: "", message: done + guessed, change: shown };
  }

  private refuseMiss(miss: EditMiss, path: string, original: string, request: Request): FileResult {
    const refusal = refuseForFault(miss, path);
    const text = withLineFeeds(original);
    const range =
      miss.reason === "no_match" && "oldText" in request && findNearest(text, withLineFeeds(request.oldText));
    if (!range) return refusal;
    const allowance = { chars: MAX_NEAREST_CHARS, masker: newMasker(this.deps) };
    const page = pageOfFile(text, range, allowance, kindOfFile(path));
    return { ...refusal, nearest: { first_line: range.firstLine, text: page.text }, ...allowance.masker.tally };
  }

  /**
   * Writes unless the person's editor, or another conversation, has saved the file since `old` was read.
   * One at a time, or two conversations could both pass the check and one's edit be lost.
   */
  private commit(
    path: string,
    old: StoredFile | undefined,
    bytes: Buffer,
    signal: AbortSignal,
  ): Promise<{ barred: "changed" | "withdrawn" } | { stamp: string }> {
    return this.commits.add(path, async () => {
      const now = await readPinned(path);
      if (now && old ? !now.bytes.equals(old.bytes) : now !== old) return { barred: "changed" as const };
      if (signal.aborted) return { barred: "withdrawn" as const };
      return { stamp: await writePinned(path, bytes, now, this.temporaries) };
    });
  }

  private ask(caller: Caller, change: FileChange, reason: string | undefined): Promise<CardReply> {
    const { conversation, itemId } = caller;
    const where = { conversationId: conversation.id, itemId, cwd: this.deps.shells.folderFor(conversation) };
    return consult(
      { ...this.deps, ...caller },
      { ...where, action: "write", text: change.path, change, keys: [], terminalName: "Agent", warning: null, reason },
    );
  }
}
