import { type FSWatcher, statfsSync, watch } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt } from "../common/problem.ts";
import { foldersAbove, type Key } from "./state.ts";

/** ext4, btrfs, XFS, ZFS, F2FS, bcachefs, tmpfs and overlayfs. Others, such as NFS and WSL's drives, keep changes quiet. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x1021994, 0x794c7630];
/** The person's editor needs watches too, and the system limits them. */
const MAX_WATCHES = 20_000;
/** The kernel drops events once 16,384 are waiting, and Node does not pass that on. */
const TRUSTED_EVENTS = 4000;

/** Of all folders, since they share the kernel's queue. */
let eventCount = 0;

/**
 * Which folders need another look. Linux queues an event before the write that caused it returns, so once a command
 * has ended, all that it did is known. Other systems report late, and there every folder is looked at every time.
 */
export class FolderWatch {
  private readonly watchers = new Map<Key, FSWatcher>();
  private touched = new Set<Key>();
  private countedTo = eventCount;
  private isComplete = false;

  /** Begins a look at every folder. */
  restart(root: string): void {
    const type = process.platform === "linux" ? attempt(() => statfsSync(root).type) : undefined;
    this.isComplete = LOCAL_FILE_SYSTEMS.includes(type ?? 0);
  }

  /** Call before the folder is listed. It is watched anew, since it may be another of the same name. */
  add(key: Key, path: Buffer, isOnSameDevice: boolean): void {
    if (!this.isComplete) return;
    if (!isOnSameDevice || this.watchers.size > MAX_WATCHES) return this.stop();
    const note = (): void => {
      eventCount++;
      this.touched.add(key);
    };
    try {
      const watcher = watch(path, { persistent: false }, note).on("error", () => this.stop());
      this.watchers.get(key)?.close();
      this.watchers.set(key, watcher);
    } catch {
      this.stop();
    }
  }

  remove(key: Key): void {
    this.watchers.get(key)?.close();
    this.watchers.delete(key);
  }

  /** The folders touched since the last call, with those above them. Undefined if that is not known. */
  async takeStale(): Promise<Set<Key> | undefined> {
    // The event loop polls between the two, and so reads all that the kernel has queued.
    await nextTurn();
    await nextTurn();
    const { touched, countedTo } = this;
    this.touched = new Set();
    this.countedTo = eventCount;
    if (!this.isComplete || eventCount - countedTo > TRUSTED_EVENTS) return undefined;
    return new Set([...touched].flatMap((key) => [key, ...foldersAbove(key), ""]));
  }

  stop(): void {
    this.isComplete = false;
    for (const key of this.watchers.keys()) this.remove(key);
  }
}
