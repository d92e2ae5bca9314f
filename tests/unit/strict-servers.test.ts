import { describe, expect, test } from "vitest";
import { say, startModelServer, use } from "../support/models/server.ts";

type Case = [fault: string, spoil: (body) => unknown, refusal: RegExp];

/** Has a server answer `first` with signed reasoning and a call. It must then take `second`, but not once spoilt. */
function refuses(path: string, headers: object, first: object, second: object, cases: Case[]) {
  test.each(cases)("%s", async (_fault, spoil, refusal) => {
    const model = await startModelServer(null);
    model.summaries.areApart = false;
    const post = async (body: object) => {
      const response = await fetch(model.url + path, { method: "POST", headers, body: JSON.stringify(body) });
      return [response.status, await response.text()];
    };
    model.play({ ...use("list"), thinks: true }, say("Done."));
    expect([(await post(first))[0], (await post(second))[0], model.refused]).toEqual([200, 200, []]);
    const spoilt = JSON.parse(JSON.stringify(second));
    spoil(spoilt);
    expect((await post(spoilt))[0]).toBe(400);
    expect(model.refused.splice(0)).toEqual([expect.stringMatching(refusal)]);
  });
}

const set = (find: (body) => object, fields: object) => (body) => Object.assign(find(body), fields);
const top = (fields: object) => set((body) => body, fields);
const UNKNOWN: Case = ["an unknown field", top({ colour: "red" }), /'colour' is unsupported/];

describe("the Anthropic server refuses", () => {
  const text = (said: string) => ({ type: "text", text: said });
  const user = { role: "user", content: [text("go")] };
  const first = { model: "claude-sonnet-5-5", max_tokens: 100, stream: true, system: [text("Be.")], messages: [user] };
  const thinking = { type: "thinking", thinking: "", signature: "signed1" };
  const reply = { role: "assistant", content: [thinking, { type: "tool_use", id: "a", name: "list", input: {} }] };
  const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "none" }] };
  const second = { ...first, messages: [user, reply, result] };
  const block = (at: number, index: number, fields: object) => set((body) => body.messages[at].content[index], fields);
  const tool = { name: "list", description: "", input_schema: { type: "object" } };
  const drops = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } };
  const version = { "anthropic-version": "2023-06-01" };
  refuses("/v1/messages", version, first, second, [
    UNKNOWN,
    ["thinking after another system prompt", top({ system: [text("Do.")] }), /bound to a different/],
    ["thinking after other tools", top({ tools: [tool] }), /bound to a different/],
    ["thinking after another message", block(0, 0, { text: "stay" }), /bound to a different/],
    ["a signature of another's", block(1, 0, { signature: "forged" }), /Invalid `signature`/],
    ["altered thinking", block(1, 0, { thinking: "Hm" }), /Invalid `signature`/],
    ["thinking that nothing follows", (body) => body.messages[1].content.reverse(), /final block/],
    ["a call without its result", top({ messages: [user, reply, user] }), /without `tool_result`/],
    ["a result without its call", top({ messages: [result] }), /unexpected `tool_use_id`/],
    ["an id used twice", top({ messages: [user, reply, result, reply, result] }), /must be unique/],
    ["an id with a dot", block(1, 1, { id: "functions.list:0" }), /content\.1\.id/],
    ["an empty text block", block(0, 0, { text: " " }), /non-whitespace/],
    ["half of a character", block(2, 0, { content: "\ud83d" }), /surrogate/],
    ["too many output tokens", top({ max_tokens: 128_001 }), /max_tokens: 128001 > 128000/],
    ["drop_block without its beta", top({ thinking: drops }), /block_binding: Extra inputs/],
    ["updates without their beta", top({ thinking: { type: "adaptive", display: "updates" } }), /display/],
  ]);

  test("nothing with drop_block, but drops the block", async () => {
    const model = await startModelServer(null);
    model.summaries.areApart = false;
    const headers = { ...version, "anthropic-beta": "thinking-binding-controls-2026-08-01" };
    model.play({ ...use("list"), thinks: true }, say("Done."));
    for (const body of [first, { ...second, system: [text("Do.")], thinking: drops }])
      await (await fetch(`${model.url}/v1/messages`, { method: "POST", headers, body: JSON.stringify(body) })).text();
    expect([model.requests.length, model.dropped]).toEqual([2, ["signed1"]]);
  });
});

describe("the Chat Completions server", () => {
  const user = { role: "user", content: "go" };
  const call = { id: "abcdefghi", type: "function", function: { name: "list", arguments: "{}" } };
  const result = { role: "tool", tool_call_id: call.id, content: "none" };
  const at = (path: string, model: string, fields: object, cases: Case[]) => {
    const first = { model, stream: true, messages: [user] };
    const reply = { role: "assistant", content: null, tool_calls: [call], ...fields };
    describe(`at ${path} refuses`, () =>
      refuses(`${path}/v1/chat/completions`, {}, first, { ...first, messages: [user, reply, result] }, cases));
  };
  const inReply = (fields: object) => set((body) => body.messages[1], fields);
  const inCall = (fields: object) => set((body) => body.messages[1].tool_calls[0], fields);
  const replayed: Case = [
    "reasoning_content",
    inReply({ reasoning_content: "Hm." }),
    /'reasoning_content' is unsupported/,
  ];
  at("/openai", "gpt-4.1", {}, [
    UNKNOWN,
    replayed,
    ["a call without its result", (body) => body.messages.splice(2, 1, user), /did not have response/],
    ["a result without its call", (body) => body.messages.splice(1, 1), /must answer a preceding/],
    ["an empty reply", inReply({ tool_calls: undefined, content: "" }), /either content or tool_calls/],
    ["a long id", inCall({ id: "x".repeat(41) }), /tool_calls\.0\.id/],
    ["a name with a dot", inCall({ function: { name: "a.b", arguments: "{}" } }), /function\.name/],
    ["too many output tokens", top({ max_tokens: 40_000 }), /max_tokens/],
  ]);
  at("/groq", "gpt-oss", { reasoning: "Hm." }, [replayed]);
  at("/cerebras", "gpt-oss", { reasoning: "Hm." }, [replayed]);
  at("/deepseek", "deepseek-v4", { reasoning_content: "Hm." }, [
    ["a reply without reasoning", inReply({ reasoning_content: undefined }), /must be passed back/],
  ]);
  at("/mistral", "devstral", {}, [
    ["an id of another length", inCall({ id: "call_1" }), /length of 9/],
    ["a message after a result", (body) => body.messages.push(user), /'user' after role 'tool'/],
  ]);
  const signed = (thought_signature: string) => ({ extra_content: { google: { thought_signature } } });
  at("/gemini", "gemini-3-pro", { tool_calls: [{ ...call, ...signed("signed1") }] }, [
    ["a call without its signature", inCall({ extra_content: undefined }), /missing a thought_signature/],
    ["a signature of another's", inCall(signed("forged")), /Corrupted/],
  ]);
  at("/api", "anthropic/claude-sonnet-5.5", { reasoning_details: [{ data: "signed1" }] }, [
    UNKNOWN,
    ["thinking after another message", set((body) => body.messages[0], { content: "stay" }), /bound to a different/],
    ["another model's reasoning", top({ model: "google/gemini-3-pro" }), /Corrupted/],
  ]);
});

describe("the Gemini server refuses", () => {
  const user = { role: "user", parts: [{ text: "go" }] };
  const reply = { role: "model", parts: [{ functionCall: { name: "list", args: {} }, thoughtSignature: "signed1" }] };
  const result = { role: "user", parts: [{ functionResponse: { name: "list", response: { content: "none" } } }] };
  const part = (at: number, fields: object) => set((body) => body.contents[at].parts[0], fields);
  const declared = { name: "list", parameters: { additionalProperties: false } };
  const path = "/v1beta/models/gemini-pro-latest:streamGenerateContent?alt=sse";
  refuses(path, {}, { contents: [user] }, { contents: [user, reply, result] }, [
    UNKNOWN,
    ["a call without its signature", part(1, { thoughtSignature: undefined }), /missing a thought_signature/],
    ["a signature of another's", part(1, { thoughtSignature: "forged" }), /Corrupted/],
    ["a call without its result", top({ contents: [user, reply, user] }), /number of function response/],
    ["a call that nobody asked for", top({ contents: [reply, result] }), /immediately after a user turn/],
    ["an empty text", part(0, { text: "" }), /parts\.0\.text/],
    ["a keyword that its schemas lack", top({ tools: [{ functionDeclarations: [declared] }] }), /Unknown name/],
    ["too many output tokens", top({ generationConfig: { maxOutputTokens: 70_000 } }), /maxOutputTokens/],
  ]);
});

describe("the Responses server refuses", () => {
  const user = { role: "user", content: [{ type: "input_text", text: "go" }] };
  const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "signed1", summary: [] };
  const call = { type: "function_call", call_id: "a", name: "list", arguments: "{}" };
  const result = { type: "function_call_output", call_id: "a", output: "none" };
  const first = { model: "gpt-5.5", stream: true, store: false, input: [user] };
  const item = (at: number, fields: object) => set((body) => body.input[at], fields);
  refuses("/v1/responses", {}, first, { ...first, input: [user, reasoning, call, result] }, [
    UNKNOWN,
    ["a call without its result", top({ input: [user, call] }), /No tool output/],
    ["a result without its call", top({ input: [user, result] }), /No tool call/],
    ["reasoning that nothing follows", top({ input: [user, reasoning, user] }), /required following item/],
    ["reasoning of another's", item(1, { encrypted_content: "forged" }), /could not be verified/],
    ["a reference to what is not stored", top({ input: [{ type: "item_reference", id: "rs_1" }] }), /not found/],
    ["a long id", item(2, { call_id: "x".repeat(65) }), /call_id/],
    ["an id of another kind", item(2, { id: "toolu_1" }), /must start with "fc"/],
  ]);
});
