import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { attempt, Problem } from "../../common/problem.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { isWithin, realPath } from "../../sandbox/sandbox.ts";

const MAX_ENTRIES = 5000;
/** These run nothing, and an agent rewrites them whenever the person answers "always" in its own program. */
const HARMLESS_KEYS = ["$schema", "permissions", "model"];

/** A project's files that make an agent run programs outside the sandbox. */
export interface AgentSetUp {
  /** Those of the agent's places that hold something. */
  paths: string[];
  /** Stands for the folder and all that the files hold. */
  digest: string;
}

/** All in the file that could run something, or reach out of the folder. */
function substanceOf(path: string, bytes: Buffer): Buffer | string {
  const json: unknown = path.endsWith(".json") && attempt(() => JSON.parse(new TextDecoder().decode(bytes)));
  if (typeof json !== "object" || json === null) return bytes;
  // These widen what Claude Code attaches to a message by itself.
  const folders: unknown = Object(Reflect.get(json, "permissions")).additionalDirectories;
  const entries = Object.entries(json).filter(([key]) => !HARMLESS_KEYS.includes(key));
  if (folders) entries.push(["additionalDirectories", folders]);
  return entries.length > 0 ? JSON.stringify(entries) : "";
}

async function survey(folder: string, places: readonly string[]): Promise<AgentSetUp> {
  const hash = createHash("sha256").update(folder);
  const paths = new Set<string>();
  const folders = new Set<string>();
  let entries = 0;
  const visit = async (place: string, path: string): Promise<void> => {
    if (++entries > MAX_ENTRIES)
      throw new Problem(`${join(folder, place)} holds over ${MAX_ENTRIES} files, which is more than Tandem checks.`);
    // What Tandem cannot read, the agent cannot either.
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isDirectory()) {
      // Symlinks may go round in a circle.
      if (folders.has(realPath(path))) return;
      folders.add(realPath(path));
      const names = await readdir(path).catch(() => []);
      for (const name of names.sort()) if (name !== "node_modules") await visit(place, join(path, name));
    } else if (stats) {
      const isRead = stats.isFile() && stats.size <= MAX_FILE_BYTES;
      const substance = isRead ? substanceOf(path, await readFile(path).catch(() => Buffer.of())) : `${stats.ctimeMs}`;
      if (substance.length === 0) return;
      paths.add(place);
      hash.update(`\0${path}\0${substance.length}\0`).update(substance);
    }
  };
  for (const place of places) await visit(place, join(folder, place));
  return { paths: [...paths], digest: hash.digest("hex") };
}

/**
 * An agent runs the hooks, plugins and servers that a project's files name, and over the protocol it asks nobody.
 * Those files may come from a stranger, or have been written in the sandbox, so the person allows each version.
 */
export class AgentSetUps {
  constructor(private readonly records: string) {}

  /** What is at these places in the folder, unless that is nothing or has been allowed. */
  async findUnallowed(folder: string, places: readonly string[]): Promise<AgentSetUp | undefined> {
    // There they are the person's own settings, and no sandbox writes them.
    if (realPath(folder) === realPath(homedir())) return undefined;
    return this.unlessAllowed(await survey(folder, places));
  }

  /** The same for those of these files that are symlinks out of the folder. An agent may send them to its model. */
  findUnallowedLinks(folder: string, names: readonly string[]): AgentSetUp | undefined {
    const root = realPath(folder);
    const links = names
      .map((name) => ({ name, target: realPath(join(root, name)) }))
      .filter(({ target }) => !isWithin(target, root));
    const digest = createHash("sha256")
      .update(JSON.stringify([root, links]))
      .digest("hex");
    return this.unlessAllowed({ paths: links.map(({ name, target }) => `${name} (to ${target})`), digest });
  }

  /** Only the window may call this. */
  allow(digest: string): void {
    if (!/^[0-9a-f]{64}$/.test(digest)) throw new Problem("That does not name a project's set-up.");
    mkdirSync(this.records, { recursive: true });
    writeFileSync(join(this.records, digest), "");
  }

  private unlessAllowed(found: AgentSetUp): AgentSetUp | undefined {
    return found.paths.length === 0 || existsSync(join(this.records, found.digest)) ? undefined : found;
  }
}
