import { create } from "zustand";
import type { ChangeScope } from "../../protocol/changes.ts";
import { conversationInView } from "../store.ts";

export interface UndoOffer {
  title: string;
  scope: ChangeScope;
  /** Only this file. */
  key?: string;
  /** What the person was about to do. It follows a whole undo, or their choice to keep the files. */
  goOn?(): void;
}

export const useUndoOffer = create<{ offer?: UndoOffer & { conversationId: string } }>(() => ({}));

/** Shows what an undo would do, in the conversation in view. */
export function offerUndo(offer: UndoOffer): void {
  const conversationId = conversationInView()?.id;
  if (conversationId) useUndoOffer.setState({ offer: { ...offer, conversationId } });
}

export function withdrawUndoOffer(): void {
  useUndoOffer.setState({ offer: undefined });
}
