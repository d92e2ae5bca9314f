import { SquareArrowOutUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { useActions } from "../actions/registry.ts";
import { visitTerminal } from "../dock/dock-actions.ts";
import { useKeys } from "../dock/shortcuts/chords.ts";
import { lastFittedSize } from "../dock/terminal/terminal-view.ts";
import { act } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { conversationInView } from "../store.ts";

/** Starts the person's editor on a file, and shows its tab if it runs in one. */
export async function openInEditor(path: string, line?: number): Promise<void> {
  const conversationId = conversationInView()?.id;
  if (!conversationId) return;
  const reply = await act(
    "openInEditor",
    { conversationId, path, line: line || undefined, size: lastFittedSize() },
    "Editor",
  );
  if (reply.ok && reply.value) visitTerminal(reply.value.terminalId);
}

export function OpenInEditor({ path, line }: { path: string; line: number | undefined }): ReactNode {
  const open = (): Promise<void> => openInEditor(path, line);
  useActions({ openInEditor: open }, "preferred");
  return (
    <IconButton icon={SquareArrowOutUpRight} label="Open in editor" keys={useKeys("openInEditor")} onClick={open} />
  );
}
