import { attempt } from "../common/problem.ts";
import type { Choice, Conversation, Item, SearchHit } from "../protocol/conversations.ts";
import type { Statements } from "./database.ts";
import { ImageStore } from "./image-store.ts";
import { Landmarks, POSITION_OF_ID } from "./rows/landmarks.ts";
import { joinOutput, type Output, splitOutput, withOutputOnce } from "./rows/outputs.ts";

// Only while the conversation exists: an outside agent's call may end after its conversation was deleted.
const SAVE_ITEM = `INSERT INTO items (id, conversation_id, body, is_growing, output)
  SELECT ?, id, ?, ?, ? FROM conversations WHERE id = ?
  ON CONFLICT (id) DO UPDATE SET body = excluded.body, is_growing = excluded.is_growing, output = excluded.output`;
const BATCH_ROWS = 20;
/** The index holds runs of three characters. */
const MIN_INDEXED_CHARS = 3;
const EXCERPT_LEAD_CHARS = 12;
const EXCERPT_CHARS = 80;

function valuesOf(conversationId: string, item: Item, isGrowing = false): (string | number | null)[] {
  const { row, output } = splitOutput(item);
  return [item.id, JSON.stringify(row), isGrowing ? 1 : null, output ? JSON.stringify(output()) : null, conversationId];
}

function excerptOf(text: string, word: string): string {
  const start = Math.max(0, text.toLowerCase().indexOf(word.toLowerCase()) - EXCERPT_LEAD_CHARS);
  return (start > 0 ? "…" : "") + text.slice(start, start + EXCERPT_CHARS).replace(/\s+/g, " ");
}

/** A short word in every mix of cases. SQLite's own `lower` knows only ASCII. */
function spellingsOf(word: string): string[] {
  return [...word].reduce(
    (starts, letter) => {
      const upper = letter.toUpperCase();
      // After a letter, so that a sigma takes its final form.
      const cases = new Set([
        letter,
        letter.toLowerCase(),
        upper,
        upper.toLowerCase(),
        `a${upper}`.toLowerCase().slice(1),
      ]);
      const letters = [...cases].filter((one) => [...one].length === 1);
      return starts.flatMap((start) => letters.map((one) => start + one));
    },
    [""],
  );
}

export class ConversationStore {
  readonly images: ImageStore;
  readonly landmarks: Landmarks;

  constructor(readonly statements: Statements) {
    this.images = new ImageStore(statements);
    this.landmarks = new Landmarks(statements);
  }

  list(): Conversation[] {
    const query = "SELECT id, title, titled_by AS titledBy, folder, updated_at AS updatedAt, choice FROM conversations";
    return this.statements
      .read<Omit<Conversation, "choice"> & { choice: string | null }>(query)
      .map(({ choice, titledBy, ...rest }) => ({
        ...rest,
        ...(titledBy && { titledBy }),
        ...(choice && { choice: attempt(() => JSON.parse(choice)) }),
      }));
  }

  save({ id, title, titledBy, folder, updatedAt, choice }: Conversation): void {
    this.statements.write(
      `INSERT INTO conversations (id, title, titled_by, folder, updated_at, choice) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET title = excluded.title, titled_by = excluded.titled_by, folder = excluded.folder,
         updated_at = excluded.updated_at, choice = excluded.choice`,
      [id, title, titledBy ?? null, folder, updatedAt, choice ? JSON.stringify(choice) : null],
    );
  }

  /** Gives this choice to each conversation that has begun and has none. Returns their ids. */
  fillChoices(choice: Choice): string[] {
    const which = "choice IS NULL AND EXISTS (SELECT 1 FROM items WHERE conversation_id = conversations.id)";
    const rows = this.statements.read<{ id: string }>(`SELECT id FROM conversations WHERE ${which}`);
    this.statements.write(`UPDATE conversations SET choice = ? WHERE ${which}`, [JSON.stringify(choice)]);
    return rows.map(({ id }) => id);
  }

  delete(id: string): void {
    this.statements.write("DELETE FROM conversations WHERE id = ?", [id]);
  }

  /** A large output is read only when something looks at it. */
  items(conversationId: string): Item[] {
    return this.readItems("ORDER BY position", [conversationId]);
  }

  item(conversationId: string, itemId: string): Item | undefined {
    return this.readItems("AND id = ?", [conversationId, itemId])[0];
  }

  /** The rows before one, or all, from the last backwards. They are read as they are asked for. */
  *backwardsFrom(conversationId: string, before = ""): Generator<Item> {
    const clauses = `AND position < ${POSITION_OF_ID} ORDER BY position DESC LIMIT ${BATCH_ROWS}`;
    for (let next: string | undefined = before; next !== undefined; ) {
      const batch = this.readItems(clauses, [conversationId, next]);
      yield* batch;
      next = batch[BATCH_ROWS - 1]?.id;
    }
  }

  /** Throws a `Problem` if the item is not stored. */
  saveItem(conversationId: string, item: Item): void {
    this.statements.write(SAVE_ITEM, valuesOf(conversationId, item));
  }

  /** An item that `isGrowing` will be saved again when it is whole. */
  saveItemWhenPossible(conversationId: string, item: Item, isGrowing = false): void {
    const { id } = item;
    this.statements.writeWhenPossible(`item ${id}`, SAVE_ITEM, valuesOf(conversationId, item, isGrowing), (reason) =>
      valuesOf(conversationId, {
        kind: "notice",
        id,
        cause: "interrupted",
        text: `A row that stood here could not be saved: ${reason}.`,
      }),
    );
  }

  /** After a crash: what was growing has all that it will get, and so enters the search index. */
  endGrowing(conversationId: string): void {
    const statement = "UPDATE items SET is_growing = NULL WHERE conversation_id = ? AND is_growing";
    this.statements.writeWhenPossible(`growing ${conversationId}`, statement, [conversationId]);
  }

  draft(conversationId: string): string {
    const query = "SELECT body FROM drafts WHERE conversation_id = ?";
    const [row] = this.statements.read<{ body: string }>(query, [conversationId]);
    return row ? JSON.parse(row.body) : "";
  }

  /** As JSON, since the driver ends a text at a NUL. */
  saveDraft(conversationId: string, text: string): void {
    const statement = "INSERT OR REPLACE INTO drafts SELECT id, ? FROM conversations WHERE id = ?";
    this.statements.writeWhenPossible(`draft ${conversationId}`, statement, [JSON.stringify(text), conversationId]);
  }

  /** A turn that is still open at the next start was cut short by a crash. */
  setTurnOpen(conversationId: string, open: boolean): void {
    const statement = open
      ? "INSERT OR IGNORE INTO open_turns SELECT id FROM conversations WHERE id = ?"
      : "DELETE FROM open_turns WHERE conversation_id = ?";
    this.statements.writeWhenPossible(`turn ${conversationId}`, statement, [conversationId]);
  }

  openTurns(): string[] {
    return this.statements.read<{ id: string }>("SELECT conversation_id AS id FROM open_turns").map(({ id }) => id);
  }

  /** In each conversation, the latest message or command that holds all of these words, in any case. The newest first. */
  search(words: string[], limit: number): Required<SearchHit>[] {
    const indexed = words.filter((word) => [...word].length >= MIN_INDEXED_CHARS);
    const short = words.filter((word) => !indexed.includes(word));
    const match = indexed.map((word) => `"${word.replaceAll('"', '""')}"`).join(" ");
    // As bytes: SQLite makes invalid UTF-8 of half a surrogate pair, and the driver aborts the process on such a text.
    const rows = this.statements.read<{ conversationId: string; itemId: string; bytes: ArrayBuffer }>(
      `SELECT conversation_id AS conversationId, id AS itemId, CAST(text AS BLOB) AS bytes
       FROM searchable_items WHERE position IN (
         SELECT max(position) FROM item_search JOIN items ON position = item_search.rowid
         WHERE ${match ? "item_search MATCH ?" : "? = ''"}
           AND NOT EXISTS (SELECT 1 FROM json_each(?) AS word WHERE NOT EXISTS (
             SELECT 1 FROM json_each(word.value) AS spelling WHERE instr(item_search.text, spelling.value)
           ))
         GROUP BY conversation_id ORDER BY 1 DESC LIMIT ?
       ) ORDER BY position DESC`,
      [match, JSON.stringify(short.map(spellingsOf)), limit],
    );
    return rows.map(({ bytes, ...where }) => ({
      ...where,
      excerpt: excerptOf(Buffer.from(bytes).toString(), words[0] ?? ""),
    }));
  }

  private readItems(clauses: string, values: string[]): Item[] {
    const rows = this.statements.read<{ body: string }>(
      `SELECT body FROM items WHERE conversation_id = ? ${clauses}`,
      values,
    );
    return rows.map(({ body }) => {
      const row = this.parse<Item>(body);
      // Before outputs had a column of their own, a row held its output twice.
      return "withheld" in row ? joinOutput(row, () => this.readOutput(row.id)) : withOutputOnce(row);
    });
  }

  private readOutput(itemId: string): Output {
    const [row] = this.statements.read<{ output: string }>("SELECT output FROM items WHERE id = ?", [itemId]);
    // Its conversation may have been deleted since the row was read.
    return row ? this.parse(row.output) : { text: "", drawn: "" };
  }

  private parse<Value>(json: string): Value {
    try {
      return JSON.parse(json);
    } catch {
      throw this.statements.reportDamage("a message in it cannot be read");
    }
  }
}
