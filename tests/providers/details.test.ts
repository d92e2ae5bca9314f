import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { type HomeOptions, makeHome } from "../support/home.ts";
import { type ModelServer, say, startModelServer, use } from "../support/models/server.ts";
import { data, event } from "../support/models/wires.ts";
import { connectWindow } from "../support/window-client.ts";

type WireName = keyof ModelServer["env"];

async function start(wire: WireName, { env, ...options }: HomeOptions = {}) {
  const model = await startModelServer(wire === "ollama" ? null : undefined);
  const home = makeHome({ ...options, env: { ...model.env[wire], ...env } });
  return { model, home, ...(await connectWindow((await startApp(home)).link)) };
}

describe("a request", () => {
  test.each([
    ["responses", "api.openai.com"],
    ["google", "generativelanguage.googleapis.com"],
    ["openrouter", "openrouter.ai"],
    ["anthropic", undefined],
  ] as const)("to %s returns the reply's signed reasoning with the tool's result", async (wire, host) => {
    const { model, ask } = await start(wire);
    model.play({ ...use("terminal_list"), thinks: true }, say("Done."));
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
    expect(model.requests[1].headers["x-meant-for"]).toBe(host);
    expect(JSON.stringify(model.requests[1].body)).toMatch(
      /"(signature|encrypted_content|thoughtSignature|data)":"signed1"/,
    );
  });

  test("to Anthropic marks the system prompt, the last request's end and its own for the cache", async () => {
    const { model, ask } = await start("anthropic");
    model.play(use("terminal_list"), use("terminal_list"), say("Done."));
    await ask("go");
    const { system, messages } = model.requests[2].body;
    expect(system).toMatchObject([{ cache_control: { type: "ephemeral" } }]);
    expect(messages.map(({ content }) => "cache_control" in content.at(-1))).toEqual([false, false, true, false, true]);
  });

  test("to OpenAI is not stored there, names its cache and leaves optional arguments optional", async () => {
    const { model, ask, conversationId } = await start("responses", { env: { TANDEM_MODEL: "openai/gpt-5.5" } });
    model.play(say("Hello."));
    await ask("go");
    const [{ body }] = model.requests;
    expect(body).toMatchObject({
      store: false,
      prompt_cache_key: conversationId,
      include: ["reasoning.encrypted_content"],
    });
    expect(new Set(body.tools.map(({ strict }) => strict))).toEqual(new Set([false]));
  });

  test("to Claude through OpenRouter asks for caching", async () => {
    const { model, ask } = await start("openrouter", { env: { TANDEM_MODEL: "openrouter/anthropic/claude" } });
    model.play(say("Hello."));
    await ask("go");
    expect(model.requests[0].body).toMatchObject({ model: "anthropic/claude", cache_control: { type: "ephemeral" } });
  });

  test("to Ollama returns its reasoning and its whole, parallel calls as it sent them", async () => {
    const { model, ask } = await start("ollama");
    const chunk = (delta: object, finish_reason: string | null = null) =>
      data({ choices: [{ index: 0, delta: { role: "assistant", content: "", ...delta }, finish_reason }] });
    const calls = ["a", "b"].map((id) => ({
      id,
      type: "function",
      function: { name: "terminal_list", arguments: "{}" },
    }));
    const tool_calls = calls.map((call, index) => ({ ...call, index }));
    model.play({ raw: chunk({ reasoning: "Hm." }) + chunk({ tool_calls }) + chunk({}, "tool_calls") }, say("Done."));
    await ask("go");
    expect(model.requests[1].body.messages[2]).toEqual({
      role: "assistant",
      content: null,
      reasoning: "Hm.",
      tool_calls: calls,
    });
  });

  test("to Gemini has no schema keyword that it rejects", async () => {
    const { model, ask } = await start("google");
    model.play(say("Hello."));
    await ask("go");
    const [{ body }] = model.requests;
    expect(body.systemInstruction.parts).toEqual([{ text: matching(/^You are the agent/) }]);
    expect(JSON.stringify(body.tools)).toContain("file_edit");
    expect(JSON.stringify(body.tools)).not.toMatch(/"(additionalProperties|\$schema|exclusiveMinimum)"/);
  });
});

describe("an error", () => {
  const once = { "retry-after-ms": "1" };
  const retryInfo = { details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "90s" }] };
  const upstream = { metadata: { raw: "No such tool format" } };
  test.each([
    [
      "responses",
      { status: 429, message: "Check your plan", fields: { code: "insufficient_quota" } },
      /out of credit/,
      1,
    ],
    ["responses", { status: 429, message: "Wait", headers: { "retry-after": "120" } }, /in 120 s/, 1],
    ["openrouter", { status: 402, message: "Insufficient credits" }, /out of credit/, 1],
    ["openrouter", { status: 402, message: "In-flight budget", headers: once }, /rate limit.*In-flight/, 3],
    ["openrouter", { status: 400, message: "Provider returned error", fields: upstream }, /error: No such tool/, 1],
    ["anthropic", { status: 529, message: "Overloaded", headers: once }, /HTTP 529.*Overloaded/, 3],
    ["google", { status: 429, message: "Quota exceeded", fields: retryInfo }, /rate limit.*in 90 s/, 1],
    ["ollama", { status: 404, message: 'model "scripted" not found' }, /no such model.*not found/, 1],
    ["ollama", { status: 502, message: "cloud unreachable", headers: once }, /HTTP 502.*cloud unreachable/, 3],
  ] as const)("from %s is named: %j", async (wire, fail, text, attempts) => {
    const { model, ask } = await start(wire);
    model.play(...Array.from({ length: 3 }, () => ({ fail })));
    expect((await ask("go")).at(-1)).toMatchObject({ kind: "notice", text: matching(text) });
    expect(model.requests).toHaveLength(attempts);
  });

  test.each(["anthropic", "responses", "google", "openrouter", "ollama"] as const)(
    "inside a stream from %s is tried again if nothing had been said",
    async (wire) => {
      const { model, ask } = await start(wire);
      model.play({ cut: "error" }, say("Hello."));
      expect(await ask("go")).toMatchObject([{ text: "go" }, { text: "Hello." }]);
    },
  );

  const failed = { error: { code: "rate_limit_exceeded", message: "Slow down" } };
  const stopped = { candidates: [{ finishReason: "LANGUAGE" }] };
  test.each([
    ["responses", event("response.failed", { sequence_number: 3, response: failed }), /rate limit.*Slow down/],
    [
      "responses",
      event("error", { sequence_number: 3, error: { type: "tokens", ...failed.error } }),
      /rate limit.*Slow down/,
    ],
    ["openrouter", data({ error: { code: 402, message: "Add credits" } }), /out of credit/],
    ["google", data(stopped), /gave up \(LANGUAGE\)/],
  ] as const)("that ends a stream from %s is named", async (wire, raw, text) => {
    const { model, ask } = await start(wire);
    model.play({ ...say("So"), raw });
    expect((await ask("go")).at(-1)).toEqual({
      kind: "notice",
      id: expect.any(String),
      cause: expect.any(String),
      text: matching(text),
    });
    expect(model.requests).toHaveLength(1);
  });

  test("that asks for a wait is shown meanwhile, and can be stopped", async () => {
    const { model, send, calls, conversationId, idle, transcript } = await start("openai");
    model.play({ fail: { status: 429, message: "Wait", headers: { "retry-after": "60" } } });
    await send("go");
    await expect
      .poll(transcript)
      .toMatchObject([
        { text: "go" },
        { cause: "retrying", text: matching(/rate limit reached\. Waiting 60 s before try 2 of 3\.$/) },
      ]);
    await calls.stopTurn({ conversationId });
    await idle();
    expect([await transcript(), model.requests.length]).toMatchObject([[{ text: "go" }, { cause: "stopped" }], 1]);
  });

  test("is shown for a wrong OpenRouter key on connecting, though its list is public", async () => {
    const { calls } = await start("openrouter");
    expect(await calls.connectModel({ provider: "openrouter", model: "scripted", key: "wrong", url: "" })).toEqual({
      ok: false,
      message: matching(/OpenRouter did not accept the API key/),
    });
  });

  test("is shown for a reply with nothing in it", async () => {
    const { model, ask } = await start("google");
    model.play(say());
    expect((await ask("go")).at(-1)).toMatchObject({ kind: "notice", text: "The model's reply was empty." });
  });
});

describe("a long conversation", () => {
  const files = { "api/log.txt": Array.from({ length: 1500 }, (_, line) => `entry number ${line}`).join("\n") };
  const reads = (count: number) => Array.from({ length: count }, () => use("file_read", { path: "log.txt" }));
  const isWhole = (result: string) => result.includes("entry number 700");

  test.each([
    ["anthropic", "prompt is too long: 210000 tokens > 200000 maximum"],
    ["responses", "Your input exceeds the context window of this model."],
    ["google", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."],
    ["openrouter", "This endpoint's maximum context length is 32768 tokens."],
  ] as const)("that %s refuses is sent again with its old output cut, and stays so", async (wire, message) => {
    const { model, ask } = await start(wire, { files });
    model.play(...reads(6), { fail: { status: 400, message } }, say("Read."), say("Still here."));
    expect((await ask("read it all")).at(-1)).toMatchObject({ text: "Read." });
    await ask("and now?");
    for (const { toolResults, body } of model.requests.slice(-2)) {
      expect([toolResults.length, isWhole(toolResults[0]), isWhole(toolResults[5])]).toEqual([6, false, true]);
      expect(JSON.stringify(body)).toContain("read it all");
    }
  });

  test("keeps to the context that Ollama has loaded, or to the setting", async () => {
    const { model, calls, ask } = await start("ollama", { files });
    model.loaded.push({ name: "scripted:latest", context_length: 24_000 });
    model.play(...reads(3), say("Read."), say("Again."));
    await ask("go");
    expect(model.requests[3].toolResults.map(isWhole)).toEqual([false, false, true]);
    await calls.changeSetting({ key: "models.contextTokens", value: 100_000 });
    await ask("again");
    expect(model.requests[4].toolResults.map(isWhole)).toEqual([true, true, true]);
  });

  test("says so when one message is more than the model takes", async () => {
    const { model, ask } = await start("openai");
    model.play({ fail: { status: 400, message: "maximum context length is 4096 tokens" } });
    expect((await ask("word ".repeat(9000))).at(-1)).toMatchObject({
      cause: "context",
      text: matching(/shorter message/),
    });
  });
});

test("the picker's list has the chat models of each provider that is set up, and no other is asked", async () => {
  const { model, calls, state, ask } = await start("google", {
    env: { TANDEM_MODEL: "", OPENROUTER_API_KEY: "test-key-123", OPENAI_API_KEY: "wrong" },
  });
  expect(model.listed).toEqual([]);
  expect((await calls.offerModels({})).value).toEqual([
    { provider: "openai", models: [], problem: matching(/OpenAI did not accept the API key/) },
    { provider: "google", models: ["scripted", "other"] },
    { provider: "openrouter", models: ["scripted", "other"] },
  ]);
  expect(model.listed.toSorted()).toEqual(["api.openai.com", "generativelanguage.googleapis.com", "openrouter.ai"]);
  await calls.pickModel({ provider: "openrouter", model: "other" });
  expect(state.model).toMatchObject({ provider: "openrouter", model: "other", keyPlace: "environment" });
  model.play(say("Hello."));
  await ask("go");
  expect(model.requests[0].body.model).toBe("other");
});
