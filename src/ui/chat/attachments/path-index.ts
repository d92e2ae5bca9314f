import fuzzysort from "fuzzysort";

/** Of each kind of match, how many are ranked. Ranking a path costs far more than finding it. */
const RANKED_PER_KIND = 100;

function hasInOrder(text: string, letters: string[], from: number): boolean {
  let at = from - 1;
  for (const letter of letters) {
    at = text.indexOf(letter, at + 1);
    if (at < 0) return false;
  }
  return true;
}

function nameStart(path: string): number {
  return path.lastIndexOf("/", path.length - 2) + 1;
}

/** The folders that hold these files, each with a slash at its end. */
function foldersOf(files: string[]): string[] {
  const folders = new Set<string>();
  const add = (folder: string): void => {
    if (folder === "" || folders.has(folder)) return;
    add(folder.slice(0, nameStart(folder)));
    folders.add(folder);
  };
  for (const file of files) add(file.slice(0, nameStart(file)));
  return [...folders];
}

/** A project's files and folders, to be found by a few of their letters. */
export class PathIndex {
  private readonly paths: string[];
  private readonly lowered: string[];
  private readonly nameStarts: number[];
  /** One more letter can only match some of these. */
  private last: { sought: string; matches: number[] } | undefined;

  /** `lines` has a file on each, those nearest the top first. */
  constructor(lines: string) {
    const files = lines === "" ? [] : lines.split("\n");
    this.paths = foldersOf(files).concat(files);
    this.lowered = this.paths.map((path) => path.toLowerCase());
    this.nameStarts = this.lowered.map(nameStart);
  }

  /** The best matches first. With no query, what lies at the top. */
  find(query: string, limit: number): string[] {
    const { paths, lowered, nameStarts } = this;
    if (query === "") return paths.filter((_path, index) => nameStarts[index] === 0).slice(0, limit);
    const sought = query.toLowerCase();
    const letters = [...sought];
    // In this order: a whole name, a part of a name, a part of a path, letters of a name, letters of a path.
    const kinds: string[][] = [[], [], [], [], []];
    const { last } = this;
    const matches: number[] = [];
    for (const index of last && sought.startsWith(last.sought) ? last.matches : lowered.keys()) {
      const path = lowered[index] as string;
      const at = path.indexOf(sought);
      if (at < 0 && !hasInOrder(path, letters, 0)) continue;
      matches.push(index);
      const name = nameStarts[index] as number;
      const inName = at < 0 || at >= name ? at : path.indexOf(sought, name);
      const end = Math.max(at, inName) + sought.length;
      const isWholeName = at >= 0 && inName <= name && end > name && "./".includes(path.charAt(end));
      const kind = isWholeName ? 0 : inName >= 0 ? 1 : at >= 0 ? 2 : hasInOrder(path, letters, name) ? 3 : 4;
      const found = kinds[kind] as string[];
      if (found.length < RANKED_PER_KIND) found.push(paths[index] as string);
    }
    this.last = { sought, matches };
    const best: string[] = [];
    for (const found of kinds) {
      if (best.length >= limit) break;
      best.push(
        ...fuzzysort.go(query, found, { limit: limit - best.length, threshold: 0 }).map(({ target }) => target),
      );
    }
    return best;
  }
}
