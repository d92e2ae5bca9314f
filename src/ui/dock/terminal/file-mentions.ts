interface FileMention {
  path: string;
  line: number | undefined;
  /** Of the whole mention in the text, its position included. */
  offset: number;
  length: number;
}

const QUOTED = String.raw`"(?<double>[^"]+)"|(?<!\w)'(?<single>[^']+)'`;
const BARE = String.raw`(?<bare>(?:file://)?(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{N}\p{M}_.~@%+\-/\\$]*[\p{L}\p{N}\p{M}_])`;
/** As in `a.c:3:7`, `a.ts(3,7)`, `"a.py", line 3` and `a.sh: line 3`. */
const POSITION = String.raw`(?::(?<colon>\d+)(?::\d+)?|\((?<bracket>\d+)(?:, ?\d+)?\)|[,:]? line (?<word>\d+))?`;
const PATTERNS = [QUOTED, BARE].map((name) => new RegExp(`(?:${name})${POSITION}`, "gu"));
const MAX_PATH_CHARS = 1024;

export function pathOfFileUrl(url: string): string {
  const path = url.replace(/^file:\/\/[^/]*(?:\/(?=[A-Za-z]:))?/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Whatever in a line could name a file, the quoted first. Only the host can tell which do. */
export function findFileMentions(text: string): FileMention[] {
  return PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ groups = {}, index, 0: whole }) => {
    const name = groups.double ?? groups.single ?? groups.bare ?? "";
    const line = Number(groups.colon ?? groups.bracket ?? groups.word) || undefined;
    const path = name.startsWith("file://") ? pathOfFileUrl(name) : name;
    return path.length > MAX_PATH_CHARS ? [] : { path, line, offset: index, length: whole.length };
  });
}
