import { type } from "node:os";
import type { Access } from "../access/access.ts";
import type { Dock } from "../dock/dock.ts";
import type { Conversation } from "../protocol/conversations.ts";

const SYSTEM_NAMES: Record<string, string> = { Darwin: "macOS", Windows_NT: "Windows" };

/** The part of the agent's instructions that holds the project's notes. They are read through the door, like any file. */
export async function projectNotes(conversation: Conversation, { shells }: Dock, access: Access): Promise<string> {
  const notes = shells.missingFolder(conversation) ? [] : await access.notes.forTurn(conversation);
  return notes.map((text) => `\n\n${text}`).join("");
}

/** It holds nothing that changes with each edit or commit: a provider's cache of the conversation would go each time. */
export function situationOf(conversation: Conversation, { shells }: Dock, access: Access): string {
  const today = new Date().toLocaleDateString("en-GB", { dateStyle: "full" });
  const system = `${SYSTEM_NAMES[type()] ?? type()} on ${process.arch}`;
  const git = shells.missingFolder(conversation) ? "" : access.notes.repositoryState(conversation);
  return `Today is ${today}. The system is ${system}. ${git}`.trim();
}
