import { join } from "node:path";
import { expect, test } from "vitest";
import { Conversations } from "../../src/chat/conversations.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { makeHome } from "../support/home.ts";
import { openStore, storeConversations } from "../support/stored.ts";

function open(stored: Parameters<typeof storeConversations>[1]) {
  const conversations = new Conversations(openStore(storeConversations(makeHome(), stored)).store);
  return { conversations, found: (query: string) => conversations.search(query).map((hit) => hit.conversationId) };
}

test("search finds every word in a title, a message or a command, in any case and script", () => {
  const call = {
    kind: "tool",
    id: "t",
    step: "s",
    callId: "t",
    name: "shell_execute",
    input: { command: "cargo build" },
  } as const;
  const { conversations, found } = open([
    { title: "Parser notes", items: ["the first idea", "and now the ÉTÉ release: 50% of it is in Go"] },
    { title: "Other", items: ["fix the parser", "日本語のテスト", call] },
  ]);
  expect(found("PARSE")).toEqual(["c0", "c1"]);
  expect([found("été go"), found("50%"), found("go b"), found("日本"), found("のテスト")]).toEqual([
    ["c0"],
    ["c0"],
    ["c1"],
    ["c1"],
    ["c1"],
  ]);
  expect(conversations.search("release")).toEqual([
    { conversationId: "c0", itemId: "c0-1", excerpt: "…now the ÉTÉ release: 50% of it is in Go" },
  ]);
  for (const query of ['"', 'a" OR "', "NEAR(x*", "kind", "first release", " ", "\0"])
    expect(found(query), query).toEqual([]);
});

test.each([
  ["Öl", "öl", "ÖL", "ö"],
  ["Яд", "яд", "ЯД", "я"],
  ["ΩΣ", "ως", "ωσ", "Ως"],
  ["İş", "İŞ", "ş", "İ"],
  ["a[", "A[", "[", "a"],
])("the short word %s is found as typed and in other cases", (word, ...others) => {
  const { found } = open([
    { title: "1", items: [`1 ${word} 2 longer`] },
    { title: "2", items: ["ol longer"] },
  ]);
  for (const query of [word, ...others, `longer ${word}`]) expect(found(query), query).toEqual(["c0"]);
});

test("a row that SQLite refuses gives way to a notice, and holds back no other", () => {
  const path = storeConversations(makeHome(), [{ title: "One", items: [] }]);
  const conversations = new Conversations(openStore(path).store);
  const transcript = conversations.transcript("c0");
  const providerData = { any: JSON.parse(`${'{"a":'.repeat(1100)}1${"}".repeat(1100)}`) };
  transcript.put({ kind: "assistant", id: "deep", step: "s", text: "deep", providerData });
  transcript.put({ kind: "assistant", id: "next", step: "s", text: "next" });
  transcript.addMessage({ kind: "user", id: "mine", text: "mine" });
  expect(conversations.storageProblem).toBeNull();
  expect(openStore(path).store.items("c0")).toMatchObject([
    { kind: "notice", text: expect.stringMatching(/could not be saved: malformed JSON/) },
    { text: "next" },
    { text: "mine" },
  ]);
});

test("half of a surrogate pair in a message, a title or a query does not end the process", () => {
  const { conversations, found } = open([{ title: "Cut \ud83d", items: ["before \ud83d after"] }]);
  expect(conversations.search("before")).toMatchObject([{ excerpt: expect.stringMatching(/^before \ufffd+ after$/) }]);
  expect(found("absent \ud83d")).toEqual([]);
});

test("search follows a streamed reply, and forgets a deleted conversation", () => {
  const { conversations, found } = open([{ title: "One", items: [] }]);
  const reply = { kind: "assistant", id: "a", step: "s", text: "" } as const;
  for (const text of ["", "early words", "late words"]) conversations.transcript("c0").put({ ...reply, text });
  expect([found("early"), found("late")]).toEqual([[], ["c0"]]);
  conversations.delete("c0");
  expect(found("late")).toEqual([]);
});

test("messages from before there was a search are found", () => {
  const path = join(makeHome().path, "tandem.db");
  const { database } = openStore(path, MIGRATIONS.slice(0, 1));
  database.exec("INSERT INTO conversations VALUES ('c', 'Old', NULL, 1)");
  database.exec(`INSERT INTO items VALUES (1, 'm', 'c', '{"kind":"user","id":"m","text":"an old question"}')`);
  database.close();
  expect(new Conversations(openStore(path).store).search("question")).toMatchObject([{ itemId: "m" }]);
});

test("a transcript that is not in use is let go, and one that is held is not", () => {
  const { conversations } = open(Array.from({ length: 20 }, (_, index) => ({ title: "t", items: [`text ${index}`] })));
  const [held, idle] = [conversations.transcript("c0"), conversations.transcript("c1")];
  conversations.hold("c0");
  for (const { id } of conversations.all.slice(0, 18)) conversations.transcript(id);
  expect(conversations.transcript("c0")).toBe(held);
  expect(conversations.transcript("c1")).not.toBe(idle);
  expect(conversations.transcript("c1").items).toEqual(idle.items);
});
