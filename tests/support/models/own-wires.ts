import type { Sent } from "./rules.ts";
import { checkOpenRouter, signDetails } from "./rules-chat.ts";
import { checkGemini } from "./rules-gemini.ts";
import { checkResponses } from "./rules-responses.ts";
import { chatCompletions, data, event, halves, type Wire } from "./wires.ts";

export function openAiResponses(sent: Sent): Wire {
  const { path, signature } = sent;
  let output_index = -1;
  let message: { type: string; id: string } | undefined;
  const add = (item: object) => event("response.output_item.added", { output_index: ++output_index, item });
  const done = (item: object) => event("response.output_item.done", { output_index, item });
  const closeMessage = () => {
    const closing = message ? done(message) : "";
    message = undefined;
    return closing;
  };
  const openMessage = () => {
    message = { type: "message", id: `msg_${signature}` };
    return add(message);
  };
  const reasoning = { type: "reasoning", id: `rs_${signature}`, summary: [], encrypted_content: signature };
  return {
    ...chatCompletions(sent),
    isChatPath: path === "/v1/responses",
    begin: () => event("response.created", { response: { id: "resp_1", created_at: 1, model: "scripted" } }),
    check: () => checkResponses(sent),
    think: () => {
      sent.ledger.set(signature, { model: sent.body.model });
      return add(reasoning) + done(reasoning);
    },
    text: (delta) =>
      (message ? "" : openMessage()) +
      event("response.output_text.delta", { item_id: message?.id, output_index, delta }),
    call: (call, _index, id) => {
      const item = { type: "function_call", id: `fc_${id}`, call_id: call.id ?? id, name: call.name };
      const deltas = () =>
        halves(call).map((delta) =>
          event("response.function_call_arguments.delta", { item_id: item.id, output_index, delta }),
        );
      return (
        closeMessage() +
        add({ ...item, arguments: "" }) +
        deltas().join("") +
        done({ ...item, arguments: halves(call).join(""), status: "completed" })
      );
    },
    end: () =>
      closeMessage() + event("response.completed", { response: { usage: { input_tokens: 1, output_tokens: 2 } } }),
    errorEvent: (text) => event("error", { sequence_number: 9, code: "server_error", message: text, param: null }),
    toolResults: ({ input }) => input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
  };
}

export function gemini(sent: Sent): Wire {
  const { path, signature } = sent;
  const chunk = (part: object, more = {}) =>
    data({ candidates: [{ content: { role: "model", parts: [part] }, index: 0, ...more }], modelVersion: "scripted" });
  const model = /^\/v1beta\/models\/([\w.-]+):streamGenerateContent\?alt=sse$/.exec(path)?.[1];
  const sign = () => {
    sent.ledger.set(signature, { model });
    return { thoughtSignature: signature };
  };
  const errorBody = (code: number, message: string) => ({
    error: { code, message, status: code === 429 ? "RESOURCE_EXHAUSTED" : "INVALID_ARGUMENT" },
  });
  return {
    key: sent.headers["x-goog-api-key"],
    isChatPath: model !== undefined,
    check: () => checkGemini(sent, model),
    wrongKey: {
      status: 400,
      message: "API key not valid. Please pass a valid API key.",
      fields: { details: [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" }] },
    },
    models: {
      models: [
        { name: "models/scripted", supportedGenerationMethods: ["generateContent"] },
        { name: "models/other", supportedGenerationMethods: ["generateContent"] },
        { name: "models/aqa", supportedGenerationMethods: ["generateAnswer"] },
      ],
    },
    begin: () => ": open\n\n",
    think: () => chunk({ text: "Hm.", thought: true }),
    text: (text) => chunk({ text }),
    // A call arrives whole, with no id. Only the first of a reply is signed.
    call: ({ name, input }, index) =>
      chunk({
        functionCall: { name, args: typeof input === "string" ? {} : input },
        ...(index === 0 && sign()),
      }),
    end: () => chunk({ text: "" }, { finishReason: "STOP" }),
    errorEvent: (message) => data({ error: { code: 503, message, status: "UNAVAILABLE" } }),
    errorBody,
    toolResults: ({ contents }) =>
      contents.flatMap(({ parts }) =>
        parts.flatMap(({ functionResponse }) => functionResponse?.response.content ?? []),
      ),
  };
}

export function openRouter(sent: Sent): Wire {
  const { path, signature } = sent;
  const wire = chatCompletions(sent);
  // The client takes two thoughts with the same text for one.
  const text = `Thought ${sent.ledger.size}.`;
  const ofClaude = { type: "reasoning.text", text, signature, format: "anthropic-claude-v1", index: 0 };
  const ofGemini = { type: "reasoning.encrypted", data: signature, format: "google-gemini-v1", index: 0 };
  return {
    ...wire,
    isChatPath: path === "/api/v1/chat/completions",
    models: {
      data: [
        { id: "scripted", supported_parameters: ["tools"] },
        { id: "other", supported_parameters: ["tools"] },
        { id: "without-tools", supported_parameters: ["temperature"] },
      ],
    },
    begin: () => `: OPENROUTER PROCESSING\n\n${wire.begin()}`,
    check: () => checkOpenRouter(sent),
    think: () => {
      signDetails(sent);
      const reasoning_details = [sent.body.model.includes("claude") ? ofClaude : ofGemini];
      return data({ id: "gen-1", choices: [{ index: 0, delta: { content: "", reasoning_details } }] });
    },
    errorEvent: (message) =>
      data({
        id: "gen-1",
        error: { code: 502, message },
        choices: [{ index: 0, delta: { content: "" }, finish_reason: "error" }],
      }),
    errorBody: (code, message) => ({ error: { code, message } }),
  };
}
