import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Item } from "../../src/protocol/conversations.ts";
import { ConversationStore } from "../../src/store/conversation-store.ts";
import { openDatabase, Statements } from "../../src/store/database.ts";

export function openStore(path: string, migrations?: readonly string[]) {
  const database = openDatabase(path, migrations);
  return { database, store: new ConversationStore(new Statements(database, path)) };
}

/** Stores conversations before the app starts. The last is the most recent; a text is a message of the person's. */
export function storeConversations(
  { data, project }: { data: string; project: string },
  conversations: { title: string; items: (string | Item)[] }[],
) {
  mkdirSync(data, { recursive: true });
  const path = join(data, "tandem.db");
  const { database, store } = openStore(path);
  database.exec("BEGIN");
  for (const [index, { title, items }] of conversations.entries()) {
    const id = `c${index}`;
    store.save({ id, title, folder: project, updatedAt: index });
    for (const [position, item] of items.entries())
      store.saveItem(id, typeof item === "string" ? { kind: "user", id: `${id}-${position}`, text: item } : item);
  }
  // The connection lingers until it is collected, so its log is emptied now.
  database.exec("COMMIT; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE");
  database.close();
  return path;
}
