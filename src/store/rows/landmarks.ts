import type { EarlierRows } from "../../protocol/conversations.ts";
import type { Statements } from "../database.ts";

const IS_CURRENT = `NOT EXISTS (
  SELECT 1 FROM landmarks AS edit WHERE edit.conversation_id = landmarks.conversation_id
    AND edit.replaces <= landmarks.position AND edit.position > landmarks.position
)`;

/** The place of the row with the given id. One that is not stored comes after all that are. */
export const POSITION_OF_ID = `coalesce((SELECT position FROM items WHERE id = ?), ${Number.MAX_SAFE_INTEGER})`;

/** The few facts of rows that bear on later rows. Triggers keep them in a table of their own, so no row is read for them. */
export class Landmarks {
  constructor(private readonly statements: Statements) {}

  /** What the rows before this one come to. */
  before(conversationId: string, itemId: string): EarlierRows {
    const last = <Value>(column: string, condition = "true"): Value | undefined =>
      this.last(column, `position < ${POSITION_OF_ID} AND ${condition}`, conversationId, itemId);
    return {
      before: itemId,
      folder: last("folder"),
      context: last("context", IS_CURRENT),
      hasChanges: last("changed") !== undefined,
    };
  }

  /** Of the last snapshot of this terminal that went with a message which no edit has replaced. */
  lastFingerprint(conversationId: string, terminalId: string): string | undefined {
    return this.last("fingerprint", `terminal_id = ? AND ${IS_CURRENT}`, conversationId, terminalId);
  }

  private last<Value>(column: string, condition: string, ...values: string[]): Value | undefined {
    const [row] = this.statements.read<{ json: string }>(
      `SELECT ${column} AS json FROM landmarks WHERE conversation_id = ? AND ${column} IS NOT NULL AND ${condition}
       ORDER BY position DESC LIMIT 1`,
      values,
    );
    return row && JSON.parse(row.json);
  }
}
