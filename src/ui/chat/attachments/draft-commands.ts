import type { CommandAttachment } from "../../../protocol/attachments.ts";
import { act, call } from "../../host/connection.ts";
import { requestFocus } from "../../keyboard.ts";
import { conversationInView } from "../../store.ts";
import { DraftList } from "./draft-list.ts";

export const draftCommands = new DraftList((conversationId) => call("listDraftCommands", { conversationId }));

/** Puts a finished command in the message box. After a refusal the keyboard stays, since a password may be typed next. */
export async function askAgentAbout(terminalId: string, commandId: string): Promise<void> {
  const conversationId = conversationInView()?.id;
  if (!conversationId) return;
  const input = { conversationId, terminalId, commandId };
  if (await draftCommands.change(conversationId, () => act("attachCommand", input))) requestFocus("message");
}

export function detachCommand(conversationId: string, commandId: string): void {
  void draftCommands.change(conversationId, () => act("detachCommand", { conversationId, commandId }));
}

export function putCommandBack(conversationId: string, attachment: CommandAttachment): void {
  void draftCommands.change(conversationId, () => act("putCommandBack", { conversationId, attachment }));
}
