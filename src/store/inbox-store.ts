import { attempt } from "../common/problem.ts";
import type { Item } from "../protocol/conversations.ts";
import type { Statements } from "./database.ts";

/** Something that a conversation's agent has yet to hear. */
export interface InboxEntry {
  conversationId: string;
  /** The row that it will be. */
  item: Item;
  /** Whether an idle conversation starts a turn for it. */
  wakes: boolean;
}

const ADD = "INSERT INTO inbox (id, conversation_id, wakes, body) SELECT ?, id, ?, ? FROM conversations WHERE id = ?";

function valuesOf({ conversationId, item, wakes }: InboxEntry): (string | number)[] {
  return [item.id, Number(wakes), JSON.stringify(item), conversationId];
}

/** Every conversation's inbox. An entry goes by itself when its row is stored in the transcript. */
export class InboxStore {
  constructor(private readonly statements: Statements) {}

  /** The oldest first. */
  all(): InboxEntry[] {
    const query = "SELECT conversation_id AS conversationId, wakes, body FROM inbox ORDER BY position";
    return this.statements
      .read<{ conversationId: string; wakes: number; body: string }>(query)
      .flatMap(({ conversationId, wakes, body }) => {
        const item: Item | undefined = attempt(() => JSON.parse(body));
        if (!item) this.statements.reportDamage("a queued message in it cannot be read");
        return item ? [{ conversationId, item, wakes: wakes === 1 }] : [];
      });
  }

  /** Throws a `Problem` if it is not stored. */
  add(entry: InboxEntry): void {
    this.statements.write(ADD, valuesOf(entry));
  }

  addWhenPossible(entry: InboxEntry): void {
    this.statements.writeWhenPossible(`inbox ${entry.item.id}`, ADD, valuesOf(entry));
  }

  remove(id: string): void {
    this.statements.writeWhenPossible(`inbox ${id}`, "DELETE FROM inbox WHERE id = ?", [id]);
  }

  /** Nothing that now waits in this conversation will start a turn. */
  quieten(conversationId: string): void {
    const statement = "UPDATE inbox SET wakes = 0 WHERE conversation_id = ?";
    this.statements.writeWhenPossible(`quiet ${conversationId}`, statement, [conversationId]);
  }
}
