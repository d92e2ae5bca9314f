import { cpSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { startApp } from "../support/app.ts";
import { makeHome } from "../support/home.ts";
import { say, startModelServer } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

// Commit 2e37126 wrote this home, and as-shown.json is what it showed of it. Neither is ever written again.
const FIXTURE = fileURLToPath(new URL("../fixtures/home-schema-3", import.meta.url));
const shown = JSON.parse(readFileSync(`${FIXTURE}/as-shown.json`, "utf8"));

/** `installed` names another `tandem` than the checkout's. */
export async function openReleasedHome(installed: { command?: string[] } = {}) {
  const home = { ...makeHome(), ...installed };
  cpSync(FIXTURE, home.data, { recursive: true });
  const { state, calls, transcript, idle } = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect(state.settings).toMatchObject({ values: shown.settings, problems: [] });
  expect(state.model).toMatchObject({ keyPlace: "file" });
  expect(state.conversations).toHaveLength(shown.conversations.length);
  for (const { draft, items, ...conversation } of shown.conversations) {
    expect(state.conversations).toContainEqual(expect.objectContaining(conversation));
    expect(await transcript(conversation.id)).toEqual(items);
    expect(await calls.readDraft({ conversationId: conversation.id })).toEqual({ ok: true, value: draft });
  }
  const conversationId = shown.conversations.find(({ draft }) => draft).id;
  expect(await calls.searchConversations({ query: "mended" })).toMatchObject({ value: [{ conversationId }] });

  const model = await startModelServer();
  const connection = { provider: "anthropic", model: "claude-sonnet-5-5", url: model.url, key: model.key } as const;
  expect(await calls.connectModel(connection)).toMatchObject({ ok: true });
  await calls.setFolder({ conversationId, path: home.project });
  model.play(say("Still here."));
  await calls.sendMessage({ conversationId, messageId: crypto.randomUUID(), text: "again" });
  await idle();
  expect((await transcript(conversationId)).at(-1)).toMatchObject({ kind: "assistant", text: "Still here." });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toContain("bitte schön");
}
