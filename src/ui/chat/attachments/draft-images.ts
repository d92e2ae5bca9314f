import { useEffect } from "react";
import { create } from "zustand";
import { messageOf } from "../../../common/problem.ts";
import { Queues } from "../../../common/queues.ts";
import type { ImageAttachment } from "../../../protocol/attachments.ts";
import type { Reply } from "../../../protocol/calls.ts";
import type { UserItem } from "../../../protocol/conversations.ts";
import { act, call } from "../../host/connection.ts";
import { tell, useIsConnected } from "../../store.ts";
import { mentionsIn } from "./mention-syntax.ts";
import { scaleImage } from "./scale-image.ts";

const NONE: ImageAttachment[] = [];

/** By conversation, as the host last listed them. It keeps them, so they outlast a restart as the draft's text does. */
const useImages = create<Record<string, ImageAttachment[]>>(() => ({}));
/** By conversation. A message that is sent right after a paste has to wait for the image. */
const changes = new Queues();

function show(conversationId: string, reply: Reply<ImageAttachment[]>): void {
  if (reply.ok) useImages.setState({ [conversationId]: reply.value });
}

async function load(conversationId: string): Promise<void> {
  show(conversationId, await call("listDraftImages", { conversationId }));
}

export function useDraftImages(conversationId: string): ImageAttachment[] {
  const isConnected = useIsConnected();
  useEffect(() => {
    if (isConnected) void changes.add(conversationId, () => load(conversationId));
  }, [conversationId, isConnected]);
  return useImages((images) => images[conversationId] ?? NONE);
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export function attachImages(conversationId: string, files: Iterable<File>): void {
  for (const file of files) {
    const attach = async (): Promise<void> => {
      const base64 = await base64Of(await scaleImage(file));
      show(conversationId, await act("attachImage", { conversationId, name: file.name, base64 }));
    };
    changes.add(conversationId, attach).catch((error: unknown) => tell(messageOf(error)));
  }
}

export function detachImage(conversationId: string, digest: string): void {
  void changes.add(conversationId, async () =>
    show(conversationId, await act("detachImage", { conversationId, digest })),
  );
}

/** For a message that returns to the box. An image that its text names with `@` comes back with the text. */
export function putImagesBack(
  conversationId: string,
  { text, attachments = [] }: Pick<UserItem, "text" | "attachments">,
): void {
  for (const attachment of attachments) {
    if (attachment.type !== "image" || mentionsIn(text).includes(attachment.name)) continue;
    void changes.add(conversationId, async () => {
      const { name, image } = attachment;
      const stored = await act("readImage", { digest: image.digest });
      if (stored.ok) show(conversationId, await act("attachImage", { conversationId, name, base64: stored.value }));
    });
  }
}

/** Gives `send` the draft's images. The host takes them out of the draft if the message is stored. */
export function sendWithImages<Sent>(
  conversationId: string,
  send: (images: { name: string; digest: string }[]) => Promise<Sent>,
): Promise<Sent> {
  return changes.add(conversationId, async () => {
    const images = useImages.getState()[conversationId] ?? NONE;
    const sent = await send(images.map(({ name, image }) => ({ name, digest: image.digest })));
    if (images.length > 0) await load(conversationId);
    return sent;
  });
}
