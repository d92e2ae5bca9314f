import { randomUUID } from "node:crypto";
import { type FinishReason, type LanguageModel, streamText, type ToolSet } from "ai";
import type { Item, NoticeItem, TextItem, ToolItem } from "../protocol/conversations.ts";
import { cutOff, describeFailure, type Failure } from "./failures.ts";
import type { ModelChoice } from "./model-choice.ts";
import type { Prompt } from "./prompt.ts";

export type Ending = Pick<NoticeItem, "cause" | "text">;

export interface ReplyTarget {
  readonly items: readonly Item[];
  put(item: Item): void;
  append(item: TextItem, text: string): void;
  showWhile(notice: NoticeItem, work: Promise<unknown>): Promise<void>;
}

export interface ReplyRequest {
  choice: ModelChoice;
  model: LanguageModel;
  tools: ToolSet;
  prompt: Prompt;
  signal: AbortSignal;
}

// The SDK would print its warnings on standard output, which belongs to the link.
globalThis.AI_SDK_LOG_WARNINGS = false;

function earlyEnding(reason: FinishReason, rawReason: string | undefined, choice: ModelChoice): Ending | undefined {
  if (reason === "length") return { cause: "length", text: "The reply reached the model's length limit." };
  if (reason === "content-filter")
    return { cause: "provider", text: "The provider's content filter stopped the reply." };
  // Every reason of Gemini's but STOP is a fault. Other servers have names of their own for a normal end.
  const isGeminiFault = choice.provider === "google" && reason === "other" && rawReason !== undefined;
  if (reason === "error" || isGeminiFault)
    return { cause: "provider", text: `The model gave up (${rawReason ?? "no reason given"}).` };
  // OpenRouter's client calls a stream finished once it holds a tool call, whether or not the server said so.
  const mayBeCut = reason === "other" || choice.provider === "openrouter";
  return mayBeCut && rawReason === undefined ? cutOff(choice) : undefined;
}

/** Streams one reply into the transcript, and returns its tool calls. Those of a reply that was cut short never are. */
export async function streamReply(
  request: ReplyRequest,
  transcript: ReplyTarget,
): Promise<ToolItem[] | (Ending & Pick<Failure, "retry">)> {
  const { choice, model, tools, prompt, signal } = request;
  const step = randomUUID();
  const texts = new Map<string, TextItem>();
  const calls: ToolItem[] = [];
  let answering = false;
  const { fullStream } = streamText({ model, tools, ...prompt, abortSignal: signal, maxRetries: 0, onError: () => {} });
  try {
    for await (const part of fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "start-step") answering = true;
      else if (part.type === "text-start" || part.type === "reasoning-start") {
        const kind = part.type === "text-start" ? "assistant" : "reasoning";
        const item: TextItem = { kind, id: randomUUID(), step, text: "", providerData: part.providerMetadata };
        texts.set(`${part.type[0]}${part.id}`, item);
        transcript.put(item);
      } else if (
        part.type === "text-delta" ||
        part.type === "reasoning-delta" ||
        part.type === "text-end" ||
        part.type === "reasoning-end"
      ) {
        const item = texts.get(`${part.type[0]}${part.id}`);
        if (item && part.providerMetadata) item.providerData = part.providerMetadata;
        if (item && "text" in part) transcript.append(item, part.text);
      } else if (part.type === "tool-call") {
        const { toolCallId: callId, toolName: name, input, providerMetadata: providerData } = part;
        calls.push({ kind: "tool", id: randomUUID(), step, callId, name, input, providerData });
      } else if (part.type === "finish") {
        const isEmpty = calls.length === 0 && ![...texts.values()].some(({ text }) => text.trim());
        const silence: Ending = { cause: "provider", text: "The model's reply was empty." };
        const followsResults = prompt.messages.at(-1)?.role === "tool";
        return (
          earlyEnding(part.finishReason, part.rawFinishReason, choice) ?? (isEmpty && !followsResults ? silence : calls)
        );
      }
    }
    return cutOff(choice);
  } catch (error) {
    return describeFailure(error, choice, answering);
  } finally {
    for (const item of texts.values()) transcript.put(item);
  }
}
