interface FileMention {
  path: string;
  line: number | undefined;
  /** Where it names a range of lines. */
  lastLine: number | undefined;
  /** Of the whole mention in the text, its position included. */
  offset: number;
  length: number;
}

export type LineMention = FileMention & { line: number };

const QUOTED = String.raw`"(?<double>[^"]+)"|(?<!\w)'(?<single>[^']+)'`;
const BARE = String.raw`(?<bare>(?:file://)?(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{N}\p{M}_.~@%+\-/\\$]*[\p{L}\p{N}\p{M}_])`;
/** As in `a.c:3:7`, `a.c:3-9`, `a.c:3:7-9:1` and `a.c#L3-L9`. In `a.c:3:7-9` the range is of columns. */
const AFTER_COLON = String.raw`(?::L?|#L)(?<colon>\d+)(?::\d+(?:[-–](?<lastWithColumn>\d+):\d+|[-–]\d+)?|[-–]L?(?<last>\d+))?`;
/** Also as in `a.ts(3,7)`, `"a.py", line 3` and `a.sh: line 3`. */
const POSITION = String.raw`(?:${AFTER_COLON}|\((?<bracket>\d+)(?:, ?\d+)?\)|[,:]? line (?<word>\d+))`;
const PATTERNS = [QUOTED, BARE].map((name) => new RegExp(`(?:${name})${POSITION}?`, "gu"));
const WHOLE = new RegExp(`^(?<bare>(?:[A-Za-z]:(?=[\\\\/]))?[^\\s:"'][^:"']*?)${POSITION}$`, "u");
const MAX_PATH_CHARS = 1024;
/** A folder, an extension, or a capital as in Makefile. That rules out `12:30`, `1.5:1` and `localhost:3000`. */
const LIKE_A_FILE = /\p{L}[^/\\]*[/\\]|[/\\.]\p{L}|^\p{Lu}/u;

export function pathOfFileUrl(url: string): string {
  const path = url.replace(/^file:\/\/[^/]*(?:\/(?=[A-Za-z]:))?/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function mentionOf({ groups = {}, index, 0: whole }: RegExpExecArray): FileMention[] {
  const name = groups.double ?? groups.single ?? groups.bare ?? "";
  const line = Number(groups.colon ?? groups.bracket ?? groups.word) || undefined;
  const last = Number(groups.last ?? groups.lastWithColumn);
  const lastLine = line && last > line ? last : undefined;
  const path = name.startsWith("file://") ? pathOfFileUrl(name) : name;
  return path.length > MAX_PATH_CHARS ? [] : [{ path, line, lastLine, offset: index, length: whole.length }];
}

/** Whatever in a line could name a file, the quoted first. Only the host can tell which do. */
export function findFileMentions(text: string): FileMention[] {
  return PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(mentionOf);
}

function namesLine(mention: FileMention): mention is LineMention {
  return mention.line !== undefined && LIKE_A_FILE.test(mention.path);
}

/** Whatever in prose could name a line of a file, in order. It goes word by word, so a long text takes linear time. */
export function findLineMentions(text: string): LineMention[] {
  return [...text.matchAll(/\S+/g)].flatMap(({ 0: word, index }) => {
    if (word.length > MAX_PATH_CHARS || !/[:(L]\d/.test(word) || /(?<!file):\/\//.test(word)) return [];
    const mentions = findFileMentions(word).filter(namesLine);
    // In quotes, a name is found twice.
    return mentions.slice(0, 1).map((mention) => ({ ...mention, offset: index + mention.offset }));
  });
}

/** For a text that is one mention and no more, as inline code is. Its name may hold brackets, and spaces after a slash. */
export function wholeLineMention(text: string): LineMention | undefined {
  const match = text.length <= MAX_PATH_CHARS && !/^[^/\\]*\s/.test(text) && WHOLE.exec(text);
  return match ? mentionOf(match).find(namesLine) : undefined;
}
