import type { CommandAttachment } from "../protocol/attachments.ts";
import type { Statements } from "./database.ts";

/** The commands that wait in each conversation's message box. They outlast their terminals. */
export class DraftCommands {
  constructor(private readonly statements: Statements) {}

  of(conversationId: string): CommandAttachment[] {
    const query = "SELECT body FROM draft_commands WHERE conversation_id = ? ORDER BY rowid";
    return this.statements.read<{ body: string }>(query, [conversationId]).map(({ body }) => JSON.parse(body));
  }

  add(conversationId: string, attachment: CommandAttachment): void {
    const statement = "INSERT OR REPLACE INTO draft_commands VALUES (?, ?, ?)";
    this.statements.write(statement, [conversationId, attachment.commandId, JSON.stringify(attachment)]);
  }

  remove(conversationId: string, commandId: string): void {
    const statement = "DELETE FROM draft_commands WHERE conversation_id = ? AND command_id = ?";
    const values = [conversationId, commandId];
    this.statements.writeWhenPossible(`draft command ${conversationId} ${commandId}`, statement, values);
  }
}
