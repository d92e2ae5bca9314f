import type { Access } from "../../access/access.ts";
import { inspectImage } from "../../access/files/image-file.ts";
import { Problem } from "../../common/problem.ts";
import {
  type Attachment,
  type CommandAttachment,
  type ImageAttachment,
  MAX_COMMANDS_PER_MESSAGE,
  MAX_IMAGES_PER_MESSAGE,
  MAX_REQUEST_IMAGE_BYTES,
  megabytes,
} from "../../protocol/attachments.ts";
import type { CallInput } from "../../protocol/calls.ts";
import type { DraftCommands } from "../../store/draft-commands.ts";
import type { ImageStore } from "../../store/image-store.ts";
import type { Conversations } from "../conversations.ts";
import { Mentions } from "./mentions.ts";

interface AttachmentDeps {
  conversations: Conversations;
  images: ImageStore;
  commands: DraftCommands;
  access: Access;
}

/** An attachment on its way into a message, with its bytes if it is an image. */
interface Gathered {
  attachment: Attachment;
  bytes?: Buffer;
}

function requireRoomFor(attachments: Attachment[]): void {
  const sizes = attachments.flatMap((one) => (one.type === "image" ? one.image.bytes : []));
  if (sizes.length > MAX_IMAGES_PER_MESSAGE)
    throw new Problem(`A message can have at most ${MAX_IMAGES_PER_MESSAGE} images.`);
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_REQUEST_IMAGE_BYTES)
    throw new Problem(
      `A message's images can be ${megabytes(MAX_REQUEST_IMAGE_BYTES)} together. Send some in the next.`,
    );
}

/** What goes with the person's message apart from the snapshot: the draft's images and commands, and what each `@` names. */
export class Attachments {
  readonly mentions: Mentions;

  constructor(private readonly deps: AttachmentDeps) {
    this.mentions = new Mentions(deps.access);
  }

  draftImages(conversationId: string): ImageAttachment[] {
    return this.deps.images.inDraft(conversationId);
  }

  addImage({ conversationId, name, base64 }: CallInput<"attachImage">): ImageAttachment[] {
    const bytes = Buffer.from(base64, "base64");
    const attachment: ImageAttachment = { type: "image", name, image: inspectImage(bytes, name) };
    const others = this.draftImages(conversationId).filter(({ image }) => image.digest !== attachment.image.digest);
    requireRoomFor([...others, attachment]);
    this.deps.images.addToDraft(this.deps.conversations.get(conversationId).id, attachment, bytes);
    return this.draftImages(conversationId);
  }

  removeImage(conversationId: string, digest: string): ImageAttachment[] {
    this.deps.images.removeFromDraft(conversationId, digest);
    return this.draftImages(conversationId);
  }

  readImage(digest: string, name = "That image"): Buffer {
    const bytes = this.deps.images.read(digest);
    if (!bytes) throw new Problem(`${name} is no longer stored. Attach it again.`);
    return bytes;
  }

  draftCommands(conversationId: string): CommandAttachment[] {
    return this.deps.commands.of(conversationId);
  }

  addCommand(conversationId: string, attachment: CommandAttachment): CommandAttachment[] {
    const others = this.draftCommands(conversationId).filter(({ commandId }) => commandId !== attachment.commandId);
    if (others.length >= MAX_COMMANDS_PER_MESSAGE)
      throw new Problem(`A message can have at most ${MAX_COMMANDS_PER_MESSAGE} commands. Remove one first.`);
    this.deps.commands.add(this.deps.conversations.get(conversationId).id, attachment);
    return this.draftCommands(conversationId);
  }

  removeCommand(conversationId: string, commandId: string): CommandAttachment[] {
    this.deps.commands.remove(conversationId, commandId);
    return this.draftCommands(conversationId);
  }

  /** Gives `send` the message's attachments. If one of them cannot be had, nothing is sent and the draft stays. */
  async send(
    { conversationId, images = [], commandIds = [], mentions = [] }: CallInput<"sendMessage">,
    send: (attachments: Attachment[]) => void,
  ): Promise<void> {
    const gathered = images.map(({ name, digest }): Gathered => {
      const bytes = this.readImage(digest, name);
      return { attachment: { type: "image", name, image: inspectImage(bytes, name) }, bytes };
    });
    for (const id of new Set(commandIds)) {
      const attachment = this.draftCommands(conversationId).find(({ commandId }) => commandId === id);
      if (!attachment) throw new Problem("A command of this message was sent or removed in another window.");
      gathered.push({ attachment });
    }
    for (const mention of new Set(mentions)) {
      const read = await this.mentions.read(this.deps.conversations.get(conversationId), mention, false);
      if ("problem" in read) throw new Problem(read.problem);
      gathered.push({
        attachment: read.attachment,
        bytes: read.base64 ? Buffer.from(read.base64, "base64") : undefined,
      });
    }
    const attachments = gathered.map(({ attachment }) => attachment);
    requireRoomFor(attachments);
    for (const { attachment, bytes } of gathered)
      if (attachment.type === "image" && bytes) this.deps.images.keep(conversationId, attachment.image.digest, bytes);
    send(attachments);
    for (const { digest } of images) this.deps.images.removeFromDraft(conversationId, digest);
    for (const id of commandIds) this.deps.commands.remove(conversationId, id);
  }
}
