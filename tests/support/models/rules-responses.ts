import { z } from "zod";
import { demand, demandImageUrl, demandShape, type Sent } from "./rules.ts";

const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const call_id = z.string().min(1).max(64);
const idOf = (prefix: string) => z.string().startsWith(prefix).max(64).optional();
const texts = (type: string) => z.array(z.strictObject({ type: z.literal(type), text: z.string() }));
const image = z.strictObject({ type: z.literal("input_image"), image_url: z.string() });
const ITEMS = {
  system: z.strictObject({ role: z.literal("system"), content: z.string() }),
  developer: z.strictObject({ role: z.literal("developer"), content: z.string() }),
  user: z.strictObject({ role: z.literal("user"), content: z.array(z.union([texts("input_text").element, image])) }),
  assistant: z.strictObject({ role: z.literal("assistant"), content: texts("output_text"), id: idOf("msg") }),
  reasoning: z.strictObject({
    type: z.string(),
    id: idOf("rs"),
    encrypted_content: z.string(),
    summary: texts("summary_text"),
  }),
  function_call: z.strictObject({ type: z.string(), id: idOf("fc"), call_id, name, arguments: z.string() }),
  function_call_output: z.strictObject({ type: z.string(), call_id, output: z.string() }),
};
const REQUEST = z.strictObject({
  model: z.string(),
  stream: z.literal(true),
  input: z.array(z.looseObject({})).min(1),
  max_output_tokens: z.int().min(16).optional(),
  store: z.boolean().optional(),
  include: z.array(z.literal("reasoning.encrypted_content")).optional(),
  prompt_cache_key: z.string().max(64).optional(),
  tools: z
    .array(
      z.strictObject({
        type: z.literal("function"),
        name,
        description: z.string(),
        parameters: z.looseObject({}),
        strict: z.boolean().optional(),
      }),
    )
    .optional(),
  tool_choice: z.literal("auto").optional(),
});

export function checkResponses({ body, ledger }: Sent): void {
  demandShape(REQUEST, body);
  const { input } = body;
  const kindOf = (item) => item?.type ?? item?.role;
  const has = (items, type: string, id: string) => items.some((item) => item.type === type && item.call_id === id);
  const ids = input.flatMap(({ id }) => id ?? []);
  demand(new Set(ids).size === ids.length, "Duplicate item found");
  for (const [at, item] of input.entries()) {
    // With nothing stored, a reference to an earlier item finds none.
    demand(kindOf(item) in ITEMS, `Item with id '${item.id}' not found.`);
    demandShape(ITEMS[kindOf(item)], item);
    if (item.role === "user") for (const { image_url } of item.content) if (image_url) demandImageUrl(image_url);
    if (item.type === "function_call")
      demand(
        has(input.slice(at), "function_call_output", item.call_id),
        `No tool output found for function call ${item.call_id}.`,
      );
    if (item.type === "function_call_output")
      demand(
        has(input.slice(0, at), "function_call", item.call_id),
        `No tool call found for function call output with call_id ${item.call_id}.`,
      );
    if (item.type !== "reasoning") continue;
    demand(
      ledger.get(item.encrypted_content)?.model === body.model,
      `The encrypted content for item ${item.id} could not be verified.`,
    );
    demand(
      ["reasoning", "assistant", "function_call"].includes(kindOf(input[at + 1])),
      `Item '${item.id}' of type 'reasoning' was provided without its required following item.`,
    );
  }
}
