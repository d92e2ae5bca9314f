import type { UserItem } from "../protocol/conversations.ts";

export type MessagePart = { type: "snapshot"; text: string } | { type: "text"; text: string };

/** The person's message as stored, in the order in which an agent reads it. */
export function messageParts({ snapshot, text }: UserItem): MessagePart[] {
  const said: MessagePart = { type: "text", text };
  return snapshot ? [{ type: "snapshot", text: snapshot.text }, said] : [said];
}
