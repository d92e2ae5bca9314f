import type { AssistantModelMessage, ModelMessage } from "ai";
import { z } from "zod";
import type { ProviderData } from "../protocol/conversations.ts";
import type { Dialect } from "./dialect.ts";

/** Google's stand-in for the signature of a call that another model made. */
const NO_SIGNATURE = "skip_thought_signature_validator";
const CHUNK = z.object({ choices: z.array(z.object({ delta: z.record(z.string(), z.unknown()) })) });

/** Notes the field in which a chunk carries reasoning. A server takes it back under that name, and may refuse the other. */
export function reasoningFieldIn(chunk: unknown): ProviderData | undefined {
  const delta = CHUNK.safeParse(chunk).data?.choices[0]?.delta;
  const field = ["reasoning_content", "reasoning"].find((name) => delta?.[name]);
  return field ? { chat: { field } } : undefined;
}

function inDialect(reply: AssistantModelMessage, name: string, dialect: Dialect): AssistantModelMessage {
  if (typeof reply.content === "string") return reply;
  const thoughts = reply.content.filter((part) => part.type === "reasoning");
  const thought = thoughts.map(({ text }) => text).join("");
  const field = thoughts[0]?.providerOptions?.chat?.field;
  const reasoning = {
    // To Kimi an empty text counts as none.
    always: { reasoning_content: thought || " " },
    "as-it-came": thought && typeof field === "string" ? { [field]: thought } : {},
    never: {},
  }[dialect.reasoning];
  const firstCall = reply.content.find(({ type }) => type === "tool-call");
  const content = reply.content
    .filter(({ type }) => type !== "reasoning")
    .map((part) => {
      if (part.type !== "tool-call") return part;
      // The client files a signature under the provider's name, and then looks for it under Google's.
      const signed = part.providerOptions?.[name]?.thoughtSignature;
      const thoughtSignature = signed ?? (dialect.signedCalls && part === firstCall ? NO_SIGNATURE : undefined);
      return { ...part, providerOptions: { google: { thoughtSignature } } };
    });
  return { role: "assistant", content, providerOptions: { openaiCompatible: reasoning } };
}

/** The messages as this Chat Completions server takes them. `name` is the provider's. */
export function forPlainChat(messages: ModelMessage[], name: string, dialect: Dialect): ModelMessage[] {
  return messages.flatMap((message, index): ModelMessage[] => {
    if (message.role === "assistant") return [inDialect(message, name, dialect)];
    const needsReply = dialect.mistralRules && message.role === "user" && messages[index - 1]?.role === "tool";
    return needsReply ? [{ role: "assistant", content: "[No reply.]" }, message] : [message];
  });
}
