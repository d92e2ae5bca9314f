import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { attempt, Problem } from "../common/problem.ts";
import { type Disk, type InFolder, Pace, readContent } from "./disk.ts";
import { causeOf, codeOf } from "./faults.ts";
import { type GitObjects, oidOf } from "./git-objects.ts";
import { ABSENT, type Change, type Content, hasContent, type Key, nameOf, parentOf, type State } from "./state.ts";

const OWNERS_RIGHTS = 0o700;

const temporaryName = (undoId: string): Key => `.tandem-${undoId}.tmp`;

/** Whether what is there has to go before the new thing can take its place. A file is replaced in one step. */
function needsRemoval({ before, after }: Change): boolean {
  return before.kind !== "absent" && (after.kind === "absent" || hasContent(before) !== hasContent(after));
}

/** Only what a checkpoint holds may be replaced or deleted, and somebody may have saved the file since that was taken. */
function assertStill(path: Buffer, state: State): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const isAsRecorded = hasContent(state)
    ? stats?.isSymbolicLink() === (state.kind === "link") &&
      oidOf(readContent(path, state.kind, state.size)) === state.oid
    : !stats;
  if (!isAsRecorded) throw new Problem("it has just been changed");
}

/** Makes an undo's changes. Each file is replaced whole or not at all, and one that fails holds up no other. */
export class Restore {
  /** By path, why it was not restored. */
  readonly failures = new Map<Key, string>();
  /** Folders that stay because of other files in them. */
  readonly kept = new Set<Key>();
  private readonly pace = new Pace();

  constructor(
    private readonly disk: Disk,
    private readonly objects: GitObjects,
    private readonly undoId: string,
  ) {}

  async run(changes: Change[]): Promise<void> {
    const downwards = changes.toSorted((a, b) => (a.key < b.key ? -1 : 1));
    const upwards = downwards.toReversed();
    // A folder that the agent made read-only has to let its files be restored.
    for (const { key, before } of downwards)
      if (before.kind === "folder") attempt(() => this.setFolderMode(key, before.mode | OWNERS_RIGHTS));
    for (const change of upwards.filter(needsRemoval)) await this.step(change, () => this.remove(change));
    for (const change of downwards) {
      const { key, before, after } = change;
      if (after.kind === "folder" && before.kind !== "folder")
        await this.step(change, () => this.makeFolder(key, after.mode | OWNERS_RIGHTS));
    }
    await this.writeAll(downwards);
    for (const change of upwards) {
      const { key, before, after } = change;
      if (after.kind === "folder") await this.step(change, () => this.setFolderMode(key, after.mode));
      else if (before.kind === "folder" && (this.kept.has(key) || this.failures.has(key)))
        attempt(() => this.setFolderMode(key, before.mode));
    }
  }

  /** After a kill. */
  removeTemporaries(changes: Change[]): void {
    for (const folder of new Set(changes.map(({ key }) => parentOf(key))))
      attempt(() => this.disk.inFolder(folder, (at) => unlinkSync(at(temporaryName(this.undoId)))));
  }

  private async step({ key }: Change, act: () => void): Promise<void> {
    if (this.pace.isDue) await this.pace.rest();
    try {
      if (!this.failures.has(key)) act();
    } catch (error) {
      this.failures.set(key, causeOf(error));
    }
  }

  private remove({ key, before, after }: Change): void {
    this.disk.inFolder(parentOf(key), (at) => {
      const path = at(nameOf(key));
      if (before.kind !== "folder") {
        assertStill(path, before);
        return unlinkSync(path);
      }
      try {
        rmdirSync(path);
      } catch (error) {
        if (codeOf(error) !== "ENOTEMPTY" || after.kind !== "absent") throw error;
        this.kept.add(key);
      }
    });
  }

  /** With any that are missing above it. */
  private makeFolder(key: Key, mode?: number): void {
    if (lstatSync(this.disk.pathOf(key), { throwIfNoEntry: false })) return;
    if (key === "") return mkdirSync(this.disk.root);
    this.makeFolder(parentOf(key));
    this.disk.inFolder(parentOf(key), (at) => mkdirSync(at(nameOf(key)), mode));
  }

  private setFolderMode(key: Key, mode: number): void {
    if (process.platform === "win32") return;
    this.disk.inFolder(parentOf(key), (at) => {
      const descriptor = openSync(at(nameOf(key)), constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
      try {
        fchmodSync(descriptor, mode);
      } finally {
        closeSync(descriptor);
      }
    });
  }

  private async writeAll(changes: Change[]): Promise<void> {
    const writes = changes.flatMap((change) => (hasContent(change.after) ? { change, content: change.after } : []));
    const contents = this.objects.readEach(writes.map(({ content }) => content));
    let fault = "";
    for (const { change, content } of writes) {
      const next = await contents.next().catch((error: unknown) => {
        fault = causeOf(error);
      });
      await this.step(change, () => {
        const bytes = next?.value;
        if (!bytes) throw new Problem(fault);
        const folder = parentOf(change.key);
        this.makeFolder(folder);
        this.disk.inFolder(folder, (at) => this.write(at, change, content, bytes));
      });
    }
  }

  private write(at: InFolder, change: Change, { kind, mode }: Content, bytes: Buffer): void {
    const [path, temporary] = [at(nameOf(change.key)), at(temporaryName(this.undoId))];
    try {
      if (kind === "link") symlinkSync(bytes, temporary);
      else {
        const { uid, gid } = lstatSync(path, { throwIfNoEntry: false }) ?? lstatSync(at("."));
        const descriptor = openSync(temporary, "wx", 0o600);
        try {
          writeFileSync(descriptor, bytes);
          // Only root can give a file away, and only root needs to.
          attempt(() => fchownSync(descriptor, uid, gid));
          fchmodSync(descriptor, mode);
        } finally {
          closeSync(descriptor);
        }
      }
      assertStill(path, needsRemoval(change) ? ABSENT : change.before);
      renameSync(temporary, path);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  }
}
