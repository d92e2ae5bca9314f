import { spliceBytes, spliceText } from "../../encodings/byte-splice.ts";
import { BOM, Codec, type DecodedText, UTF8 } from "../../encodings/text-encoding.ts";
import { findReplacements, type Replacement, withEndingsOf } from "./text-edit.ts";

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
