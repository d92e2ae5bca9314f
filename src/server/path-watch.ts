import { type BigIntStats, type FSWatcher, statSync, watch } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname } from "node:path";

/** An install or a build changes a folder thousands of times. */
const GATHER_MS = 250;
/** A watch stays with its folder when that is deleted or moved. Nothing announces another folder under the same name. */
const REPLACEMENT_POLL_MS = 500;

export interface WatchedPaths {
  /** Reported when an entry comes or goes. */
  folders: string[];
  /** Reported when written, replaced or removed. */
  files: string[];
}

interface Watch {
  /** What is reported. */
  path: string;
  folder: string;
  matters(event: string, name: string | null): boolean;
  /** Of the folder that `watcher` is on. Undefined if there is none. */
  identity?: string;
  watcher?: FSWatcher;
}

/** A new folder often gets the number of the one that was just deleted. */
function identityOf({ dev, ino, birthtimeNs }: BigIntStats): string {
  return `${dev} ${ino} ${birthtimeNs}`;
}

/** Tells one window which of the folders and files that it shows have changed. */
export class PathWatch {
  private watches: Watch[] = [];
  private readonly changed = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private poll: NodeJS.Timeout | undefined;

  constructor(private readonly report: (paths: string[]) => void) {}

  watch({ folders, files }: WatchedPaths): void {
    const old = this.watches;
    const wanted: Watch[] = [
      ...folders.map((path): Watch => ({ path, folder: path, matters: (event) => event === "rename" })),
      // An editor saves by replacing the file, which ends a watch on the file itself.
      ...files.map(
        (path): Watch => ({ path, folder: dirname(path), matters: (_event, name) => name === basename(path) }),
      ),
    ];
    // One that goes on keeps its identity, so that a replacement which it has yet to see is still reported.
    this.watches = wanted.map(
      (one) => old.find(({ path, folder }) => path === one.path && folder === one.folder) ?? this.start(one),
    );
    for (const one of old) if (!this.watches.includes(one)) one.watcher?.close();
    this.pollSoon();
  }

  dispose(): void {
    this.watch({ folders: [], files: [] });
    clearTimeout(this.timer);
    clearTimeout(this.poll);
  }

  private start(one: Watch): Watch {
    one.watcher?.close();
    one.identity = one.watcher = undefined;
    try {
      one.identity = identityOf(statSync(one.folder, { bigint: true }));
      one.watcher = watch(one.folder, (event, name) => one.matters(event, name) && this.note(one.path));
      one.watcher.on("error", () => {});
    } catch {
      // It is gone, or the system has no watch to spare. The window still reads it whenever it is opened.
    }
    return one;
  }

  private pollSoon(): void {
    if (this.watches.length > 0) this.poll ??= setTimeout(() => this.followReplacements(), REPLACEMENT_POLL_MS);
  }

  private async followReplacements(): Promise<void> {
    for (const one of this.watches) {
      const identity = await stat(one.folder, { bigint: true }).then(identityOf, () => undefined);
      if (identity !== one.identity && this.watches.includes(one)) this.note(this.start(one).path);
    }
    this.poll = undefined;
    this.pollSoon();
  }

  private note(path: string): void {
    this.changed.add(path);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.report([...this.changed]);
      this.changed.clear();
    }, GATHER_MS);
  }
}
