import { resolve } from "node:path";
import type { FileChange, FileResult } from "../../protocol/files.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Workplace } from "../agent-shell.ts";
import type { Verdict } from "../approvals.ts";
import { expandHome } from "../folders.ts";
import { decodeText, encodeText } from "../text-encoding.ts";
import type { Caller } from "./caller.ts";
import { describeChange, maskChange, shortenChange } from "./file-change.ts";
import { type LineRange, pageOfFile } from "./file-page.ts";
import { refuseFile, refuseForFault } from "./file-refusals.ts";
import { MASK } from "./masker.ts";
import { type AccessParts, mustAsk, newMasker } from "./parts.ts";
import { readPinned, type StoredFile, writePinned } from "./pinned-file.ts";
import { Queues } from "./queues.ts";
import { type Replacement, replaceText, withEndingsOf, withLineFeeds } from "./text-edit.ts";

/** Gives a file's new text from its old, which is undefined if there is no file. Undefined means that one is needed. */
type Rewrite = (before: string | undefined) => string | undefined;

/** The part of the door through which an agent reads and writes files. */
export class Files {
  private readonly queues = new Queues();
  private readonly commits = new Queues();

  constructor(private readonly parts: AccessParts) {}

  async read(conversation: Workplace, named: string, range: LineRange): Promise<FileResult> {
    const absolute = this.locate(conversation, named);
    try {
      const verdict = await this.parts.fileRules.judge(conversation, absolute, "read");
      if ("barred" in verdict) return refuseFile(verdict, absolute);
      const file = await readPinned(verdict.path);
      const decoded = file && decodeText(file.bytes);
      if (!decoded) return refuseFile({ barred: file ? "binary" : "missing" }, absolute);
      return { path: verdict.path, ...pageOfFile(withLineFeeds(decoded.text), range, newMasker(this.parts)) };
    } catch (error) {
      return refuseForFault(error, absolute);
    }
  }

  write(caller: Caller, named: string, content: string): Promise<FileResult> {
    return this.enqueue(caller, named, content, (before) => withEndingsOf(before ?? "", content));
  }

  edit(caller: Caller, named: string, replacement: Replacement): Promise<FileResult> {
    return this.enqueue(caller, named, `${replacement.oldText}\n${replacement.newText}`, (before) =>
      before === undefined ? undefined : replaceText(before, replacement),
    );
  }

  private locate(conversation: Workplace, named: string): string {
    return resolve(this.parts.shells.folderFor(conversation), expandHome(named));
  }

  /** Writes to one file go in order, so that each starts from the last one's text. */
  private async enqueue(caller: Caller, named: string, given: string, rewrite: Rewrite): Promise<FileResult> {
    const absolute = this.locate(caller.conversation, named);
    if (given.includes(MASK)) return refuseFile({ barred: "contains-mask" }, absolute);
    const key = `${caller.conversation.id} ${absolute}`;
    return this.queues.add(key, () =>
      this.change(caller, absolute, rewrite).catch((error: unknown) => refuseForFault(error, absolute)),
    );
  }

  private async change(caller: Caller, absolute: string, rewrite: Rewrite): Promise<FileResult> {
    const { fileRules, shells } = this.parts;
    const verdict = await fileRules.judge(caller.conversation, absolute, "write");
    if ("barred" in verdict) return refuseFile(verdict, absolute);
    const { path } = verdict;
    const old = await readPinned(path);
    const before = old && decodeText(old.bytes);
    if (old && !before) return refuseFile({ barred: "binary" }, path);
    if (old && (old.mode & 0o200) === 0) return refuseFile({ barred: "read-only" }, path);
    const after = rewrite(before?.text);
    if (after === undefined) return refuseFile({ barred: "missing" }, path);
    if (after === before?.text) return { status: "ok", path, text: "", message: "The file already has that text." };
    const bytes = encodeText({ text: after, encoding: before?.encoding ?? "utf8" });
    if (bytes.length > MAX_FILE_BYTES) throw new Problem(`The file would be larger than ${MAX_FILE_BYTES} bytes.`);

    const change = await describeChange(path, before?.text, after);
    const shown = shortenChange(
      newMasker(this.parts).isOn ? await maskChange(change, before?.text ?? "", after) : change,
    );
    // Where commands ask, so do writes: what is written there can run unconfined with the next approved command.
    if (mustAsk(this.parts, await shells.isSandboxed(caller.conversation.id))) {
      const answer = await this.ask(caller, change);
      if (answer !== "approved") return refuseFile({ barred: answer }, path);
      const again = await fileRules.judge(caller.conversation, absolute, "write");
      if ("barred" in again || again.path !== path) return refuseFile({ barred: "changed" }, path);
    }
    const barred = await this.commit(path, old, bytes, caller.signal);
    if (barred) return refuseFile({ barred }, path);
    return {
      status: "ok",
      path,
      text: "",
      message: `${change.created ? "Created" : "Changed"} the file: +${change.added} -${change.removed} lines.`,
      change: shown,
    };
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
  ): Promise<"changed" | "withdrawn" | undefined> {
    return this.commits.add(path, async () => {
      const now = await readPinned(path);
      if (now && old ? !now.bytes.equals(old.bytes) : now !== old) return "changed" as const;
      if (signal.aborted) return "withdrawn" as const;
      await writePinned(path, bytes, now);
      return undefined;
    });
  }

  private ask({ conversation, itemId, signal }: Caller, change: FileChange): Promise<Verdict> {
    const where = { conversationId: conversation.id, itemId, cwd: this.parts.shells.folderFor(conversation) };
    return this.parts.approvals.ask(
      { ...where, action: "write", text: change.path, change, keys: [], terminalName: "Agent", warning: null },
      signal,
    );
  }
}
