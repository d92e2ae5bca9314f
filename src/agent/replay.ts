import { createHash } from "node:crypto";
import type { ModelMessage } from "ai";
import type { Item, ReplySource } from "../protocol/conversations.ts";
import type { Dialect } from "./dialect.ts";
import { toModelMessages } from "./history.ts";
import type { ModelChoice } from "./model-choice.ts";
import { bindsReasoning, originOf } from "./model-traits.ts";

export interface Replay {
  messages: ModelMessage[];
  /** To be kept with the reply to these messages. */
  source: ReplySource;
  hasReasoning: boolean;
}

/** What Anthropic and OpenAI both take. */
const PLAIN_ID = /^[\w-]{1,40}$/;
const MISTRAL_ID = /^[a-zA-Z0-9]{9}$/;

/** A model gets its own ids back, if they are unique. Those of another may not fit its provider's format. */
function withFitCallIds(items: readonly Item[], origin: string, { mistralRules }: Dialect): Item[] {
  const seen = new Set([""]);
  return items.map((item) => {
    if (item.kind !== "tool") return item;
    const hasFormat = item.source?.origin === origin || (mistralRules ? MISTRAL_ID : PLAIN_ID).test(item.callId);
    const isFit = hasFormat && !seen.has(item.callId);
    seen.add(item.callId);
    if (isFit) return item;
    return { ...item, callId: mistralRules ? createHash("sha256").update(item.id).digest("hex").slice(0, 9) : item.id };
  });
}

/** Gives the digest of a growing list of messages, and reads each message only once. */
function digester(start: string): (messages: readonly ModelMessage[]) => string {
  const hash = createHash("sha256").update(start);
  let read = 0;
  return (messages) => {
    for (; read < messages.length; read++) hash.update(JSON.stringify(messages[read]));
    return hash.copy().digest("base64url").slice(0, 16);
  };
}

/**
 * The history with only the reasoning that this model will take: its own, not yet refused and, if it binds
 * reasoning, still after the same request. `preamble` is all that the request holds before its messages.
 */
export function replay(items: readonly Item[], choice: ModelChoice, dialect: Dialect, preamble: string): Replay {
  const origin = originOf(choice);
  const prefixOf = bindsReasoning(choice) ? digester(preamble) : () => undefined;
  const refusedUpTo = items.findLastIndex((item) => item.kind === "note" && item.forgetsReasoning);
  const refused = new Set(items.slice(0, refusedUpTo + 1).map(({ id }) => id));
  let hasReasoning = false;
  const messages = toModelMessages(withFitCallIds(items, origin, dialect), ({ id, source }, before) => {
    const keeps = source?.origin === origin && !refused.has(id) && source.prefix === prefixOf(before);
    hasReasoning ||= keeps;
    return keeps;
  });
  return { messages, source: { origin, prefix: prefixOf(messages) }, hasReasoning };
}
