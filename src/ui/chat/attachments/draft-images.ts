import { messageOf } from "../../../common/problem.ts";
import type { ImageAttachment } from "../../../protocol/attachments.ts";
import { act, call } from "../../host/connection.ts";
import { tell } from "../../store.ts";
import { DraftList } from "./draft-list.ts";
import { scaleImage } from "./scale-image.ts";

export const draftImages = new DraftList((conversationId) => call("listDraftImages", { conversationId }));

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
    draftImages
      .change(conversationId, async () => {
        const base64 = await base64Of(await scaleImage(file));
        return act("attachImage", { conversationId, name: file.name, base64 });
      })
      .catch((error: unknown) => tell(messageOf(error)));
  }
}

export function detachImage(conversationId: string, digest: string): void {
  void draftImages.change(conversationId, () => act("detachImage", { conversationId, digest }));
}

export function putImageBack(conversationId: string, { name, image }: ImageAttachment): void {
  void draftImages.change(conversationId, async () => {
    const stored = await act("readImage", { digest: image.digest });
    return stored.ok ? act("attachImage", { conversationId, name, base64: stored.value }) : stored;
  });
}
