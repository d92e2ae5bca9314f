import { createHash } from "node:crypto";
import { imageSize } from "image-size";
import { attempt, Problem } from "../../common/problem.ts";
import {
  MAX_IMAGE_BYTES,
  MAX_IMAGE_SIDE_PX,
  megabytes,
  megabytesOver,
  type StoredImage,
} from "../../protocol/attachments.ts";

interface Format {
  mediaType: StoredImage["mediaType"];
  start: RegExp;
  /** A provider refuses the whole request for a file that was cut short. */
  isWhole(bytes: Buffer): boolean;
}

const FORMATS: Format[] = [
  { mediaType: "image/png", start: /^\x89PNG\r\n/, isWhole: (bytes) => bytes.includes("IEND") },
  {
    mediaType: "image/jpeg",
    start: /^\xff\xd8\xff/,
    isWhole: (bytes) => bytes.includes(Buffer.of(0xff, 0xd9), bytes.indexOf(Buffer.of(0xff, 0xda))),
  },
  { mediaType: "image/gif", start: /^GIF8[79]a/, isWhole: (bytes) => bytes.subarray(-16).includes(0x3b) },
  { mediaType: "image/webp", start: /^RIFF.{4}WEBP/s, isWhole: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length },
];

function formatOf(bytes: Buffer): Format | undefined {
  return FORMATS.find(({ start }) => start.test(bytes.toString("latin1", 0, 12)));
}

export function hasImageName(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}

/** A text may begin with "GIF89a", but it holds no NUL. */
export function startsAsImage(bytes: Buffer): boolean {
  return formatOf(bytes) !== undefined && bytes.includes(0);
}

/** What these bytes are, whatever their name says. Throws a `Problem` unless a model can be sent them. */
export function inspectImage(bytes: Buffer, name: string): StoredImage {
  const format = formatOf(bytes);
  if (!format)
    throw new Problem(`${name} is not a PNG, JPEG, GIF or WebP image${bytes.length === 0 ? ": it is empty" : ""}.`);
  if (bytes.length > MAX_IMAGE_BYTES)
    throw new Problem(
      `${name} is ${megabytesOver(bytes.length, MAX_IMAGE_BYTES)}, and an image can be ${megabytes(MAX_IMAGE_BYTES)}.`,
    );
  const { width = 0, height = 0 } = attempt(() => imageSize(bytes)) ?? {};
  if (!width || !height || !format.isWhole(bytes)) throw new Problem(`${name} is a damaged or incomplete image.`);
  if (Math.max(width, height) > MAX_IMAGE_SIDE_PX)
    throw new Problem(`${name} is ${width} × ${height} pixels, and a side can have ${MAX_IMAGE_SIDE_PX}.`);
  const digest = createHash("sha256").update(bytes).digest("hex");
  return { digest, mediaType: format.mediaType, width, height, bytes: bytes.length };
}
