import { ImagePlus } from "lucide-react";
import { type ClipboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { CallInput, Reply } from "../../../protocol/calls.ts";
import type { UserItem } from "../../../protocol/conversations.ts";
import { requestFocus } from "../../keyboard.ts";
import { IconButton } from "../../kit/buttons.tsx";
import { useHost } from "../../store.ts";
import { editDraft } from "../composer/drafts.ts";
import { AttachmentChip, FaultChip } from "./chips.tsx";
import { detachCommand, draftCommands, putCommandBack } from "./draft-commands.ts";
import { attachImages, detachImage, draftImages, putImageBack } from "./draft-images.ts";
import { forgetMentions, lookUpMention, mentionsToSend, noteMention, useDraftMentions } from "./draft-mentions.ts";
import { mentionsIn } from "./mention-syntax.ts";

type Attached = Pick<CallInput<"sendMessage">, "images" | "commandIds" | "mentions">;

/** By conversation, the message that this window sent last. */
const lastSent = new Map<string, string>();

/** Gives `send` all that the chips show. */
export function sendWithAttachments(
  { conversationId, messageId, text }: Pick<CallInput<"sendMessage">, "conversationId" | "messageId" | "text">,
  send: (attached: Attached) => Promise<Reply<void>>,
): Promise<Reply<void>> {
  lastSent.set(conversationId, messageId);
  return draftImages.sendWith(conversationId, (images) =>
    draftCommands.sendWith(conversationId, async (commands) => {
      const reply = await send({
        images: images.map(({ name, image }) => ({ name, digest: image.digest })),
        commandIds: commands.map(({ commandId }) => commandId),
        mentions: await mentionsToSend(conversationId, text),
      });
      if (reply.ok) forgetMentions(conversationId, text);
      return reply;
    }),
  );
}

/** For a message that returns to the box. What its text names with `@` comes back with the text. */
export function putAttachmentsBack(
  conversationId: string,
  { text, attachments = [] }: Pick<UserItem, "text" | "attachments">,
): void {
  for (const one of attachments) {
    if (one.type === "command") putCommandBack(conversationId, one);
    else if (one.type === "image" && !mentionsIn(text).includes(one.name)) putImageBack(conversationId, one);
  }
}

/** Only its answer tells that a model takes no images. The message then returns to the box, as after any refusal. */
function useReturnOfRefused(conversationId: string): void {
  const refused = useHost(({ transcript }) => {
    const items = transcript?.conversationId === conversationId ? transcript.items : [];
    const last = items.findLast((item) => item.kind !== "note");
    return last?.kind === "notice" && last.cause === "images"
      ? items.findLast((item) => item.kind === "user")
      : undefined;
  });
  useEffect(() => {
    if (!refused || lastSent.get(conversationId) !== refused.id) return;
    lastSent.delete(conversationId);
    editDraft(conversationId, (typedSince) => refused.text + typedSince);
    putAttachmentsBack(conversationId, refused);
  }, [conversationId, refused]);
}

/** Takes files that are dropped anywhere: the browser would otherwise leave the page to show them. */
function useDrop(conversationId: string): boolean {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setIsOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type !== "drop") return;
      attachImages(conversationId, event.dataTransfer.files);
      requestFocus("message");
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, [conversationId]);
  return isOver;
}

export function pasteImages(conversationId: string, event: ClipboardEvent): void {
  const { files, types } = event.clipboardData;
  // An office program offers a picture of the text that was copied.
  if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attachImages(conversationId, files);
}

export function AttachButton({ conversationId }: { conversationId: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach images" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept="image/*"
        multiple
        hidden
        onChange={({ target }) => {
          attachImages(conversationId, target.files ?? []);
          // Or the same file could not be picked again.
          target.value = "";
          requestFocus("message");
        }}
      />
    </>
  );
}

interface DraftAttachments {
  chips: ReactNode;
  /** They make a message even with no text. */
  standAlone: boolean;
  /** A file is being dragged over the window. */
  isDropping: boolean;
}

/** `typedAt` is the place of an `@` that is still being typed. */
export function useDraftAttachments(
  conversationId: string,
  draft: string,
  typedAt: number | undefined,
): DraftAttachments {
  const images = draftImages.useEntries(conversationId);
  const commands = draftCommands.useEntries(conversationId);
  const mentions = useDraftMentions(conversationId, draft, typedAt);
  useReturnOfRefused(conversationId);
  const removing = (remove: () => void) => (): void => {
    remove();
    requestFocus("message");
  };
  const chips = images.length + commands.length + mentions.length > 0 && (
    <div className="chips">
      {images.map((one) => (
        <AttachmentChip
          key={one.image.digest}
          attachment={one}
          onRemove={removing(() => detachImage(conversationId, one.image.digest))}
        />
      ))}
      {commands.map((one) => (
        <AttachmentChip
          key={one.commandId}
          attachment={one}
          onRemove={removing(() => detachCommand(conversationId, one.commandId))}
        />
      ))}
      {mentions.map(({ mention, preview }) => {
        const onRemove = removing(() => noteMention(conversationId, mention, { isLeftOut: true }));
        return "problem" in preview ? (
          <FaultChip key={mention} name={mention} problem={preview.problem} onRemove={onRemove} />
        ) : (
          <AttachmentChip
            key={mention}
            {...preview}
            onRemove={onRemove}
            onOpen={() => lookUpMention(conversationId, mention)}
          />
        );
      })}
    </div>
  );
  return { chips, standAlone: images.length + commands.length > 0, isDropping: useDrop(conversationId) };
}
