/** What every provider takes. */
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;

/** An image whose bytes are stored apart, once, however many rows name it. */
export interface StoredImage {
  /** The SHA-256 of its bytes, in hexadecimal. */
  digest: string;
  mediaType: (typeof IMAGE_TYPES)[number];
  width: number;
  height: number;
  bytes: number;
}

export interface ImageAttachment {
  type: "image";
  name: string;
  image: StoredImage;
}

/** What an `@` in a message stands for, as it was when the message was sent. */
export interface TextAttachment {
  type: "file" | "folder" | "terminal";
  name: string;
  /** Exactly what the model gets. */
  text: string;
  /** For a folder, its files. */
  lines: number;
  /** Only the start of it is there. */
  isPart?: true;
  masked?: number;
}

/** One finished command that the person has handed over, with its result and nothing else of its terminal. */
export interface CommandAttachment {
  type: "command";
  commandId: string;
  /** The command's start. */
  name: string;
  exitCode: number | null;
  /** Exactly what the model gets. */
  text: string;
  /** Of its output, as far as that is in the text. */
  lines: number;
  /** Some of the output is left out. */
  isPart?: true;
  masked?: number;
}

export type Attachment = ImageAttachment | TextAttachment | CommandAttachment;

/** Of an image as a model gets it. As base64 it fits in a socket message, and every provider takes it. */
export const MAX_IMAGE_BYTES = 2.9 * 1024 * 1024;
/** Of a file that is taken for an image. The window scales it down. */
export const MAX_IMAGE_SOURCE_BYTES = 20 * 1024 * 1024;
export const MAX_IMAGES_PER_MESSAGE = 10;
/** Of all images in one request. Google takes 20 MB of base64 and text together. */
export const MAX_REQUEST_IMAGE_BYTES = 12 * 1024 * 1024;
export const MAX_MENTIONS = 20;
export const MAX_COMMANDS_PER_MESSAGE = 10;
/** Anthropic's limit, the lowest. */
export const MAX_IMAGE_SIDE_PX = 8000;

/** After an `@`, this starts the name of a terminal. Anything else is a path. */
export const TERMINAL_MENTION = "terminal:";

/** What can follow an `@` in a conversation. */
export interface Mentionables {
  /** Changes with `paths`. */
  version: string;
  /** The files, relative and each on a line. Absent if the window has this version. */
  paths?: string;
  isWhole: boolean;
  terminals: { mention: string; name: string }[];
}

/** What an `@` would send now, or why it can send nothing. */
export type MentionPreview = { attachment: Attachment; base64?: string } | { problem: string; isMissing: boolean };

export function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 2 })} MB`;
}

/** For a size that stands beside the limit that it is over. Rounded, the two could read the same. */
export function megabytesOver(bytes: number, limit: number): string {
  return `${megabytes(bytes) === megabytes(limit) ? "just over " : ""}${megabytes(bytes)}`;
}
