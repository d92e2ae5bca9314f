import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Conversations } from "../../src/chat/conversations.ts";
import { hasFiles } from "../../src/protocol/changes.ts";
import { currentRows, type Item, lastContext } from "../../src/protocol/conversations.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { resultText } from "../../src/tools/tool.ts";
import { makeHome } from "../support/home.ts";
import { largeCall, largeCalls, outputOf, replies } from "../support/long-transcript.ts";
import { openStore } from "../support/stored.ts";

function open(items: Item[] = [], path = join(makeHome().path, "tandem.db")) {
  const { store, database } = openStore(path);
  store.save({ id: "c", title: "t", folder: null, updatedAt: 1 });
  for (const item of items) store.saveItem("c", item);
  const reads = vi.spyOn(store.statements, "read");
  const charsRead = () => JSON.stringify(reads.mock.results.map(({ value }) => value)).length;
  return { store, database, charsRead, conversations: new Conversations(store) };
}

test("the newest page costs the same reading however long the conversation, and no output is read for it", () => {
  const [short = 0, long] = [120, 1200].map((count) => {
    const { conversations, charsRead } = open(largeCalls(count));
    expect(conversations.page("c", { rows: 100 }).items).toHaveLength(100);
    return charsRead();
  });
  expect(short).toBeLessThan(2 * outputOf(0).length);
  expect(long).toBeLessThan(1.1 * short);
});

test("a transcript reads an output when it is first looked at", () => {
  const { conversations, charsRead } = open(largeCalls(50));
  const { items } = conversations.transcript("c");
  conversations.page("c", { rows: 100 });
  expect(charsRead()).toBeLessThan(outputOf(0).length);
  expect([items[7], items[7]]).toEqual([largeCall(7), largeCall(7)]);
  expect(charsRead()).toBeLessThan(2 * outputOf(0).length);
});

test("any output comes back as it was, from a database that holds it once", () => {
  const { store, database } = open();
  const piece = fc.constantFrom("\n", "\r\n", "\0", "\ud83d", "é", "12\t", "<untrusted-file-text>\n", "\u2028", "word");
  const property = fc.property(fc.array(piece), fc.array(piece), fc.nat(2), (start, end, form) => {
    const text = [...start, "NEEDLE", "x\n".repeat(1100), ...end].join("");
    const result = [
      { status: "finished", exit_code: 1, output: text, truncated: false, terminal: "agent", cwd: "/" } as const,
      { status: "ok", path: "/a", text, first_line: 98 } as const,
      { status: "ok", text } as const,
    ][form];
    const item = largeCall(0, { outcome: { result, text: resultText(result) }, colours: [0, 4, 1] });
    store.saveItem("c", item);
    expect(store.items("c")).toEqual([item]);
    expect(JSON.stringify(database.prepare("SELECT * FROM items").all()).match(/NEEDLE/g)).toHaveLength(1);
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});

test("a result whose text the model did not get is kept beside what it got", () => {
  const item = largeCall(0, { outcome: { result: { status: "ok", text: "drawn" }, text: "other ".repeat(500) } });
  expect(open([item]).store.items("c")).toEqual([item]);
});

test("a page of long replies is cut by size, and a wait's notice never begins one", () => {
  const { conversations } = open(replies(30).map((item) => ({ ...item, text: "x".repeat(100_000) })));
  expect(conversations.page("c", { rows: 100 }).items).toHaveLength(4);
  conversations.transcript("c").showWait("Waiting");
  expect(conversations.page("c", { rows: 1 })).toMatchObject({
    items: [{ id: "reply-29" }, { text: "Waiting" }],
    earlier: { before: "reply-29" },
  });
});

/** Each number picks a row, among them edits of messages that still stand. */
function transcriptOf(picks: number[]): Item[] {
  const items: Item[] = [];
  for (const [index, pick] of picks.entries()) {
    const id = `row-${index}`;
    const messages = currentRows(items).filter(({ kind }) => kind === "user");
    const snapshot = { terminalId: `t${pick % 2}`, label: "", lines: 1, text: "", fingerprint: id };
    const kinds: Item[] = [
      { kind: "user", id, text: "", folder: `/${id}` },
      { kind: "user", id, text: "", snapshot },
      { kind: "user", id, text: "", replaces: messages[pick % messages.length]?.id },
      { kind: "assistant", id, step: id, text: "", usage: { input: 1, output: 1, context: { used: index, size: 99 } } },
      { kind: "note", id, text: "" },
      { kind: "note", id, text: "", folder: `/${id}` },
      { kind: "changes", id, text: "", changed: { files: Number(pick % 3 === 0), added: 0, removed: 0 } },
    ];
    items.push(kinds[pick % kinds.length]);
  }
  return items;
}

test("the pages add up to the transcript, and each tells of the rows before it what those would", () => {
  const { store } = open();
  store.statements.setMaxListeners(0);
  const picks = fc.array(fc.nat(1000), { maxLength: 70, size: "max" });
  const property = fc.property(picks, fc.integer({ min: 1, max: 25 }), fc.boolean(), (numbers, rows, isLoaded) => {
    const all = transcriptOf(numbers);
    const current = currentRows(all);
    const { id } = new Conversations(store).create(null);
    for (const item of all) store.saveItem(id, item);
    const conversations = new Conversations(store);
    if (isLoaded) conversations.transcript(id);
    let { items, earlier } = conversations.page(id, { rows });
    while (earlier) {
      const before = all.slice(0, -items.length);
      expect(earlier.folder).toBe(before.map((item) => "folder" in item && item.folder).findLast(Boolean));
      expect(earlier.hasChanges).toBe(before.some((item) => "changed" in item && hasFiles(item.changed)));
      expect(currentRows(items, true)).toEqual(current.filter((item) => !before.includes(item)));
      expect(lastContext(currentRows(items, true)) ?? earlier.context).toEqual(lastContext(current));
      const page = conversations.page(id, { rows, before: earlier.before });
      [items, earlier] = [[...page.items, ...items], page.earlier];
    }
    expect(items).toEqual(all);
    const sent = current.findLast((item) => item.kind === "user" && item.snapshot?.terminalId === "t0");
    expect(conversations.lastFingerprint(id, "t0")).toBe(sent?.id);
    store.delete(id);
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
});

test("rows of the released schema are paged too, give the same outputs, and a broken one stops no migration", () => {
  const path = join(makeHome().path, "tandem.db");
  const { database } = openStore(path, MIGRATIONS.slice(0, 3));
  database.exec("INSERT INTO conversations VALUES ('c', 'Old', NULL, 1), ('broken', 'Old', NULL, 1)");
  const items: Item[] = [{ kind: "user", id: "m", text: "go", folder: "/old" }, ...largeCalls(3)];
  const insert = database.prepare("INSERT INTO items (id, conversation_id, body) VALUES (?, ?, ?)");
  for (const item of items) insert.run([item.id, "c", JSON.stringify(item)]);
  insert.run(["x", "broken", "{}"]);
  // The trigger would refuse what only damage can do.
  const { sql } = database.prepare("SELECT sql FROM sqlite_schema WHERE name = 'item_changed'").get();
  database.exec(`DROP TRIGGER item_changed; UPDATE items SET body = '{' WHERE id = 'x'; ${sql}`);
  database.close();

  const { conversations } = open([], path);
  const page = conversations.page("c", { rows: 2 });
  expect(page).toMatchObject({ items: [{ withheld: { lines: 941 } }, { id: "call-2" }], earlier: { folder: "/old" } });
  expect(JSON.stringify(page).length).toBeLessThan(1000);
  expect(conversations.toolRow("c", "call-1")).toEqual(largeCall(1));
  expect(conversations.transcript("c").items).toEqual(items);
});

test("a long reply is not indexed again at each save while it streams, and is found once it is whole", () => {
  const [reply] = replies(1);
  const { store, database, conversations } = open([reply]);
  const rowsWritten = (text: string, isGrowing: boolean) => {
    const total = () => database.prepare("SELECT total_changes() AS count").get().count;
    const before = total();
    store.saveItemWhenPossible("c", { ...reply, text }, isGrowing);
    return total() - before;
  };
  rowsWritten("early", true);
  const text = `early ${"word ".repeat(5000)} late`;
  expect(rowsWritten(text, true)).toBe(1);
  expect([conversations.search("early").length, conversations.search("late").length]).toEqual([1, 0]);
  expect(rowsWritten(text, false)).toBeGreaterThan(1);
  expect(conversations.search("late")).toHaveLength(1);
  expect(rowsWritten(text, false)).toBe(1);
});
