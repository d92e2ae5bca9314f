import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { SONNET, startWith } from "../support/models/app.ts";
import { latch, type ModelServer, type Reply, run, say, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const thinking = (reply: Reply): Reply => ({ ...reply, thinks: true });
const lastSent = (model: ModelServer) => JSON.stringify(model.requests.at(-1)?.body);
const signaturesSent = (model: ModelServer) => lastSent(model).match(/signed[\d-]+/g) ?? [];
const LOG = { "api/log.txt": Array.from({ length: 1500 }, (_, line) => `entry number ${line}`).join("\n") };
const reads = (count: number) => Array.from({ length: count }, () => thinking(use("file_read", { path: "log.txt" })));

test("Claude is asked for its notes, and to drop thinking that no longer fits; older models are not", async () => {
  const { model, ask, switchTo } = await startWith(SONNET);
  const block_binding = { prefix_mismatch_behavior: "drop_block" };
  for (const [name, expected] of [
    ["claude-sonnet-5-5", { type: "adaptive", display: "updates", block_binding }],
    ["claude-fable-5-1", { type: "adaptive", display: "updates", block_binding }],
    ["claude-fable-5", { type: "adaptive", display: "updates" }],
    ["claude-haiku-5-5", { type: "adaptive", block_binding }],
    ["claude-opus-5", undefined],
    ["claude-sonnet-4-20250514", undefined],
    ["claude-haiku-4-5-20251001", undefined],
  ] as const) {
    await switchTo(`anthropic/${name}`);
    model.play(thinking(say("Hello.")));
    await ask("go");
    expect(model.requests.at(-1)?.body.thinking, name).toEqual(expected);
  }
});

test.each([SONNET, "anthropic/scripted", "openrouter/anthropic/claude-sonnet-5.5"])(
  "%s is told of an edited AGENTS.md and of a new folder at the end, and keeps all its thinking",
  async (named) => {
    const files = { "api/AGENTS.md": "Use tabs.", "web/AGENTS.md": "Use pnpm.", "bare/x": "" };
    const { model, home, app, calls, conversationId, ask } = await startWith(named, undefined, { files });
    const answer = async (asking: typeof ask) => {
      model.play(thinking(say("Noted.")));
      expect((await asking("go")).at(-1)).toMatchObject({ text: "Noted." });
      return JSON.stringify(model.requests.at(-1)?.body.messages.at(-1));
    };
    await answer(ask);
    expect(lastSent(model)).toContain("Use tabs.");
    home.write("api/AGENTS.md", "Use spaces.\nDB_PASSWORD=hunter2hunter2\n");
    expect(await answer(ask)).toMatch(/Use spaces\.\\nDB_PASSWORD=\[masked by Tandem\]/);
    expect(await answer(ask)).not.toContain("AGENTS.md");
    await calls.setFolder({ conversationId, path: "../web" });
    expect(await answer(ask)).toMatch(/\/web.*Use pnpm\./);
    await calls.setFolder({ conversationId, path: "../bare" });
    expect(await answer(ask)).toMatch(/\/bare.*no longer holds/);
    await app.stop();
    await answer((await connectWindow((await startApp(home, ["--no-open"])).link)).ask);
    expect(signaturesSent(model)).toEqual(["signed1", "signed2", "signed3", "signed4", "signed5"]);
    expect(model.dropped).toEqual([]);
  },
);

test("a model that binds nothing gets only the AGENTS.md of today, also after Claude", async () => {
  const { model, home, ask, switchTo } = await startWith(SONNET, undefined, { files: { "api/AGENTS.md": "First." } });
  model.play(say("One."), say("Two."), say("Three."));
  await ask("go");
  home.write("api/AGENTS.md", "Second.");
  await ask("go");
  home.write("api/AGENTS.md", "Third.");
  await switchTo("ollama/scripted");
  await ask("go");
  expect(lastSent(model).match(/First\.|Second\.|Third\./g)).toEqual(["Third."]);
});

test("an AGENTS.md whose note has been trimmed away moves into the instructions", async () => {
  const settings = { models: { contextTokens: 12_000 } };
  const files = { "api/AGENTS.md": "Use tabs." };
  const { model, home, ask } = await startWith(SONNET, undefined, { files, settings });
  for (let turn = 0; turn < 6; turn++) {
    model.play(thinking(say("Noted.")));
    await ask("word ".repeat(1200));
    home.write("api/AGENTS.md", "Use spaces.");
  }
  expect(lastSent(model)).toContain("A summary.");
  expect(JSON.stringify(model.requests.at(-1)?.body.system)).toContain("Use spaces.");
  expect(lastSent(model)).not.toContain("Use tabs.");
});

test.each([SONNET, "openrouter/anthropic/claude-sonnet-5.5"])(
  "after a trim %s gets back only the thinking that still fits",
  async (named) => {
    const { model, calls, ask } = await startWith(named, undefined, { files: LOG });
    model.play(...reads(4), thinking(say("Read.")), thinking(use("terminal_list")), say("Again."));
    await ask("read it all");
    await calls.changeSetting({ key: "models.contextTokens", value: 40_000 });
    expect((await ask("and now?")).at(-1)).toMatchObject({ text: "Again." });
    expect(lastSent(model)).toContain("left out to fit the context");
    // The first came before what was cut, and the last was made after the cut.
    expect([signaturesSent(model), model.dropped]).toEqual([["signed1", "signed6"], []]);
  },
);

test("a model that refuses old thinking is asked once more without it, and is not sent it again", async () => {
  const { model, home, app, calls, ask } = await startWith("anthropic/scripted", undefined, { files: LOG });
  model.play(...reads(4), thinking(say("Read.")), thinking(use("terminal_list")), say("Again."), say("Still."));
  await ask("read it all");
  await calls.changeSetting({ key: "models.contextTokens", value: 40_000 });
  expect((await ask("and now?")).at(-1)).toMatchObject({ text: "Again." });
  expect(model.refused.splice(0)).toEqual([matching(/bound to a different conversation/)]);
  await app.stop();
  await (await connectWindow((await startApp(home, ["--no-open"])).link)).ask("more");
  expect(signaturesSent(model)).toEqual(["signed6"]);
});

test.each([
  [SONNET, "Invalid `signature` in `thinking` block. The block is bound to a different conversation."],
  ["openai/gpt-5.5", "The encrypted content for item rs_1 could not be verified."],
  ["google/gemini-pro-latest", "Corrupted thought signature."],
])("a second refusal of reasoning by %s is shown, and not tried again", async (named, message) => {
  const { model, ask } = await startWith(named);
  const refusal = { fail: { status: 400, message } };
  model.play(thinking(use("terminal_list")), refusal, refusal, say("Unreached."));
  expect((await ask("go")).at(-1)).toEqual({
    kind: "notice",
    id: expect.any(String),
    usage: expect.any(Object),
    cause: "provider",
    text: expect.stringContaining(message),
  });
  expect(model.requests.map(({ body }) => JSON.stringify(body).includes("signed1"))).toEqual([false, true, false]);
});

test("the words that continue a cut reply stay where they were sent", async () => {
  const { model, calls, conversationId, ask, idle } = await startWith("anthropic/scripted");
  model.play({ ...thinking(say("Half")), cut: "close" }, thinking(say("Whole.")), say("Next."));
  await ask("go");
  await calls.resumeTurn({ conversationId });
  await idle();
  await ask("more");
  expect(signaturesSent(model)).toEqual(["signed1", "signed2"]);
});

const noted = (command: string, note: string) => ({ name: "shell_execute", input: { command }, note });

test("each note goes back before the call that it introduced", async () => {
  const { model, ask } = await startWith(SONNET);
  model.play(thinking({ calls: [noted("true", "First this."), noted("false", "Then that.")] }), say("Done."));
  await ask("go");
  expect(model.requests[1].body.messages[1].content.map((block) => block.thinking ?? block.input.command)).toEqual([
    "",
    "First this.",
    "true",
    "Then that.",
    "false",
  ]);
  expect(model.dropped).toEqual([]);
});

test("the notes of calls that Stop kept from running are left out", async () => {
  const { model, home, calls, conversationId, send, ask } = await startWith(SONNET);
  model.play({ calls: ["sleep 600", "true", "false"].map((command) => noted(command, "Now this.")) }, say("Here."));
  await send("go");
  await expect.poll(() => home.processes().join()).toContain("sleep 600");
  await calls.stopTurn({ conversationId });
  expect((await ask("well?")).at(-1)).toMatchObject({ text: "Here." });
  expect([signaturesSent(model), model.dropped]).toEqual([["signed1-0"], []]);
});

test("thinking that was on screen at a crash goes back with its signature", async () => {
  const { model, home, app, send, transcript } = await startWith(SONNET);
  model.play(thinking(say("So far", latch().opened)), thinking(run("true")), say("Here."));
  await send("go");
  await expect.poll(async () => (await transcript()).at(-1)).toMatchObject({ text: "So far" });
  await app.stop("SIGKILL");
  const again = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect((await again.transcript())[1]).toMatchObject({ providerData: { anthropic: { signature: "signed1" } } });
  expect((await again.ask("well?")).at(-1)).toMatchObject({ text: "Here." });
});

test("a gateway that refuses the thinking options is asked without them from then on", async () => {
  const { model, ask } = await startWith(SONNET, "gateway");
  model.play(thinking(use("terminal_list")), say("Done."), say("Again."));
  await ask("go");
  expect((await ask("more")).at(-1)).toMatchObject({ text: "Again." });
  expect(model.refused.splice(0)).toEqual([matching(/thinking\.adaptive\.display/)]);
  expect(signaturesSent(model)).toEqual(["signed1"]);
});
