import { createHash } from "node:crypto";
import { z } from "zod";
import { BINDING_MODELS, boundElsewhere, demand, demandImageUrl, demandShape, type Sent } from "./rules.ts";
import { demandSignature, enforcesSignatures } from "./rules-gemini.ts";

/** How one server with the Chat Completions API differs from OpenAI's. */
export interface Host {
  /** The field in which it streams reasoning. */
  streams?: string;
  /** The further fields that it takes in an assistant message. */
  takes?: string[];
  takesOnlyText?: boolean;
  needsReasoning?: boolean;
  signsCalls?: boolean;
  ids?: RegExp;
  idFor?(id: string): string;
  refusesUserAfterTool?: boolean;
  refusesStreamOptions?: boolean;
}

const REASONING: Host = { streams: "reasoning", takes: ["reasoning"] };
/** Each answers under /NAME/v1. */
const HOSTS: Record<string, Host> = {
  openai: {},
  groq: REASONING,
  cerebras: REASONING,
  deepseek: { streams: "reasoning_content", takes: ["reasoning_content"], needsReasoning: true, takesOnlyText: true },
  oneway: { streams: "reasoning_content" },
  gemini: { signsCalls: true },
  mistral: {
    ids: /^[a-zA-Z0-9]{9}$/,
    idFor: (id) => createHash("sha1").update(id).digest("hex").slice(0, 9),
    refusesUserAfterTool: true,
    refusesStreamOptions: true,
  },
};

/** Under /v1 itself it is Ollama, with OpenAI's checks. */
export const hostAt = (path: string): Host => HOSTS[path.split("/")[1]] ?? REASONING;

const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);

function schemaFor({ takes = [], signsCalls, refusesStreamOptions }: Host, moreFields = {}) {
  const call = z.strictObject({
    id: z.string().min(1).max(40),
    type: z.literal("function"),
    function: z.strictObject({ name, arguments: z.string().regex(/^\{.*\}$/s) }),
    ...(signsCalls && {
      extra_content: z.strictObject({ google: z.strictObject({ thought_signature: z.string() }) }).optional(),
    }),
  });
  const text = z.strictObject({ type: z.literal("text"), text: z.string() });
  const image = z.strictObject({ type: z.literal("image_url"), image_url: z.strictObject({ url: z.string() }) });
  const contentOf = (part) => z.union([z.string().min(1), z.array(part)]);
  const message = z.discriminatedUnion("role", [
    z.strictObject({ role: z.literal("system"), content: contentOf(text) }),
    z.strictObject({ role: z.literal("user"), content: contentOf(z.union([text, image])) }),
    z.strictObject({ role: z.literal("tool"), tool_call_id: z.string(), content: z.string(), name: name.optional() }),
    z.strictObject({
      role: z.literal("assistant"),
      content: z.string().nullable(),
      tool_calls: z.array(call).min(1).optional(),
      ...Object.fromEntries(takes.map((field) => [field, z.unknown().optional()])),
    }),
  ]);
  const declared = z.strictObject({ name, description: z.string(), parameters: z.looseObject({}) });
  return z.strictObject({
    model: z.string(),
    stream: z.literal(true),
    ...(!refusesStreamOptions && { stream_options: z.strictObject({ include_usage: z.boolean() }).optional() }),
    max_tokens: z.int().max(32_768).optional(),
    messages: z.array(message).min(1),
    tools: z.array(z.strictObject({ type: z.literal("function"), function: declared })).optional(),
    tool_choice: z.literal("auto").optional(),
    ...moreFields,
  });
}

function checkOrder(messages, host: Host): void {
  let open: string[] = [];
  for (const [at, { role, content, tool_calls = [], tool_call_id, reasoning_content }] of messages.entries()) {
    if (role === "tool") {
      demand(open.includes(tool_call_id), "A message with role 'tool' must answer a preceding 'tool_calls'.");
      open = open.filter((id) => id !== tool_call_id);
      continue;
    }
    demand(open.length === 0, `These tool_call_ids did not have response messages: ${open}`);
    demand(
      !(host.refusesUserAfterTool && role === "user" && messages[at - 1]?.role === "tool"),
      "Unexpected role 'user' after role 'tool'",
    );
    for (const { image_url } of Array.isArray(content) ? content : []) {
      demand(!image_url || !host.takesOnlyText, `messages[${at}]: unknown variant \`image_url\`, expected \`text\``);
      if (image_url) demandImageUrl(image_url.url);
    }
    if (role !== "assistant") continue;
    open = tool_calls.map(({ id }) => id);
    demand(new Set(open).size === open.length, "Duplicate value for 'tool_call_id'");
    demand(content || open.length > 0, "Assistant message must have either content or tool_calls, but not none.");
    demand(
      !host.needsReasoning || reasoning_content,
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
    );
    for (const id of open)
      demand(host.ids?.test(id) ?? true, `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`);
  }
  demand(open.length === 0, `These tool_call_ids did not have response messages: ${open}`);
  demand(messages.at(-1).role !== "assistant", "Expected last role User or Tool but got assistant");
}

export function checkChat(sent: Sent, host: Host): void {
  const { messages, model } = sent.body;
  demandShape(schemaFor(host), sent.body);
  checkOrder(messages, host);
  if (!host.signsCalls) return;
  const turnStart = messages.findLastIndex(({ role }) => role === "user");
  for (const [at, { tool_calls = [] }] of messages.entries())
    for (const [index, { extra_content }] of tool_calls.entries()) {
      const isNeeded = at > turnStart && index === 0 && (enforcesSignatures(model) || model === "scripted");
      demandSignature(sent, model, extra_content?.google.thought_signature, isNeeded);
    }
}

function prefixOf({ tools }, messages): string {
  return JSON.stringify([tools, messages.map(({ role, content, tool_calls }) => [role, content, tool_calls])]);
}

export function signDetails({ body, ledger, signature }: Sent): void {
  ledger.set(signature, { model: body.model, prefix: prefixOf(body, body.messages) });
}

/** OpenRouter passes on the refusals of the provider behind it, and has no `drop_block`. */
export function checkOpenRouter({ body, ledger }: Sent): void {
  const host = { takes: ["reasoning", "reasoning_details"] };
  demandShape(schemaFor(host, { cache_control: z.strictObject({ type: z.literal("ephemeral") }).optional() }), body);
  checkOrder(body.messages, host);
  const binds = body.model.startsWith("anthropic/") && BINDING_MODELS.test(body.model);
  for (const [at, { reasoning_details = [] }] of body.messages.entries())
    for (const { data, signature } of reasoning_details) {
      const signed = ledger.get(data ?? signature);
      demand(signed?.model === body.model, "Corrupted thought signature.");
      demand(!binds || signed.prefix === prefixOf(body, body.messages.slice(0, at)), boundElsewhere(`messages.${at}`));
    }
}
