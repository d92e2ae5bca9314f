import { z } from "zod";
import { demand, demandImage, demandShape, type Sent } from "./rules.ts";

const name = z.string().regex(/^[a-zA-Z_][\w.:-]{0,63}$/);
const id = z.string().optional();
const part = z
  .strictObject({
    text: z.string().min(1).optional(),
    inlineData: z.strictObject({ mimeType: z.string(), data: z.string() }).optional(),
    thought: z.boolean().optional(),
    thoughtSignature: z.string().optional(),
    functionCall: z.strictObject({ id, name, args: z.looseObject({}) }).optional(),
    functionResponse: z.strictObject({ id, name, response: z.looseObject({}) }).optional(),
  })
  .refine(
    (one) => one.text || one.inlineData || one.functionCall || one.functionResponse,
    "required oneof field 'data' is not set",
  );
const REQUEST = z.strictObject({
  contents: z.array(z.strictObject({ role: z.enum(["user", "model"]), parts: z.array(part).min(1) })).min(1),
  systemInstruction: z.strictObject({ parts: z.array(part) }).optional(),
  generationConfig: z.strictObject({ maxOutputTokens: z.int().max(65_536).optional() }).optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(z.looseObject({ name })) })).optional(),
  toolConfig: z.looseObject({}).optional(),
});

export const enforcesSignatures = (model: string) => /^gemini-(?![12])/.test(model);

export function demandSignature({ ledger }: Sent, model: string, signature: string | undefined, isNeeded: boolean) {
  demand(signature || !isNeeded, "Function call is missing a thought_signature in functionCall parts.");
  if (signature && signature !== "skip_thought_signature_validator")
    demand(ledger.get(signature)?.model === model, "Corrupted thought signature.");
}

export function checkGemini(sent: Sent, model: string): void {
  const { contents, tools = [] } = sent.body;
  demandShape(REQUEST, sent.body);
  const schemas = tools.flatMap((tool) => tool.functionDeclarations.map(({ parameters }) => parameters));
  const [keyword] = /"(additionalProperties|\$schema|exclusiveMinimum)"/.exec(JSON.stringify(schemas)) ?? [];
  demand(!keyword, `Invalid JSON payload received. Unknown name ${keyword}`);
  demand(contents.at(-1).role === "user", "Please ensure that requests end with a user role.");
  const count = (content, kind: string) => content?.parts.filter((one) => one[kind]).length ?? 0;
  const turnStart = contents.findLastIndex((content) => content.role === "user" && count(content, "text") > 0);
  for (const [at, content] of contents.entries()) {
    demand(
      count(content, "functionResponse") === count(contents[at - 1], "functionCall"),
      "Please ensure that the number of function response parts is equal to the number of function call parts.",
    );
    for (const { inlineData } of content.parts)
      if (inlineData) demandImage(inlineData.mimeType, inlineData.data, ["png", "jpeg", "webp"]);
    const firstCall = content.parts.find((one) => one.functionCall);
    demand(
      !firstCall || contents[at - 1]?.role === "user",
      "Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
    );
    for (const one of content.parts)
      demandSignature(
        sent,
        model,
        one.thoughtSignature,
        one === firstCall && at > turnStart && enforcesSignatures(model),
      );
  }
}
