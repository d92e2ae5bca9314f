import { randomUUID } from "node:crypto";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import { expect, test } from "vitest";
import { startPlain } from "../support/agents/plain.ts";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { type Home, makeHome } from "../support/home.ts";
import { SONNET, startWith } from "../support/models/app.ts";
import { IMAGE_PARTS, png, userParts } from "../support/models/images.ts";
import { say, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const SHOT = png(30, 20);
const BASE64 = SHOT.toString("base64");

async function sendImages({ calls, conversationId, idle }, text: string, pictures = [SHOT]) {
  let draft = [];
  for (const bytes of pictures)
    draft = (await calls.attachImage({ conversationId, name: "shot.png", base64: bytes.toString("base64") })).value;
  const images = draft.map(({ name, image }) => ({ name, digest: image.digest }));
  expect(await calls.sendMessage({ conversationId, messageId: randomUUID(), text, images })).toEqual({ ok: true });
  await idle();
}

function stored(home: Home) {
  const database = new Database(join(home.data, "tandem.db"));
  const query = "SELECT (SELECT count(*) FROM images) AS images, count(*) AS rows FROM items WHERE instr(body, ?)";
  const [counts] = database.prepare(query).all([BASE64]);
  database.close();
  return counts;
}

test("an image that the agent reads follows its result in each API, and is stored outside the rows", async () => {
  const { model, home, ask, switchTo } = await startWith(SONNET);
  writeFileSync(join(home.project, "shot.png"), SHOT);
  const apis = [
    ["anthropic", SONNET],
    ["google", "google/gemini-3-pro"],
    ["responses", "openai/scripted"],
    ["chat", "compatible/mistral-large", "mistral"],
  ] as const;
  for (const [api, name, path] of apis) {
    await switchTo(name, path);
    model.play({ ...use("file_read", { path: "shot.png" }), thinks: api !== "chat" }, say("Blue."));
    expect((await ask("Look.")).at(-1)).toMatchObject({ text: "Blue." });
    expect(userParts(model.requests.at(-1).body).at(-1), api).toMatchObject(IMAGE_PARTS[api](BASE64));
  }
  expect([stored(home), model.dropped]).toEqual([{ images: 1, rows: 0 }, []]);
});

test("a model that takes no images is named at once, and the conversation can go on with it or another", async () => {
  const tandem = await startWith("compatible/deepseek-chat", "deepseek");
  const { model, home, calls, conversationId, idle, ask, transcript, switchTo } = tandem;
  await sendImages(tandem, "What is this?");
  expect((await transcript()).at(-1)).toMatchObject({
    cause: "images",
    text: matching(/did not take an image.*image_url/),
  });
  model.play(say("I cannot see it."));
  await calls.resumeTurn({ conversationId });
  await idle();
  expect(userParts(model.requests[0].body)).toEqual([{ text: matching(/not shown to you\.\]\n\nWhat is this\?$/) }]);

  writeFileSync(join(home.project, "shot.png"), SHOT);
  model.play(use("file_read", { path: "shot.png" }), say("Nor this."));
  expect((await ask("And the file?")).slice(-2)).toMatchObject([{ cause: "images-left-out" }, { text: "Nor this." }]);
  expect(model.refused.splice(0)).toHaveLength(2);

  await switchTo(SONNET);
  model.play(say("Both are blue."));
  await ask("And you?");
  expect(userParts(model.requests.at(-1).body).filter(({ type }) => type === "image")).toHaveLength(2);
});

test("a request has only the latest images, and a message no more than its limit", async () => {
  const tandem = await startWith(SONNET);
  const { model, calls, conversationId } = tandem;
  const pictures = (height: number, count: number) => Array.from({ length: count }, (_, at) => png(at + 1, height));
  for (const height of [1, 2, 3]) {
    model.play(say("Seen."));
    await sendImages(tandem, "", pictures(height, 8));
  }
  const counts = model.requests.map(({ body }) => userParts(body).filter(({ type }) => type === "image").length);
  expect(counts).toEqual([8, 16, 8]);
  const attach = (bytes: Buffer) =>
    calls.attachImage({ conversationId, name: "x.png", base64: bytes.toString("base64") });
  expect(await attach(Buffer.from("<html>"))).toEqual({
    ok: false,
    message: "x.png is not a PNG, JPEG, GIF or WebP image.",
  });
  for (const bytes of pictures(4, 10)) await attach(bytes);
  expect(await attach(SHOT)).toMatchObject({ message: "A message can have at most 10 images." });
});

test("a home of the first release stores an image once, until nothing has it any more", async () => {
  const home = makeHome();
  cpSync(fileURLToPath(new URL("../fixtures/home-schema-3", import.meta.url)), home.data, { recursive: true });
  const window = await connectWindow((await startApp(home, ["--no-open"])).link);
  const { calls, state } = window;
  await calls.changeSetting({ key: "models.default", value: "agent/absent" });
  const [first, second] = state.conversations.map(({ id }) => id);
  await sendImages({ ...window, conversationId: first }, "One");
  const { value } = await calls.attachImage({ conversationId: second, name: "same.png", base64: BASE64 });
  const { digest } = value[0].image;
  expect(stored(home)).toEqual({ images: 1, rows: 0 });
  await calls.deleteConversation({ conversationId: first });
  expect(await calls.readImage({ digest })).toEqual({ ok: true, value: BASE64 });
  await calls.detachImage({ conversationId: second, digest });
  expect(stored(home).images).toBe(0);
});

test("an agent gets images and files in its protocol's form, and reads an image through Tandem", async () => {
  const tandem = await startPlain(["sees"], { files: { "api/a.txt": "alpha\n" } });
  const { calls, conversationId, heard, home } = tandem;
  await sendImages(tandem, "What is this?");
  expect(heard("session/prompt")[0].prompt.slice(-2)).toEqual([
    { type: "image", mimeType: "image/png", data: BASE64 },
    { type: "text", text: "What is this?" },
  ]);
  await calls.sendMessage({ conversationId, messageId: randomUUID(), text: "And @a.txt?", mentions: ["a.txt"] });
  await tandem.idle();
  expect(tandem.prompted()).toEqual([matching(/1\talpha/), "And @a.txt?"]);
  writeFileSync(join(home.project, "shot.png"), SHOT);
  await tandem.play({ tool: "file_read", input: { path: "shot.png" } });
  expect(heard("result")[0].content[1]).toMatchObject({ type: "image", data: BASE64 });
});

test("an agent that takes no images is not sent the message until the person retries", async () => {
  const tandem = await startPlain();
  await sendImages(tandem, "What is this?");
  expect(await tandem.lastRow()).toMatchObject({ cause: "images", text: matching(/does not take images/) });
  expect(tandem.heard("session/prompt")).toEqual([]);
  await tandem.calls.resumeTurn({ conversationId: tandem.conversationId });
  await tandem.idle();
  expect(tandem.prompted().slice(-2)).toEqual([matching(/not shown to you/), "What is this?"]);
});
