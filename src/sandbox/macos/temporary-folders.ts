import { mkdirSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { isAlive } from "../../common/is-alive.ts";
import { entryAt, isWithin, namesIn } from "../paths.ts";
import { removeFolder } from "../remove-folder.ts";

const PREFIX = "tandem.";
const NAME = /^tandem\.(\d+)\.\w{6}$/;

/** One conversation's, each with the same name. */
export interface MacFolders {
  name: string;
  /** Its TMPDIR. */
  temporary: string;
  /** Written by the host alone. */
  provided: string;
  /** In the user's folders under /var/folders, where the system's own programs go whatever TMPDIR says. */
  perUser: string[];
}

function isOwn(folder: string): boolean {
  const entry = entryAt(folder);
  return entry?.isDirectory() === true && entry.uid === process.getuid?.();
}

/**
 * The sandboxes' temporary folders. macOS cannot mount one at /tmp, and Tandem's own folder will not do: its path has
 * a space, and is too long for a socket's 104 bytes.
 */
export class TemporaryFolders {
  /** The names that each has had, the present one first. */
  private readonly byScratch = new Map<string, string[]>();
  private readonly parents: string[];

  /** Also removes, in the background, what killed processes left. */
  constructor(
    private readonly shared: string,
    private readonly perUser: string[],
  ) {
    this.parents = [shared, ...perUser];
    for (const parent of this.parents) {
      for (const name of namesIn(parent)) {
        const pid = NAME.exec(name)?.[1];
        if (pid && !isAlive(Number(pid)) && isOwn(join(parent, name))) void removeFolder(join(parent, name));
      }
    }
  }

  /** How the paths of all such folders begin, another Tandem's too. */
  get prefixes(): string[] {
    return this.parents.map((parent) => join(parent, PREFIX));
  }

  /** The same for as long as `scratch` lasts. The system clears out what is unused, and another user could then take the name. */
  of(scratch: string): MacFolders {
    const names = this.byScratch.get(scratch) ?? [];
    const [known] = names;
    const isKept = known !== undefined && isOwn(join(this.shared, known));
    const name = isKept ? known : basename(mkdtempSync(join(this.shared, `${PREFIX}${process.pid}.`)));
    if (!isKept) this.byScratch.set(scratch, [name, ...names]);
    const temporary = join(this.shared, name, "tmp");
    const provided = join(this.shared, name, "host");
    const perUser = this.perUser.map((parent) => join(parent, name));
    for (const folder of [temporary, provided, ...perUser]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    return { name, temporary, provided, perUser };
  }

  /** Removes those of every scratch folder in `root`. */
  async discard(root: string): Promise<void> {
    const ended = [...this.byScratch].filter(([scratch]) => isWithin(scratch, root));
    for (const [scratch] of ended) this.byScratch.delete(scratch);
    const names = ended.flatMap(([, own]) => own);
    const folders = names.flatMap((name) => this.parents.map((parent) => join(parent, name)));
    await Promise.all(folders.filter(isOwn).map(removeFolder));
  }
}
