import { describe, expect, test } from "vitest";
import { tandem } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { SONNET, startWith } from "../support/models/app.ts";
import { type ModelServer, say, use } from "../support/models/server.ts";
import { data } from "../support/models/wires.ts";

const LIST = { ...use("terminal_list"), thinks: true };
const repliesSent = (model: ModelServer) =>
  model.requests.at(-1)?.body.messages.filter(({ role }) => role === "assistant");

describe("reasoning", () => {
  test.each([
    ["groq", "openai/gpt-oss-120b", "reasoning"],
    ["groq", "moonshotai/kimi-k2-instruct", "reasoning"],
    ["cerebras", "gpt-oss-120b", "reasoning"],
    ["deepseek", "deepseek-v4-pro", "reasoning_content"],
    ["deepseek", "an-alias", "reasoning_content"],
  ])("goes back to %s (%s) under the name that it came by", async (host, name, field) => {
    const { model, ask } = await startWith(`compatible/${name}`, host);
    model.play(LIST, say("Done."));
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
    expect(repliesSent(model)).toMatchObject([{ [field]: "Hm." }]);
  });

  test("is refused only once by a server that sends it and does not take it back", async () => {
    const { model, ask } = await startWith("compatible/scripted", "oneway");
    model.play(LIST, LIST, LIST, say("Done."));
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
    expect(model.refused.splice(0)).toEqual([matching(/'reasoning_content' is unsupported/)]);
  });

  test("of one provider goes to no other", async () => {
    const { model, ask, switchTo } = await startWith("anthropic/scripted");
    model.play(LIST, say("Done."), say("Again."));
    await ask("go");
    await switchTo("compatible/gpt-4.1", "openai");
    expect((await ask("more")).at(-1)).toMatchObject({ text: "Again." });
    expect(JSON.stringify(model.requests[2].body)).not.toMatch(/Hm\.|signed1/);
  });
});

describe("a turn that another provider began", () => {
  test.each([
    ["deepseek", "deepseek-v4-pro", 0],
    ["deepseek", "an-alias", 1],
    ["gemini", "gemini-3-pro-preview", 0],
    ["gemini", "scripted", 1],
    ["mistral", "devstral-medium-latest", 0],
    ["mistral", "an-alias", 2],
  ])("is continued by %s (%s) after %i refusals", async (host, name, refusals) => {
    const { model, calls, conversationId, ask, idle, transcript, switchTo } = await startWith(SONNET);
    const failure = { fail: { status: 400, message: "No." } };
    model.play(LIST, failure, LIST, failure, say("Done."));
    await ask("go");
    await switchTo(`compatible/${name}`, host);
    await calls.resumeTurn({ conversationId });
    await idle();
    await ask("a message straight after a tool's result");
    expect((await transcript()).at(-1)).toMatchObject({ text: "Done." });
    expect(model.refused.splice(0)).toHaveLength(refusals);
  });
});

test.each(["compatible", "openai"])("Gemini at an address of %s gets its thought signature back", async (provider) => {
  const { model, ask } = await startWith(`${provider}/gemini-3-pro-preview`, "gemini");
  model.play({ calls: [...LIST.calls, ...LIST.calls] }, say("Done."));
  expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
  expect(repliesSent(model)[0].tool_calls.map((call) => call.extra_content)).toEqual([
    { google: { thought_signature: "signed1" } },
    undefined,
  ]);
});

test("Gemini's whole calls, without an index and ended by a plain stop, are run", async () => {
  const { model, ask } = await startWith("compatible/gemini-2.5-pro", "gemini");
  const call = (id: string) => ({ id, type: "function", function: { name: "terminal_list", arguments: "{}" } });
  const delta = { role: "assistant", tool_calls: [call("function-call-1"), call("function-call-2")] };
  model.play({ raw: data({ choices: [{ index: 0, delta, finish_reason: "stop" }] }) }, say("Done."));
  expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
  expect(model.requests[1].toolResults).toHaveLength(2);
});

test.each(["openai/gpt-5.5", "google/gemini-pro-latest", "openrouter/scripted", SONNET])(
  "odd ids, names, arguments and messages in the history are made fit for %s",
  async (named) => {
    const { model, ask, switchTo } = await startWith("anthropic/scripted");
    const calls = [
      { name: "terminal_list", input: {}, id: "x".repeat(90) },
      { name: "9 functions.list<|channel|>", input: { half: "\ud83d" }, id: "twice" },
      { name: "terminal_list", input: {}, id: "twice" },
    ];
    model.play({ say: ["Half \ud83d"], calls }, say("Done."), say("Again."));
    await ask("go");
    await switchTo(named);
    expect((await ask(" \n")).at(-1)).toMatchObject({ text: "Again." });
  },
);

describe("at an Anthropic address", () => {
  test("a model that is not Claude may write 32,000 tokens, and Claude its own limit", async () => {
    const { model, ask, switchTo } = await startWith("anthropic/glm-5");
    model.play(say("One."), say("Two."));
    await ask("go");
    await switchTo(SONNET);
    await ask("go");
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 128_000]);
  });

  test("a model with a lower limit is asked for less, and that is remembered", async () => {
    const { model, ask } = await startWith("anthropic/short-model");
    model.play(say("One."), say("Two."));
    await ask("go");
    expect(model.refused.splice(0)).toHaveLength(2);
    await ask("go");
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([8192, 8192]);
  });

  test("a limit that was lowered for one long request is not remembered", async () => {
    const { model, ask } = await startWith("anthropic/glm-5");
    const message = "'max_tokens' is too large: 32000. This model's maximum context length is 65536 tokens.";
    model.play({ fail: { status: 400, message } }, say("One."), say("Two."));
    await ask("go");
    await ask("go");
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 16_384, 32_000]);
  });
});

test.each([SONNET, "openai/gpt-5.5", "google/gemini-pro-latest", "openrouter/scripted", "ollama/scripted"])(
  "an empty reply from %s is shown, after a tool call and after mere reasoning, and can be retried",
  async (named) => {
    const { model, calls, conversationId, ask, idle, transcript } = await startWith(named);
    const empty = { kind: "notice", text: "The model's reply was empty." };
    model.play(LIST, say(), { ...say(" \n"), thinks: true }, say("Done."));
    expect((await ask("go")).at(-1)).toMatchObject(empty);
    for (const expected of [empty, { text: "Done." }]) {
      await calls.resumeTurn({ conversationId });
      await idle();
      expect((await transcript()).at(-1)).toMatchObject(expected);
    }
  },
);

describe("Ollama's context", () => {
  const warnings = (items) => items.filter(({ cause }) => cause === "small-context").map(({ text }) => text);

  test("is warned of once if it is small, though the model loads only with the first request", async () => {
    const { model, ask } = await startWith("ollama/scripted");
    model.play(() => {
      model.loaded.push({ name: "scripted:latest", context_length: 4096 });
      return say("One.");
    }, say("Two."));
    expect(warnings(await ask("go"))).toEqual([matching(/4,096 tokens.*OLLAMA_CONTEXT_LENGTH/)]);
    expect(warnings(await ask("more"))).toHaveLength(1);
  });

  test("is warned of whatever the setting says, and not if it is large enough", async () => {
    const settings = { models: { contextTokens: 100_000 } };
    const { model, home, ask } = await startWith("ollama/scripted", undefined, { settings });
    model.loaded.push({ name: "scripted", context_length: 32_768 });
    model.play(say("One."), say("Two."));
    expect(warnings(await ask("go"))).toEqual([]);
    model.loaded[0].context_length = 8192;
    const items = await ask("more");
    expect(items.slice(-2)).toMatchObject([{ text: matching(/8,192 tokens/) }, { text: "Two." }]);
    expect((await tandem(home, "doctor")).stdout).toMatch(/note +Ollama runs scripted with a context of only 8,192/);
  });
});
