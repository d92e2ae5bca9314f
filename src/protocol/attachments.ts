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
  lines: number;
  masked?: number;
}

export type Attachment = ImageAttachment | TextAttachment;
