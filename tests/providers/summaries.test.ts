import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { SONNET, startWith } from "../support/models/app.ts";
import { latch, say, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const lastSent = (model) => JSON.stringify(model.requests.at(-1).body);

test("one long turn is summarised as it goes, keeps its request, and is never refused", async () => {
  const log = Array.from({ length: 700 }, (_, line) => `entry number ${line}`).join("\n");
  const files = { "api/logs/log.txt": log, "api/logs/AGENTS.md": "Never edit a log." };
  const { model, ask } = await startWith(SONNET, undefined, { files, settings: { models: { contextTokens: 20_000 } } });
  const read = { ...use("file_read", { path: "logs/log.txt" }), thinks: true };
  model.play(...Array(12).fill(read), say("Read."));
  const items = await ask("Read it, in French");
  expect(items.filter(({ kind }) => kind === "tool")).toHaveLength(12);
  expect(model.summaries.requests.length).toBeGreaterThan(0);
  expect(model.summaries.requests.length).toBeLessThan(5);
  expect(lastSent(model)).toMatch(/A summary\..*Read it, in French.*entry number 699/);
  expect(items.filter(({ outcome }) => outcome?.result.notes)).toHaveLength(1 + model.summaries.requests.length);
  expect([items.at(-1).text, model.dropped]).toEqual(["Read.", []]);
});

test("a history too long for one request is summarised in parts; a failed summary loses nothing", async () => {
  const { model, calls, ask } = await startWith("compatible/scripted", "openai");
  expect((await ask("/compact")).at(-1)).toMatchObject({ text: "There is nothing to summarise." });
  for (let turn = 0; turn < 6; turn++) {
    model.play(say("Noted."));
    await ask(`Rule-${turn} ${"word ".repeat(3000)}`);
  }
  await calls.changeSetting({ key: "models.contextTokens", value: 20_000 });
  model.summaries.answer = () => ({ fail: { status: 400, message: "Not now." } });
  model.play(say("Cut."), say("Whole."));
  expect((await ask("go")).slice(-2)).toMatchObject([
    { text: matching(/not be summarised.*Not now/) },
    { text: "Cut." },
  ]);
  expect(lastSent(model)).not.toContain("Rule-0");
  model.summaries.requests.length = 0;
  model.summaries.answer = (request) => say([...new Set(request.match(/Rule-\d/g))].join(" "));
  await ask("again");
  expect(model.summaries.requests.length).toBeGreaterThan(2);
  expect(lastSent(model)).toContain("Rule-0 Rule-1 Rule-2 Rule-3 Rule-4 Rule-5");
});

test("the provider's count starts a summary, also after a restart, and a quit leaves messages queued", async () => {
  const { model, home, app, ask } = await startWith("compatible/scripted", "openai");
  model.play(say("One."), { ...use("terminal_list"), tokens: [100_000, 10] }, { ...say("Two."), tokens: [120_000, 5] });
  await ask("first ".repeat(200));
  expect((await ask("second")).at(-1).usage).toEqual({
    input: 220_000,
    output: 15,
    context: { used: 120_005, size: 128_000 },
  });
  expect(model.summaries.requests).toEqual([]);
  await app.stop();
  const second = await startApp(home, ["--no-open"]);
  const window = await connectWindow(second.link);
  model.play(say(latch().opened), say("Three."));
  await window.send("third");
  await expect.poll(() => model.requests).toHaveLength(4);
  expect([model.summaries.requests.length, lastSent(model).includes("first first")]).toEqual([1, false]);

  await window.send("queued");
  await second.stop();
  const { state, calls, conversationId, idle } = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect(state.conversations).toMatchObject([{ working: false, queued: [{ text: "queued" }] }]);
  await calls.resumeTurn({ conversationId });
  await idle();
  expect(lastSent(model).match(/queued/g)).toHaveLength(1);
});
