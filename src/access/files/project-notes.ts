import { basename, dirname, join, relative, resolve } from "node:path";
import type { Workplace } from "../../dock/agent-shells/agent-shells.ts";
import type { FileResult } from "../../protocol/files.ts";
import { entryAt, gitDirectoryOf, readText, realPath } from "../../sandbox/sandbox.ts";
import type { Caller } from "../caller.ts";
import type { AccessDeps } from "../deps.ts";
import type { Files } from "./files.ts";
import { notesFilesFor } from "./notes-files.ts";
import { currentStamp } from "./pinned-file.ts";

const WHOLE = { firstLine: 1, lines: Number.POSITIVE_INFINITY };
/** Of the notes that come with one result. Longer ones are only named. */
const MAX_NESTED_BYTES = 20_000;
/** Of what a client keeps of a result. */
const NOTES_SHARE = 1 / 3;
const MAX_REMEMBERED_CONVERSATIONS = 50;
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
};

function introduce(what: string, { status, text, message }: FileResult): string {
  if (status !== "ok") return `The project's ${what} could not be read: ${message}`;
  if (text.trim() === "") return "";
  const lead = `The project's ${what} follows. Work by it, unless the person or Tandem's rules say otherwise.`;
  return `${lead}\n\n${text}${message ? `\n[${message}]` : ""}`;
}

/** What a project tells an agent: its AGENTS.md or CLAUDE.md files, and where its repository stands. */
export class ProjectNotes {
  /** By conversation, each version of a file of notes that its agent has had in this turn. */
  private readonly told = new Map<string, Set<string>>();

  constructor(
    private readonly deps: AccessDeps,
    private readonly files: Files,
  ) {}

  /** The notes from the repository's root down to the conversation's folder. A turn begins with them. */
  async forTurn(conversation: Workplace): Promise<string[]> {
    this.forgetTold(conversation.id);
    const folder = this.folderOf(conversation);
    const top = gitDirectoryOf(folder)?.top ?? folder;
    const notes: string[] = [];
    for (const path of notesFilesFor(top, folder)) {
      // Those above the folder are held to the same rules, with the repository in the folder's place.
      const reader = dirname(path) === folder ? conversation : { id: conversation.id, folder: top };
      const what = reader === conversation ? basename(path) : `${basename(path)} in ${JSON.stringify(dirname(path))}`;
      notes.push(introduce(what, await this.files.read(reader, path, WHOLE)));
    }
    return notes.filter(Boolean);
  }

  /** Call when the results that brought notes may have been cut or summarised, so that they come again. */
  forgetTold(conversationId: string): void {
    this.told.delete(conversationId);
  }

  /** Carries out a call on a file. Its result brings the notes between the folder and that file, once in a turn. */
  async around(
    { conversation, resultLimit }: Pick<Caller, "conversation" | "resultLimit">,
    named: string,
    call: (resultLimit: Caller["resultLimit"]) => Promise<FileResult>,
  ): Promise<FileResult> {
    const told = this.toldIn(conversation.id);
    const room = Math.min(MAX_NESTED_BYTES, (resultLimit?.bytes ?? Number.POSITIVE_INFINITY) * NOTES_SHARE);
    const path = realPath(this.files.locate(conversation, named));
    const { notes, versions } = await this.below(conversation, path, room, told);
    const result = await call(
      resultLimit && {
        bytes: resultLimit.bytes - Buffer.byteLength(notes),
        lines: resultLimit.lines && resultLimit.lines - notes.split("\n").length + 1,
      },
    );
    if (result.status !== "ok" || notes === "") return result;
    for (const version of versions) told.add(version);
    return { ...result, notes };
  }

  /** The same after a write, which must not wait for them: writes to one file go in the order of their calls. */
  async addTo(caller: Caller, result: FileResult): Promise<FileResult> {
    return result.status === "ok" ? this.around(caller, result.path, async () => result) : result;
  }

  /** The notes below the conversation's folder that hold for the file at this real path. */
  async below(
    conversation: Workplace,
    path: string,
    room = MAX_NESTED_BYTES,
    told = new Set<string>(),
  ): Promise<{ notes: string; versions: string[] }> {
    const folder = this.folderOf(conversation);
    const untold = notesFilesFor(folder, dirname(path))
      .filter((file) => dirname(file) !== folder && file !== path)
      .map((file) => ({ file, version: `${file} ${currentStamp(realPath(file))}` }))
      .filter(({ version }) => !told.has(version));
    const notes: string[] = [];
    for (const { file } of untold) {
      const what = `${JSON.stringify(relative(folder, file))}, for the files in its folder,`;
      const whole = introduce(what, await this.files.read(conversation, file, WHOLE, undefined, undefined, true));
      const fits = Buffer.byteLength([...notes, whole].join("")) <= room;
      notes.push(fits ? whole : `The project's ${what} is long. Read it with file_read, and work by it.`);
    }
    return { notes: notes.filter(Boolean).join("\n\n"), versions: untold.map(({ version }) => version) };
  }

  /** Read from git's files. Running git here, outside the sandbox, would run whatever the repository's config names. */
  repositoryState(conversation: Workplace): string {
    const found = gitDirectoryOf(this.folderOf(conversation));
    if (!found) return "The folder is in no git repository.";
    // A worktree has a HEAD of its own.
    const [, pointer] = /^gitdir: (.+)/.exec(readText(join(found.top, ".git"))) ?? [];
    const directory = pointer ? resolve(found.top, pointer) : found.directory;
    const head = readText(join(directory, "HEAD"));
    const [, branch] = /^ref: refs\/heads\/([^\s.]\S{0,200})/.exec(head) ?? [];
    const where = branch
      ? `, on the branch ${JSON.stringify(branch)}`
      : head.startsWith("ref:")
        ? ""
        : ", with a detached HEAD";
    const [, action] = Object.entries(UNDER_WAY).find(([name]) => entryAt(join(directory, name))) ?? [];
    return `The folder is in a git repository${where}${action ? `, in the middle of a ${action}` : ""}.`;
  }

  private folderOf(conversation: Workplace): string {
    const chosen = this.deps.shells.folderFor(conversation);
    // The person's choice was a real path. If it is not now, the file rules must see that it has been redirected.
    return chosen === conversation.folder ? chosen : realPath(chosen);
  }

  private toldIn(conversationId: string): Set<string> {
    const told = this.told.get(conversationId) ?? new Set();
    this.told.set(conversationId, told);
    if (this.told.size > MAX_REMEMBERED_CONVERSATIONS) this.told.delete(this.told.keys().next().value as string);
    return told;
  }
}
