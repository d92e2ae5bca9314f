import { getBOMEncoding, labelToName, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js";
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js";
import { Problem } from "../common/problem.ts";
import { detectEncoding } from "./encoding-detector.ts";

export const UTF8 = "utf-8";
export const BOM = "\ufeff";
/** What a decoder gives for bytes that mean nothing in its encoding. */
export const UNREADABLE = "\ufffd";
const MULTIBYTE = ["big5", "euc-jp", "euc-kr", "gb18030", "gbk", "iso-2022-jp", "shift_jis"];

/** An encoding of the WHATWG Encoding Standard. Node's own decoder takes windows-1252 for Latin-1, and it has no encoder. */
export class Codec {
  readonly name: string;
  private readonly decoder: InstanceType<typeof TextDecoder>;
  private readonly encoder: (text: string) => Uint8Array;

  /** `id` is the standard's name in lower case. */
  constructor(readonly id: string) {
    this.name = labelToName(id) ?? id;
    this.decoder = new TextDecoder(id, { ignoreBOM: true });
    if (id === UTF8) this.encoder = (text) => Buffer.from(text);
    else if (id === "utf-16le") this.encoder = (text) => Buffer.from(text, "utf16le");
    else if (id === "utf-16be") this.encoder = (text) => Buffer.from(text, "utf16le").swap16();
    else this.encoder = MULTIBYTE.includes(id) ? createMultibyteEncoder(id) : createSinglebyteEncoder(id);
  }

  decode(bytes: Uint8Array): string {
    return this.decoder.decode(bytes);
  }

  /** Undefined unless the bytes would be read back as this very text: Shift_JIS, for one, writes "¥" as a backslash. */
  tryEncode(text: string): Uint8Array | undefined {
    try {
      const bytes = this.encoder(text);
      return this.decode(bytes) === text ? bytes : undefined;
    } catch {
      return undefined;
    }
  }

  encode(text: string): Uint8Array {
    const bytes = this.tryEncode(text);
    if (bytes) return bytes;
    const foreign = [...new Set(text)].find((character) => !this.tryEncode(character));
    throw new Problem(
      `${this.name} cannot hold "${foreign}". Nothing was written. If the file is in another encoding, pass encoding.`,
    );
  }
}

export interface DecodedText {
  /** Without the byte order mark. */
  text: string;
  codec: Codec;
  hasBom: boolean;
  /** Neither the file nor the caller named the encoding, and it is not UTF-8. */
  isGuess: boolean;
  /** Another encoding that the file may be in, which puts the guess in doubt. */
  rival: Codec | undefined;
  /** Some bytes mean nothing in the encoding. */
  hasStrayBytes: boolean;
}

export function codecNamed(label: string): Codec {
  // Python's and Windows's spellings, such as "latin-1", "euc_jp" and "cp932", are as common as the standard's.
  const spellings = [
    label,
    label.replaceAll("_", "-"),
    label.replace(/[-_ ]/g, ""),
    label.replace(/^cp/i, "windows-"),
    label.replace(/^cp/i, "ms"),
  ];
  const id = spellings.map(normalizeEncoding).find((known) => known && !/^(replacement|x-user-defined)$/.test(known));
  if (id) return new Codec(id);
  throw new Problem(
    `"${label}" is not an encoding that Tandem knows. It takes the web's names, such as utf-8, utf-16le, windows-1252, koi8-r, shift_jis and gbk. For another, use iconv in the shell.`,
  );
}

/** A byte order mark counts before `named`. Undefined for a binary file, which, as for git, is one with a NUL. */
export async function decodeText(bytes: Buffer, named?: Codec): Promise<DecodedText | undefined> {
  const marked = getBOMEncoding(bytes);
  const known = marked ?? named?.id;
  const { guess, unhinted } = known ? { guess: known, unhinted: known } : await detectEncoding(bytes);
  const codec = new Codec(guess);
  const whole = codec.decode(bytes);
  if (whole.includes("\0")) return undefined;
  const isGuess = !known && guess !== UTF8;
  // One stray byte rules UTF-8 out for the detector, however much of the file is in it.
  const rival = isGuess && /[^\0-\x7f\ufffd]/.test(bytes.toString()) ? UTF8 : unhinted;
  return {
    text: marked ? whole.slice(BOM.length) : whole,
    codec,
    hasBom: marked !== null,
    isGuess,
    rival: rival === guess ? undefined : new Codec(rival),
    hasStrayBytes: whole.includes(UNREADABLE) && Buffer.compare(codec.tryEncode(whole) ?? Buffer.of(), bytes) !== 0,
  };
}

/** What a reader should know of how the text was read. Empty for plain UTF-8. */
export function describeEncoding({ codec, isGuess, rival, hasStrayBytes }: DecodedText): string {
  if (codec.id === UTF8 && !hasStrayBytes) return "";
  const sentences = [
    `Read as ${codec.name}${isGuess ? ", a guess at its encoding" : ""}.`,
    rival && `It may be ${rival.name}${rival.id === UTF8 ? " with stray bytes" : ""}.`,
    hasStrayBytes && `Bytes that mean nothing in ${codec.name} are shown as ${UNREADABLE}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
