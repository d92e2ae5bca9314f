import { join } from "node:path";
import { expect, test } from "vitest";
import { INSTRUCTIONS } from "../../src/agent/acp/unheard.ts";
import { Conversations } from "../../src/chat/conversations.ts";
import { titleFrom } from "../../src/chat/turn/title.ts";
import { connectTo, startPlain } from "../support/agents/plain.ts";
import { makeHome } from "../support/home.ts";
import { openStore } from "../support/stored.ts";

test.each([
  ["Fix the failing test", "Fix the failing test"],
  ["Why does `npm test` fail? It passed yesterday.", "Why does npm test fail?"],
  ["## Fix **the** _total_ in [orders](src/orders.ts)\n\n- first", "Fix the total in orders"],
  ["Hi, could you please rename `__init__` and my_var_name.", "Rename __init__ and my_var_name"],
  ["Delete src/*.js and lib/*.js, 2 * 3 * 4", "Delete src/*.js and lib/*.js, 2 * 3 * 4"],
  ["Move the rounding of every order's total to the checkout service", "Move the rounding of every order's total…"],
  ["```\nTypeError: x\n```\nWhat does this mean:", "What does this mean"],
  ["```sh\nnpm run build\n```", "npm run build"],
  ["```npm test``` fails since Monday", "npm test fails since Monday"],
  ["````md\n```\nquoted\n````\nWhy is this not closed?", "Why is this not closed?"],
  ["Oh no. The build is red. Look", "Oh no. The build is red"],
  ["👩‍👩‍👧".repeat(60), `${"👩‍👩‍👧".repeat(47)}…`],
  ["``` ", ""],
])("%j is titled %j", (message, title) => {
  expect(titleFrom(message)).toBe(title);
});

const reports = (title: string | null) => ({ update: { sessionUpdate: "session_info_update", title } });

test("an agent's title is taken, and the person's name wins for good", async () => {
  const { play, state, calls, app, home } = await startPlain();
  const [{ id: conversationId }] = state.conversations;
  await play(reports("Mend the `total`"), reports(null), reports(INSTRUCTIONS.slice(0, 80)));
  expect(state.conversations[0].title).toBe("Mend the total");
  await calls.renameConversation({ conversationId, title: "New conversation" });
  await app.stop();

  const again = await connectTo(home, ["--no-open"]);
  const [reply] = (await again.play(reports("Another"), { say: "Done." })).slice(-1);
  expect(again.state.conversations[0].title).toBe("New conversation");
  expect(reply.at).toBeGreaterThan(Date.now() - 60_000);
});

test("an agent's title that cannot be stored is passed over", () => {
  const { store, database } = openStore(join(makeHome().path, "tandem.db"));
  store.save({ id: "c", title: "Mine", titledBy: "message", folder: null, updatedAt: 1 });
  const conversations = new Conversations(store);
  database.exec("PRAGMA query_only = ON");
  conversations.offerTitle("c", "The agent's");
  expect(conversations.get("c").title).toBe("Mine");
});
