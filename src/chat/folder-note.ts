import { randomUUID } from "node:crypto";
import { AGENT_TERMINAL } from "../access/caller.ts";
import type { Dock } from "../dock/dock.ts";
import type { Conversation, Item, NoteItem } from "../protocol/conversations.ts";

function shellFolderIn(item: Item): string | undefined {
  if (item.kind === "note") return item.cwd;
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result && "cwd" in result && result.terminal === AGENT_TERMINAL ? result.cwd : undefined;
}

/** Tells the model that its folder has gone or come back, or where its shell is if it last knew it to be elsewhere. */
export function folderNote(conversation: Conversation, items: readonly Item[], { shells }: Dock): NoteItem | undefined {
  const folder = shells.folderFor(conversation);
  const missingFolder = shells.missingFolder(conversation);
  const note = { kind: "note", id: randomUUID(), folder: missingFolder ?? folder, missingFolder } as const;
  const toldMissing = items.findLast(
    (item): item is NoteItem => item.kind === "note" && "folder" in item,
  )?.missingFolder;
  if (missingFolder) {
    const text = `[The conversation's folder, ${JSON.stringify(missingFolder)}, no longer exists.]`;
    return missingFolder === toldMissing ? undefined : { ...note, text };
  }
  if (folder === toldMissing)
    return { ...note, text: `[The conversation's folder, ${JSON.stringify(folder)}, exists again.]` };
  const shell = shells.all.get(conversation.id);
  const cwd = shell?.rules.folder === folder ? shell.terminal.cwd : folder;
  const known =
    items.map(shellFolderIn).findLast(Boolean) ?? items.find((item) => item.kind === "user")?.folder ?? folder;
  if (cwd === known) {
    // A turn that is continued has no message to record the new folder for the links in its replies.
    const recorded = items.map((item) => ("folder" in item ? item.folder : undefined)).findLast(Boolean) ?? folder;
    return recorded === folder ? undefined : { ...note, text: "" };
  }
  const [from, to] = [known, cwd].map((path) => JSON.stringify(path));
  const text = shell
    ? `[The person has changed your shell's folder from ${from} to ${to}.]`
    : `[Your shell is not running, so do not count on being in ${from}. The conversation's folder is ${to}.]`;
  return { ...note, text, cwd };
}
