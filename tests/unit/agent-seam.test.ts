import { expect, test } from "vitest";
import type { Agent } from "../../src/agent/agent.ts";
import { Conversations } from "../../src/chat/conversations.ts";
import { Turns } from "../../src/chat/turns.ts";
import { openDock } from "../support/dock.ts";
import { openStore } from "../support/stored.ts";

test("any agent's events become rows in their order, a wait is never stored, and a call has its outcome", async () => {
  const { dock, access, home } = openDock("bash");
  const { store } = openStore(`${home.data}/tandem.db`);
  const conversations = new Conversations(store);
  const { id } = conversations.create(null);
  const seen: unknown[] = [];
  const agent: Agent = {
    keepsFirstBriefing: false,
    async *run({ history }) {
      yield { type: "waiting", text: "Slow." };
      seen.push(history().at(-1));
      yield { type: "text", item: { kind: "assistant", id: "a", step: "s", text: "" } };
      yield { type: "more-text", itemId: "a", text: "Looking." };
      seen.push(history().at(-1));
      yield { type: "text", item: { kind: "assistant", id: "a", step: "s", text: "Looking." } };
      const call = { kind: "tool", id: "t", step: "s", callId: "c", name: "terminal_list", input: {} } as const;
      yield { type: "tool-call", call };
      seen.push(history().at(-1));
      yield { type: "waiting", text: "Slow again." };
      yield { type: "unfinished", notice: { cause: "length", text: "Too long." } };
    },
  };
  const turns = new Turns({ conversations, store, chooseAgent: async () => agent, dock, access });
  turns.send(id, "m", "Hello", undefined);
  await expect.poll(() => turns.isWorking(id)).toBe(false);

  expect(seen).toMatchObject([
    { cause: "retrying", text: "Slow." },
    { id: "a", text: "Looking." },
    { id: "t", outcome: { result: { terminals: expect.any(Array) } } },
  ]);
  expect(store.items(id)).toMatchObject([{ id: "m" }, { id: "a" }, { id: "t" }, { kind: "notice", cause: "length" }]);
  expect(conversations.transcript(id).items).toEqual(store.items(id));
});
