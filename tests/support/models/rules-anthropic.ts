import { z } from "zod";
import { BINDING_MODELS, boundElsewhere, demand, demandImage, demandShape, type Sent } from "./rules.ts";

const UPDATES_BETA = "thinking-display-updates-2026-08-18";
const BINDING_BETA = "thinking-binding-controls-2026-08-01";
const UPDATING_MODELS = /claude-((sonnet|opus)-5-5|fable-5)/;
const OUTPUT_LIMITS: [RegExp, number][] = [
  [/claude-haiku-4-5/, 64_000],
  [/^short-/, 8192],
  [/./, 128_000],
];

const cache_control = z.strictObject({ type: z.literal("ephemeral") }).optional();
const id = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const text = z.strictObject({
  type: z.literal("text"),
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
  cache_control,
});
const image = z.strictObject({
  type: z.literal("image"),
  source: z.strictObject({ type: z.literal("base64"), media_type: z.string(), data: z.string() }),
  cache_control,
});
const thinking = z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() });
const call = z.strictObject({
  type: z.literal("tool_use"),
  id,
  name: z.string().min(1).max(200),
  input: z.looseObject({}),
  cache_control,
});
const result = z.strictObject({ type: z.literal("tool_result"), tool_use_id: id, content: z.string(), cache_control });
const message = (role: string, ...blocks) =>
  z.strictObject({ role: z.literal(role), content: z.array(z.discriminatedUnion("type", blocks)).min(1) });
const REQUEST = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  system: z.array(text).optional(),
  messages: z
    .array(
      z.discriminatedUnion("role", [message("user", text, image, result), message("assistant", text, thinking, call)]),
    )
    .min(1),
  tools: z
    .array(
      z.strictObject({
        name: z.string().regex(/^[a-zA-Z0-9_-]{1,128}$/),
        description: z.string(),
        input_schema: z.looseObject({ type: z.literal("object") }),
        eager_input_streaming: z.boolean().optional(),
      }),
    )
    .optional(),
  tool_choice: z.strictObject({ type: z.literal("auto") }).optional(),
  thinking: z
    .strictObject({
      type: z.literal("adaptive"),
      display: z.enum(["omitted", "summarized", "updates"]).optional(),
      block_binding: z.strictObject({ prefix_mismatch_behavior: z.enum(["error", "drop_block"]) }).optional(),
    })
    .optional(),
});

const blocksOf = (messages) =>
  messages.flatMap(({ role, content }, at: number) =>
    content.map((block, index: number) => ({ role, block, where: `messages.${at}.content.${index}` })),
  );

/** Cache marks may move, and earlier thinking is checked as a chain of its own. */
function prefixOf({ system, tools }, before): string {
  const content = before.filter(({ block }) => block.type !== "thinking").map(({ role, block }) => [role, block]);
  return JSON.stringify([system, tools, content], (name, value) => (name === "cache_control" ? undefined : value));
}

/** Newer models send a thinking block without its text, unless the request asks for that kind. */
export function thinkingText({ body }: Sent, said: string, display: string): string {
  return !body.model.includes("claude-") || body.thinking?.display === display ? said : "";
}

/** Binds a thinking block to the request and to the reply so far. */
export function signThinking(sent: Sent, reply: object[], { thinking: said, signature }): void {
  const { body, ledger, dropped } = sent;
  const before = blocksOf([...body.messages, { role: "assistant", content: reply }]);
  const previous = before.findLast(({ block }) => block.signature && !dropped.includes(block.signature));
  const prefix = prefixOf(body, before);
  ledger.set(signature, { model: body.model, thinking: said, prefix, previous: previous?.block.signature });
}

function checkThinking({ body, ledger, dropped }: Sent): void {
  const blocks = blocksOf(body.messages);
  let previous: string | undefined;
  let isBroken = false;
  for (const [index, { block, where }] of blocks.entries()) {
    if (block.type !== "thinking") continue;
    const signed = ledger.get(block.signature);
    demand(signed?.thinking === block.thinking, `${where}: Invalid \`signature\` in \`thinking\` block`);
    if (!BINDING_MODELS.test(body.model)) continue;
    // The oldest blocks may be left out, but none between two others.
    isBroken ||= signed.prefix !== prefixOf(body, blocks.slice(0, index));
    isBroken ||= previous !== undefined && previous !== signed.previous;
    previous = block.signature;
    if (!isBroken) continue;
    demand(body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block", boundElsewhere(where));
    dropped.push(block.signature);
  }
}

function checkOrder(messages): void {
  const ids = (one, type: string) =>
    (one?.content ?? []).filter((block) => block.type === type).map((block) => block.id ?? block.tool_use_id);
  const all = messages.flatMap((one) => ids(one, "tool_use"));
  demand(new Set(all).size === all.length, "messages: `tool_use` ids must be unique");
  demand(messages.at(-1).role === "user", "The conversation must end with a user message.");
  for (const [at, one] of messages.entries()) {
    const calls = ids(one, "tool_use");
    const answers = (messages[at + 1]?.content ?? []).slice(0, calls.length).map((block) => block.tool_use_id);
    demand(
      calls.every((callId) => answers.includes(callId)),
      `messages.${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`,
    );
    demand(
      ids(one, "tool_result").every((callId) => ids(messages[at - 1], "tool_use").includes(callId)),
      `messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`,
    );
    demand(
      one.content.at(-1).type !== "thinking",
      `messages.${at}: The final block in an assistant message cannot be \`thinking\`.`,
    );
  }
}

export function checkAnthropic(sent: Sent): void {
  const { body, headers, path } = sent;
  demandShape(REQUEST, body);
  JSON.stringify(body, (_name, value) => {
    demand(typeof value !== "string" || value.isWellFormed(), "The request body is not valid JSON: lone surrogate");
    return value;
  });
  const limit = OUTPUT_LIMITS.find(([models]) => models.test(body.model))[1];
  demand(body.max_tokens <= limit, `max_tokens: ${body.max_tokens} > ${limit}, which is the maximum allowed`);
  const marks = [...(body.system ?? []), ...body.messages.flatMap(({ content }) => content)];
  demand(marks.filter((block) => block.cache_control).length <= 4, "A maximum of 4 blocks with cache_control");
  // Some gateways do not pass the beta header on.
  const betas = path.startsWith("/gateway/") ? "" : String(headers["anthropic-beta"]);
  demand(
    body.thinking?.display !== "updates" || (betas.includes(UPDATES_BETA) && UPDATING_MODELS.test(body.model)),
    "thinking.adaptive.display: Input should be 'summarized' or 'omitted'",
  );
  demand(
    !body.thinking?.block_binding || (betas.includes(BINDING_BETA) && BINDING_MODELS.test(body.model)),
    "thinking.adaptive.block_binding: Extra inputs are not permitted",
  );
  for (const { type, source } of marks) if (type === "image") demandImage(source.media_type, source.data);
  checkOrder(body.messages);
  checkThinking(sent);
}
