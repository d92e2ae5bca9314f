import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeHome } from "../support/home.ts";
import { largeCall, largeCalls, outputOf } from "../support/long-transcript.ts";
import { run, say, startModelServer } from "../support/models/server.ts";
import { storeConversations } from "../support/stored.ts";
import { connectWindow } from "../support/window-client.ts";

async function open(count: number) {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "auto-all" } } });
  const path = storeConversations(home, [{ title: "Long", items: ["build it", ...largeCalls(count)] }]);
  const window = await connectWindow((await startApp(home, ["--no-open"])).link);
  const events = (name: string) => window.texts.map((text) => JSON.parse(text)).filter(({ m }) => m === name);
  return { ...window, model, path, events, lastPage: () => events("transcriptPage").at(-1).a[1] };
}

test("1,200 calls of 30 KB are stored once, open with one small page, and give an output when asked", async () => {
  const { calls, texts, path, lastPage } = await open(1200);
  const conversationId = "c0";
  expect(statSync(path).size).toBeLessThan(1.2 * 1200 * outputOf(0).length);
  await calls.watchPages({ conversationId });
  expect(lastPage().items).toHaveLength(100);
  expect(lastPage().earlier.before).toBe("call-1100");
  expect(texts.join("").length).toBeLessThan(60_000);

  await calls.sendEarlierPage({ conversationId, before: "call-1100", from: "call-1090" });
  expect(lastPage()).toMatchObject({ items: { length: 10 }, before: "call-1100", earlier: { before: "call-1090" } });
  await calls.watchPages({ conversationId, from: "call-900" });
  expect(lastPage().items).toHaveLength(300);
  expect(await calls.readToolRow({ conversationId, itemId: "call-3" })).toEqual({ ok: true, value: largeCall(3) });

  expect(await calls.readToolRow({ conversationId, itemId: "c0-0" })).toEqual({
    ok: false,
    message: "That conversation has no such call.",
  });
  expect(await calls.sendEarlierPage({ conversationId, before: "gone" })).toEqual({
    ok: false,
    message: "That conversation has no such row.",
  });
});

test("a new large output is withheld only from a window that pages, and the model gets old and new whole", async () => {
  const { calls, model, send, idle, events, transcript } = await open(2);
  const lastCall = () =>
    events("transcriptChanges")
      .flatMap(({ a }) => a[1])
      .findLast(({ item }) => item?.outcome).item;
  const print = async () => {
    model.play(run("seq 3000"), say("Done."));
    await send("count");
    await idle();
  };
  await calls.watchPages({ conversationId: "c0" });
  await print();
  expect(lastCall()).toMatchObject({ withheld: { lines: 3000 }, outcome: { text: "", result: { output: "" } } });
  const [first, second, third] = model.requests.at(-1).toolResults;
  expect([first, second]).toEqual(largeCalls(2).map(({ outcome }) => outcome.text));
  expect(third).toMatch(/\n1\n2\n.*\n3000\n/s);

  expect((await transcript()).slice(1, 3)).toEqual(largeCalls(2));
  await print();
  expect(lastCall().withheld).toBeUndefined();
  expect(lastCall().outcome.result.output).toMatch(/^1\n2\n.*\n3000/s);
});
