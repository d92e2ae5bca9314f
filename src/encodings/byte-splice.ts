import { Problem } from "../common/problem.ts";
import { BOM, type Codec, type DecodedText, UNREADABLE } from "./text-encoding.ts";

/** `text` takes the place of the old text between two offsets. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

const MAX_CHARACTER_BYTES = 4;
/** Each has to be searched for. A file with more is not in the encoding at all. */
const MAX_ODD_CHARACTERS = 1000;
const BEYOND_ASCII = /[^\0-\x7f]+/g;

function isInsideCharacter(text: string, offset: number): boolean {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}

/** `splices` are in order, and do not overlap. */
export function spliceText(old: string, splices: Splice[]): string {
  const pieces = splices.map(({ from, text }, index) => old.slice(splices[index - 1]?.to ?? 0, from) + text);
  return pieces.join("") + old.slice(splices.at(-1)?.to ?? 0);
}

/** Without the text at both ends that is there already, and so keeps its bytes. */
function narrow(old: string, { from, to, text }: Splice): Splice {
  const shorter = Math.min(to - from, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[from + head] === text[head]) head++;
  if (isInsideCharacter(old, from + head) && head > 0) head--;
  while (head + tail < shorter && old[to - 1 - tail] === text[text.length - 1 - tail]) tail++;
  if (isInsideCharacter(old, to - tail) && tail > 0) tail--;
  return { from: from + head, to: to - tail, text: text.slice(head, text.length - tail) };
}

/** Refuses new text whose bytes would be wrong if the file is in the rival encoding. Text that only moves keeps its bytes. */
function checkAgainstRival({ text: old, codec, rival }: DecodedText, splices: Splice[]): void {
  if (!rival) return;
  const taken = new Map<string, number>();
  for (const { from, to } of splices)
    for (const [run] of old.slice(from, to).matchAll(BEYOND_ASCII)) taken.set(run, (taken.get(run) ?? 0) + 1);
  for (const { text } of splices) {
    for (const [run] of text.matchAll(BEYOND_ASCII)) {
      const spare = taken.get(run) ?? 0;
      taken.set(run, spare - 1);
      if (spare > 0 || rival.decode(codec.tryEncode(run) ?? Buffer.of()) === run) continue;
      throw new Problem(
        `The file's encoding is in doubt: it may be ${codec.name} or ${rival.name}, and the bytes for "${[...run].slice(0, 20).join("")}" depend on which. Nothing was written. Read the file with each as encoding, and pass the one that is right.`,
      );
    }
  }
}

function cannotKeepBytes({ name }: Codec): Problem {
  return new Problem(
    `The file cannot be changed as ${name} without changing other bytes of it. Nothing was written. If it is in another encoding, pass encoding.`,
  );
}

/** Follows a file's text through its bytes. Encoding the text again would not do: a stray byte would be lost. */
class ByteCursor {
  private position = 0;
  private oddCharacters = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly codec: Codec,
  ) {}

  /** The bytes of `text`, which is what comes next in the file. */
  take(text: string): Buffer {
    const start = this.position;
    this.pass(text);
    return this.bytes.subarray(start, this.position);
  }

  private pass(text: string): void {
    const usual = this.codec.tryEncode(text);
    if (usual && this.next(usual.length).equals(usual)) {
      this.position += usual.length;
      return;
    }
    const half = text.length >> 1;
    const middle = isInsideCharacter(text, half) ? half + 1 : half;
    if (middle === 0 || middle === text.length) this.passOdd(text);
    else for (const part of [text.slice(0, middle), text.slice(middle)]) this.pass(part);
  }

  /** A stray byte, or a character that has a second code. */
  private passOdd(character: string): void {
    let length = MAX_CHARACTER_BYTES;
    while (length > 0 && this.codec.decode(this.next(length)) !== character) length--;
    if (length === 0 || ++this.oddCharacters > MAX_ODD_CHARACTERS) throw cannotKeepBytes(this.codec);
    this.position += length;
  }

  private next(length: number): Buffer {
    return this.bytes.subarray(this.position, this.position + length);
  }
}

/** The file with the splices made in its text. Every byte outside them stays as it is. */
export function spliceBytes(bytes: Buffer, decoded: DecodedText, given: Splice[]): Buffer {
  const { text: old, codec } = decoded;
  const splices = given.map((splice) => narrow(old, splice));
  checkAgainstRival(decoded, splices);
  if (decoded.hasStrayBytes && splices.some(({ text }) => text.includes(UNREADABLE))) {
    throw new Problem(
      `The new text holds ${UNREADABLE}, which stands for bytes that are not ${codec.name}. Writing it would destroy them. Nothing was written; edit around it.`,
    );
  }
  const mark = decoded.hasBom ? BOM : "";
  const wanted = mark + spliceText(old, splices);
  // The usual case, which is also far quicker for many splices.
  if (bytes.equals(codec.tryEncode(mark + old) ?? Buffer.of())) return Buffer.from(codec.encode(wanted));

  const cursor = new ByteCursor(bytes, codec);
  const pieces: Uint8Array[] = [cursor.take(mark)];
  for (const [index, { from, to, text }] of splices.entries()) {
    pieces.push(cursor.take(old.slice(splices[index - 1]?.to ?? 0, from)), codec.encode(text));
    cursor.take(old.slice(from, to));
  }
  const spliced = Buffer.concat([...pieces, cursor.take(old.slice(splices.at(-1)?.to ?? 0))]);
  // Stray bytes that come together may make a character.
  if (codec.decode(spliced) !== wanted) throw cannotKeepBytes(codec);
  return spliced;
}
