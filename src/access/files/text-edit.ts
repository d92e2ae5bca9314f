import { Problem } from "../../common/problem.ts";
import { type Splice, spliceBytes, spliceText } from "../../encodings/byte-splice.ts";
import { BOM, Codec, type DecodedText, UTF8 } from "../../encodings/text-encoding.ts";

export interface Replacement {
  oldText: string;
  newText: string;
  all: boolean;
}

/** An edit whose text does not name one place in the file. Nobody has forbidden it. */
export class EditMiss extends Problem {
  constructor(
    readonly reason: "no_match" | "many_matches",
    message: string,
  ) {
    super(message);
  }
}

/** A model reads and writes LF, whatever the file has. */
export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** `text` with the line ending that most of `original` has. */
function withEndingsOf(original: string, text: string): string {
  const breaks = original.split("\n").length - 1;
  if (breaks === 0) return text;
  const isCrlf = original.split("\r\n").length - 1 > breaks / 2;
  return isCrlf ? withLineFeeds(text).replaceAll("\n", "\r\n") : withLineFeeds(text);
}

/** Differences that cannot be seen in a read, each with what removes it from a text. */
const UNSEEN_DIFFERENCES: [cause: string, remove: (text: string) => string][] = [
  ["lines that end in a carriage return alone", (text) => text.replaceAll("\r", "\n")],
  [
    "spaces at the ends of lines",
    (text) =>
      text
        .split("\n")
        .map((line) => line.trimEnd())
        .join("\n"),
  ],
  ["accents that are stored apart from their letters", (text) => text.normalize()],
  ["no-break or zero-width spaces", (text) => text.replace(/[\u00a0\u202f]/g, " ").replace(/[\u200b\ufeff]/g, "")],
  ["tabs or the number of spaces", (text) => text.replace(/[ \t]+/g, " ")],
];

function explainMiss(text: string, sought: string): string {
  if (text === "") return "The file is empty; use file_write.";
  if (/^\d+\t/.test(sought) && text.includes(sought.replace(/^\d+\t/gm, "")))
    return "It is there but for the line numbers, which are no part of the file.";
  const [cause] =
    UNSEEN_DIFFERENCES.find(([, remove]) => remove(sought).trim() !== "" && remove(text).includes(remove(sought))) ??
    [];
  return cause
    ? `It is there but for ${cause}. Copy the text exactly, or match a shorter part of one line.`
    : "Read the file again and copy the text exactly, with its spaces.";
}

/** Where exact text is replaced. Everything outside the matches stays as it was, mixed line endings too. */
function findReplacements(original: string, { oldText, newText, all }: Replacement): Splice[] {
  const sought = withLineFeeds(oldText);
  const plain = withLineFeeds(original);
  const kept = plain.split(sought);
  const matches = kept.length - 1;
  if (matches === 0) throw new EditMiss("no_match", `old_text is not in the file. ${explainMiss(plain, sought)}`);
  if (matches > 1 && !all)
    throw new EditMiss(
      "many_matches",
      `old_text is in the file ${matches} times. Add lines around it, or set replace_all.`,
    );
  if (!all && plain.indexOf(sought) !== plain.lastIndexOf(sought))
    throw new EditMiss("many_matches", "old_text is in the file at places that overlap. Add lines around it.");
  const text = withEndingsOf(original, newText);
  let position = 0;
  const pass = ({ length }: string): number => {
    if (plain.length === original.length) position += length;
    else for (let count = 0; count < length; count++) position += original.startsWith("\r\n", position) ? 2 : 1;
    return position;
  };
  return kept.slice(0, -1).map((piece) => ({ from: pass(piece), to: pass(sought), text }));
}

/** A text file as it is on the disk. */
export interface TextFile extends DecodedText {
  bytes: Buffer;
}

export interface Rewritten {
  text: string;
  bytes: Buffer;
}

export function withReplacement(old: TextFile, replacement: Replacement): Rewritten {
  const splices = findReplacements(old.text, replacement);
  return { text: spliceText(old.text, splices), bytes: spliceBytes(old.bytes, old, splices) };
}

/** The file keeps its line endings, and its encoding unless another is `named`. */
export function withContent(old: TextFile | undefined, content: string, named: Codec | undefined): Rewritten {
  const text = withEndingsOf(old?.text ?? "", content);
  const codec = named ?? old?.codec ?? new Codec(UTF8);
  if (old?.codec.id === codec.id) {
    const settled = named ? { ...old, rival: undefined } : old;
    return { text, bytes: spliceBytes(old.bytes, settled, [{ from: 0, to: old.text.length, text }]) };
  }
  // Without a mark, other programs take UTF-16 for binary.
  return { text, bytes: Buffer.from(codec.encode(codec.id.startsWith("utf-16") ? BOM + text : text)) };
}
