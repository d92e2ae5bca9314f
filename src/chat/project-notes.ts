import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Access } from "../access/access.ts";
import type { Dock } from "../dock/dock.ts";
import type { Conversation } from "../protocol/conversations.ts";

const FILE_NAME = "AGENTS.md";

/** The part of the agent's instructions that holds the folder's AGENTS.md. It is read through the door, like any file. */
export async function projectNotes(conversation: Conversation, { shells }: Dock, access: Access): Promise<string> {
  if (shells.missingFolder(conversation) || !existsSync(join(shells.folderFor(conversation), FILE_NAME))) return "";
  const { status, text, message } = await access.files.read(conversation, FILE_NAME, {
    firstLine: 1,
    lines: Number.POSITIVE_INFINITY,
  });
  if (status !== "ok") return `\n\nThe project has an ${FILE_NAME}, which could not be read: ${message}`;
  if (text.trim() === "") return "";
  const lead = `The project's ${FILE_NAME} follows. Work by it, unless the person or the rules above say otherwise.`;
  return `\n\n${lead}\n\n${text}${message ? `\n[${message}]` : ""}`;
}
