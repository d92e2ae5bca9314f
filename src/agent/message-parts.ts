import { MAX_REQUEST_IMAGE_BYTES, type StoredImage } from "../protocol/attachments.ts";
import type { Item, UserItem } from "../protocol/conversations.ts";
import type { AgentEvent, Task } from "./agent.ts";

/** With more, Anthropic takes only small ones. */
const MAX_REQUEST_IMAGES = 20;

/** An image's `text` is its caption. */
export type MessagePart =
  | { type: "snapshot" | "file" | "folder" | "terminal" | "command" | "text"; text: string }
  | { type: "image"; text: string; image: StoredImage };

/** A text, or an image with its bytes. */
export type Content = string | { mediaType: string; base64: string };

/** The bytes of one of this item's images, unless they are not to be sent. */
export type ImageSource = (item: Item, image: StoredImage) => string | undefined;

/** The person's message as stored, in the order in which an agent reads it. */
export function messageParts({ snapshot, attachments = [], text }: UserItem): MessagePart[] {
  const attached = attachments.map(
    (one): MessagePart =>
      one.type === "image"
        ? { type: "image", text: `[The person attached the image ${JSON.stringify(one.name)}.]`, image: one.image }
        : { type: one.type, text: one.text },
  );
  const said: MessagePart[] = text.trim() || attached.length === 0 ? [{ type: "text", text }] : [];
  return [...(snapshot ? [{ type: "snapshot", text: snapshot.text } as const] : []), ...attached, ...said];
}

/** A message's parts, or the image that a call has read. */
function partsOf(item: Item): MessagePart[] {
  if (item.kind === "user") return messageParts(item);
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  if (!result || !("image" in result) || !result.image) return [];
  const text = `[From Tandem, not the person] The image that file_read gave for ${JSON.stringify(result.path)}:`;
  return [{ type: "image", text, image: result.image }];
}

export function imagesIn(item: Item): StoredImage[] {
  return partsOf(item).flatMap((part) => (part.type === "image" ? part.image : []));
}

/** Those parts, ready to be sent. A model is told of an image that it does not get, so that it does not make one up. */
export function contentOf(item: Item, source: ImageSource | undefined): Content[] {
  return partsOf(item).flatMap((part): Content[] => {
    if (part.type !== "image") return [part.text];
    const base64 = source?.(item, part.image);
    return base64
      ? [part.text, { mediaType: part.image.mediaType, base64 }]
      : [`${part.text} [It is not shown to you.]`];
  });
}

/** Which images of a conversation go to one model or agent, and what happens when it will not have them. */
export class ImageChoice {
  private readonly chosen: Item[] = [];

  /** `origin` names the model or agent. */
  constructor(
    private readonly task: Task,
    private readonly origin: string,
  ) {
    const history = task.history();
    const refusedUpTo = history.findLastIndex((item) => item.kind === "notice" && item.imagesRefusedBy === origin);
    for (const item of history.slice(refusedUpTo + 1)) {
      if (imagesIn(item).length === 0) continue;
      this.chosen.push(item);
      // Half go at once, so that the start of the request, and with it the provider's cache, seldom changes.
      if (this.share() > 1) while (this.chosen.length > 1 && this.share() > 0.5) this.chosen.shift();
    }
  }

  get hasAny(): boolean {
    return this.chosen.length > 0;
  }

  /** Whether one is in a message that nobody has answered yet. */
  get hasUnanswered(): boolean {
    const history = this.task.history();
    const unanswered = history.slice(history.findLastIndex((item) => "step" in item || "source" in item) + 1);
    return unanswered.some((item) => this.chosen.includes(item));
  }

  readonly source: ImageSource = ({ id }, { digest }) =>
    this.chosen.some((item) => item.id === id) ? this.task.readImage?.(digest) : undefined;

  /** The person decides about a message that would lose its images. Without earlier ones, the turn goes on. */
  refusal(why: string): Extract<AgentEvent, { type: "unfinished" | "warning" }> {
    const imagesRefusedBy = this.origin;
    if (!this.hasUnanswered) {
      const text = `${why} The conversation goes on without its images so far.`;
      return { type: "warning", notice: { cause: "images-left-out", text, imagesRefusedBy } };
    }
    const text = `${why} Retry sends your message without images, unless you first choose a model that takes them.`;
    return { type: "unfinished", notice: { cause: "images", text, imagesRefusedBy } };
  }

  /** Of what one request can hold. */
  private share(): number {
    const images = this.chosen.flatMap(imagesIn);
    const bytes = images.reduce((sum, image) => sum + image.bytes, 0);
    return Math.max(images.length / MAX_REQUEST_IMAGES, bytes / MAX_REQUEST_IMAGE_BYTES);
  }
}
