import fuzzysort from "fuzzysort";

/** Of each kind of match, how many are ranked. Ranking a path costs far more than finding it. */
const RANKED_PER_KIND = 100;

/** The paths that have some letters in order. One more letter then costs one look at each, however many came before. */
interface Matches {
  letter: string;
  count: number;
  indexes: Int32Array;
  /** Where the letters end in each path, at the earliest. */
  ends: Int32Array;
  /** The same within its name, or -1. */
  nameEnds: Int32Array;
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
  private readonly nameStarts: Int32Array;
  private readonly all: Matches;
  /** After each letter of the last query. */
  private readonly trail: Matches[] = [];

  /** `lines` has a file on each, those nearest the top first. */
  constructor(lines: string) {
    const files = lines === "" ? [] : lines.split("\n");
    this.paths = foldersOf(files).concat(files);
    this.lowered = this.paths.map((path) => path.toLowerCase());
    this.nameStarts = Int32Array.from(this.lowered, nameStart);
    const count = this.paths.length;
    const indexes = Int32Array.from(this.paths.keys());
    this.all = { letter: "", count, indexes, ends: new Int32Array(count), nameEnds: this.nameStarts };
  }

  /** The best matches first. With no query, what lies at the top. */
  find(query: string, limit: number): string[] {
    const { paths, lowered, nameStarts } = this;
    if (query === "") return paths.filter((_path, index) => nameStarts[index] === 0).slice(0, limit);
    const sought = query.toLowerCase();
    const { count, indexes, nameEnds } = this.matching([...sought]);
    const isNameAlone = !sought.includes("/");
    // In this order: a whole name, a part of a name, a part of a path, letters of a name, letters of a path.
    const kinds: string[][] = [[], [], [], [], []];
    for (let place = 0; place < count; place++) {
      const index = indexes[place] as number;
      const name = nameStarts[index] as number;
      // With that many parts of names, only a name that begins with it can still be shown.
      if (isNameAlone && kinds[1]?.length === RANKED_PER_KIND && nameEnds[place] !== name + sought.length) continue;
      const path = lowered[index] as string;
      const at = path.indexOf(sought);
      const inName = at < 0 || at >= name ? at : path.indexOf(sought, name);
      const end = Math.max(at, inName) + sought.length;
      const isWholeName = at >= 0 && inName <= name && end > name && "./".includes(path.charAt(end));
      const kind = isWholeName ? 0 : inName >= 0 ? 1 : at >= 0 ? 2 : nameEnds[place] !== -1 ? 3 : 4;
      const found = kinds[kind] as string[];
      if (found.length < RANKED_PER_KIND) found.push(paths[index] as string);
    }
    const best: string[] = [];
    for (const found of kinds) {
      if (best.length >= limit) break;
      best.push(
        ...fuzzysort.go(query, found, { limit: limit - best.length, threshold: 0 }).map(({ target }) => target),
      );
    }
    return best;
  }

  private matching(letters: string[]): Matches {
    const { trail } = this;
    const differs = trail.findIndex(({ letter }, place) => letter !== letters[place]);
    if (differs >= 0) trail.length = differs;
    for (const letter of letters.slice(trail.length)) trail.push(this.narrow(trail.at(-1) ?? this.all, letter));
    return trail.at(-1) ?? this.all;
  }

  private narrow(from: Matches, letter: string): Matches {
    const room = (): Int32Array => new Int32Array(from.count);
    const [indexes, ends, nameEnds] = [room(), room(), room()];
    let count = 0;
    for (let place = 0; place < from.count; place++) {
      const index = from.indexes[place] as number;
      const path = this.lowered[index] as string;
      const at = path.indexOf(letter, from.ends[place]);
      if (at < 0) continue;
      const nameEnd = from.nameEnds[place] as number;
      const inName = nameEnd < 0 ? -1 : at >= nameEnd ? at : path.indexOf(letter, nameEnd);
      indexes[count] = index;
      ends[count] = at + letter.length;
      nameEnds[count++] = inName < 0 ? -1 : inName + letter.length;
    }
    return { letter, count, indexes, ends, nameEnds };
  }
}
