import type { Sent } from "./rules.ts";
import { checkAnthropic, signThinking, thinkingText } from "./rules-anthropic.ts";
import { checkChat, hostAt } from "./rules-chat.ts";

export interface Call {
  name: string;
  /** A string is sent as the raw arguments, which lets a test send broken JSON. */
  input: unknown;
  /** In place of an id in the server's own format. */
  id?: string;
  /** What Claude writes for the person before this call, as a thinking block. */
  note?: string;
}

export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
  /** Further fields of the body's error object. */
  fields?: object;
}

export interface Wire {
  key: unknown;
  isChatPath: boolean;
  wrongKey?: Refusal;
  models?: object;
  /** Throws what the real server would refuse the request with. */
  check(): void;
  begin(): string;
  /** Reasoning, which has to be sent back. */
  think(): string;
  text(text: string): string;
  call(call: Call, index: number, id: string): string;
  end(hasCalls: boolean, tokens?: [input: number, output: number]): string;
  errorEvent(message: string): string;
  errorBody(status: number, message: string): { error: object };
  toolResults(body): string[];
}

export const data = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;
export const event = (type: string, fields: object = {}) => `event: ${type}\n${data({ type, ...fields })}`;

/** Arguments arrive in pieces. */
export function halves({ input }: Call) {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}

export function chatCompletions(sent: Sent): Wire {
  const { path, headers, signature } = sent;
  const host = hostAt(path);
  const firstCall = () => {
    if (!host.signsCalls) return {};
    sent.ledger.set(signature, { model: sent.body.model });
    return { extra_content: { google: { thought_signature: signature } } };
  };
  const chunk = (delta: object, finish_reason: string | null = null) =>
    data({
      id: "chatcmpl-1",
      object: "chat.completion.chunk",
      created: 1,
      model: "scripted",
      choices: [{ index: 0, delta, finish_reason }],
    });
  return {
    key: headers.authorization?.replace("Bearer ", ""),
    isChatPath: /^(\/\w+)?\/v1\/chat\/completions$/.test(path),
    check: () => checkChat(sent, host),
    begin: () => chunk({ role: "assistant", content: "" }),
    think: () => (host.streams ? chunk({ [host.streams]: "Hm." }) : ""),
    text: (content) => chunk({ content }),
    call: (call, index, id) =>
      chunk({
        tool_calls: [
          {
            index,
            id: call.id ?? host.idFor?.(id) ?? id,
            type: "function",
            function: { name: call.name, arguments: "" },
            ...(index === 0 && firstCall()),
          },
        ],
      }) +
      halves(call)
        .map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] }))
        .join(""),
    end: (hasCalls, tokens) => {
      const usage = tokens && sent.body.stream_options && { prompt_tokens: tokens[0], completion_tokens: tokens[1] };
      return `${chunk({}, hasCalls ? "tool_calls" : "stop")}${usage ? data({ choices: [], usage }) : ""}data: [DONE]\n\n`;
    },
    errorEvent: (message) => data({ error: { message, type: "server_error" } }),
    errorBody: (_status, message) => ({ error: { message, type: "invalid_request_error" } }),
    toolResults: ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content),
  };
}

export function anthropicMessages(sent: Sent): Wire {
  const { path, headers, signature } = sent;
  /** The reply so far, as it has to come back. */
  const blocks = [];
  let index = -1;
  let open: string | undefined;
  const close = () => (open ? event("content_block_stop", { index }) : "");
  const startBlock = (content_block: { type: string; [field: string]: unknown }) => {
    const closing = close();
    open = content_block.type;
    blocks.push({ ...content_block });
    return closing + event("content_block_start", { index: ++index, content_block });
  };
  const delta = (fields: object) => event("content_block_delta", { index, delta: fields });
  const think = (thinking: string, signed: string) => {
    signThinking(sent, blocks, { thinking, signature: signed });
    const start = startBlock({ type: "thinking", thinking: "" });
    blocks.at(-1).signature = signed;
    return (
      start +
      (thinking && delta({ type: "thinking_delta", thinking })) +
      delta({ type: "signature_delta", signature: signed })
    );
  };
  const message = { id: "msg_1", type: "message", role: "assistant", model: "scripted", content: [] };
  return {
    key: headers["x-api-key"],
    isChatPath: /^(\/gateway)?\/v1\/messages$/.test(path),
    begin: () =>
      event("message_start", { message: { ...message, usage: { input_tokens: 1, output_tokens: 1 } } }) + event("ping"),
    check: () => checkAnthropic(sent),
    think: () => think(thinkingText(sent, "Hm.", "summarized"), signature),
    text: (text) => {
      const start = open === "text" ? "" : startBlock({ type: "text", text: "" });
      blocks.at(-1).text += text;
      return start + delta({ type: "text_delta", text });
    },
    call: (call, position, id) => {
      const note = call.note ? think(thinkingText(sent, call.note, "updates"), `${signature}-${position}`) : "";
      const start = startBlock({ type: "tool_use", id: call.id ?? id, name: call.name, input: {} });
      blocks.at(-1).input = call.input;
      const pieces = halves(call).map((partial_json) => delta({ type: "input_json_delta", partial_json }));
      return note + start + pieces.join("");
    },
    end: (hasCalls) =>
      close() +
      event("message_delta", {
        delta: { stop_reason: hasCalls ? "tool_use" : "end_turn", stop_sequence: null },
        usage: { output_tokens: 2 },
      }) +
      event("message_stop"),
    errorEvent: (text) => event("error", { error: { type: "overloaded_error", message: text } }),
    errorBody: (status, text) => ({
      type: "error",
      error: {
        type:
          { 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error" }[status] ??
          "invalid_request_error",
        message: text,
      },
    }),
    toolResults: ({ messages }) =>
      messages.flatMap(({ content }) =>
        content.filter(({ type }) => type === "tool_result").map((block) => block.content),
      ),
  };
}
