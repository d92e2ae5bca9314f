import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../../common/problem.ts";
import { withHostPath } from "../../sandbox/sandbox.ts";

/**
 * Every folder that an agent has been let write. A program left in one is still there when its conversation has gone,
 * so the list is kept, and Tandem takes none of its own programs from them.
 */
export class WritableFolders {
  private readonly known = new Set<string>();

  constructor(private readonly file: string) {}

  /** `env` with a PATH that leads into none of them. `folders` are added to them first. */
  hostEnvironment(env: Record<string, string>, folders: string[] = []): Record<string, string> {
    // Another Tandem process may have added to it.
    for (const line of attempt(() => readFileSync(this.file, "utf8").split("\n")) ?? []) this.known.add(line);
    // A folder with a line break in its name is on no PATH worth keeping, and counts for this run alone.
    const fresh = folders.filter((folder) => !this.known.has(folder) && !folder.includes("\n"));
    for (const folder of folders) this.known.add(folder);
    if (fresh.length > 0)
      attempt(() => {
        mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
        appendFileSync(this.file, `${fresh.join("\n")}\n`, { mode: 0o600 });
      });
    return withHostPath(env, [...this.known]);
  }
}
