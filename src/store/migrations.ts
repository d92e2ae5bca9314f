/**
 * Each entry takes the database from its index to the next schema version, which SQLite keeps as
 * `user_version`. Add to the end; an entry that has been released never changes.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE conversations (
     id TEXT PRIMARY KEY,
     title TEXT NOT NULL,
     folder TEXT,
     updated_at INTEGER NOT NULL
   ) STRICT;
   CREATE TABLE items (
     position INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
     body TEXT NOT NULL
   ) STRICT;
   CREATE INDEX items_by_conversation ON items (conversation_id, position);
   CREATE TABLE open_turns (
     conversation_id TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE
   ) STRICT;`,
  // Trigrams find a part of a word, and text in scripts that have no spaces.
  `CREATE VIEW searchable_items AS SELECT position, id, conversation_id, CASE
     WHEN body ->> 'kind' IN ('user', 'assistant') THEN body ->> 'text'
     ELSE CAST(coalesce(body ->> '$.input.command', body ->> '$.input.path') AS TEXT)
   END AS text FROM items;
   CREATE VIRTUAL TABLE item_search USING fts5 (text, tokenize = 'trigram');
   INSERT INTO item_search (rowid, text) SELECT position, text FROM searchable_items WHERE text <> '';
   CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
     INSERT INTO item_search (rowid, text)
     SELECT position, text FROM searchable_items WHERE position = new.position AND text <> '';
   END;
   CREATE TRIGGER item_changed AFTER UPDATE ON items WHEN new.body ->> 'kind' = 'assistant' BEGIN
     DELETE FROM item_search WHERE rowid = old.position;
     INSERT INTO item_search (rowid, text)
     SELECT position, text FROM searchable_items WHERE position = new.position AND text <> '';
   END;
   CREATE TRIGGER item_deleted AFTER DELETE ON items BEGIN
     DELETE FROM item_search WHERE rowid = old.position;
   END`,
  `CREATE TABLE drafts (
     conversation_id TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE,
     body TEXT NOT NULL
   ) STRICT`,
  "ALTER TABLE conversations ADD COLUMN choice TEXT",
  // One statement stores a row and takes it out of the inbox, so that a kill neither loses nor repeats it.
  `CREATE TABLE inbox (
     position INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
     wakes INTEGER NOT NULL,
     body TEXT NOT NULL
   ) STRICT;
   CREATE TRIGGER item_delivered AFTER INSERT ON items BEGIN
     DELETE FROM inbox WHERE id = new.id;
   END`,
  // Rows name an image by its digest. It stays for as long as a conversation or a draft has it.
  `CREATE TABLE images (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
   CREATE TABLE image_uses (
     conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
     digest TEXT NOT NULL,
     PRIMARY KEY (conversation_id, digest)
   ) STRICT;
   CREATE INDEX image_uses_by_digest ON image_uses (digest);
   CREATE TABLE draft_images (
     conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
     digest TEXT NOT NULL,
     body TEXT NOT NULL,
     PRIMARY KEY (conversation_id, digest)
   ) STRICT;
   CREATE VIEW wanted_images AS SELECT digest FROM image_uses UNION ALL SELECT digest FROM draft_images;
   CREATE TRIGGER image_use_deleted AFTER DELETE ON image_uses BEGIN
     DELETE FROM images WHERE digest = old.digest AND NOT EXISTS (SELECT 1 FROM wanted_images WHERE digest = old.digest);
   END;
   CREATE TRIGGER draft_image_deleted AFTER DELETE ON draft_images BEGIN
     DELETE FROM images WHERE digest = old.digest AND NOT EXISTS (SELECT 1 FROM wanted_images WHERE digest = old.digest);
   END`,
  // A page of a transcript is read without large outputs, and without the rows before it. Older rows stay as they are.
  `ALTER TABLE items ADD COLUMN output TEXT;
   CREATE VIEW landmarks_in_items AS SELECT * FROM (
     SELECT position, conversation_id,
       (SELECT position FROM items AS replaced WHERE replaced.id = items.body ->> 'replaces') AS replaces,
       body -> 'folder' AS folder,
       body -> '$.usage.context' AS context,
       CASE WHEN body ->> '$.changed.files' OR body ->> '$.changed.doubtful' THEN 'true' END AS changed,
       body ->> '$.snapshot.terminalId' AS terminal_id,
       body -> '$.snapshot.fingerprint' AS fingerprint
     FROM items WHERE json_valid(body)
   ) WHERE coalesce(replaces, folder, context, changed, terminal_id) IS NOT NULL;
   CREATE TABLE landmarks (
     position INTEGER PRIMARY KEY REFERENCES items (position) ON DELETE CASCADE,
     conversation_id TEXT NOT NULL,
     replaces INTEGER,
     folder TEXT,
     context TEXT,
     changed TEXT,
     terminal_id TEXT,
     fingerprint TEXT
   ) STRICT;
   CREATE INDEX landmarks_by_conversation ON landmarks (conversation_id, position);
   CREATE INDEX edits_by_conversation ON landmarks (conversation_id, replaces) WHERE replaces IS NOT NULL;
   INSERT INTO landmarks SELECT * FROM landmarks_in_items;
   CREATE TRIGGER landmark_added AFTER INSERT ON items BEGIN
     INSERT INTO landmarks SELECT * FROM landmarks_in_items WHERE position = new.position;
   END;
   CREATE TRIGGER landmark_changed AFTER UPDATE ON items BEGIN
     DELETE FROM landmarks WHERE position = old.position;
     INSERT INTO landmarks SELECT * FROM landmarks_in_items WHERE position = new.position;
   END`,
  `CREATE TABLE draft_commands (
     conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
     command_id TEXT NOT NULL,
     body TEXT NOT NULL,
     PRIMARY KEY (conversation_id, command_id)
   ) STRICT`,
  "ALTER TABLE conversations ADD COLUMN titled_by TEXT",
  // Indexing takes about a second a megabyte, so a long reply is indexed when it is whole, and once.
  `ALTER TABLE items ADD COLUMN is_growing INTEGER;
   DROP TRIGGER item_changed;
   CREATE TRIGGER item_changed AFTER UPDATE ON items
   WHEN new.body ->> 'kind' = 'assistant' AND (new.is_growing IS NULL OR length(new.body) < 10000)
     AND new.body ->> 'text' IS NOT (SELECT text FROM item_search WHERE rowid = old.position)
   BEGIN
     DELETE FROM item_search WHERE rowid = old.position;
     INSERT INTO item_search (rowid, text)
     SELECT position, text FROM searchable_items WHERE position = new.position AND text <> '';
   END`,
];
