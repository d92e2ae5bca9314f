import { randomUUID } from "node:crypto";
import { type FinishReason, type LanguageModel, streamText, type ToolSet } from "ai";
import type { Item, NoticeItem, ProviderData, TextItem, ToolItem } from "../protocol/conversations.ts";
import { cutOff, describeFailure, type Failure } from "./failures.ts";
import { isReasoning } from "./history.ts";
import type { ModelChoice } from "./model-choice.ts";
import { usesPlainChat } from "./model-traits.ts";
import { reasoningFieldIn } from "./plain-chat.ts";
import type { Prompt } from "./prompt.ts";
import { SilenceWatch } from "./silence.ts";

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

const EMPTY: Ending = { cause: "provider", text: "The model's reply was empty." };
/** These parts of a stream hold nothing that the model wrote. */
const FRAMING = new Set(["start", "start-step", "raw"]);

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
): Promise<ToolItem[] | (Ending & Pick<Failure, "retry" | "refusal">)> {
  const { choice, model, tools, prompt, signal } = request;
  const { source, hasReasoning: _, asksForUpdates, ...settings } = prompt;
  const step = randomUUID();
  let position = 0;
  const newPart = (providerData: ProviderData | undefined) => ({
    id: randomUUID(),
    step,
    position: position++,
    source,
    providerData,
  });
  const texts: TextItem[] = [];
  const open = new Map<string, TextItem>();
  const calls: ToolItem[] = [];
  let answering = false;
  let chunk: unknown;
  const silence = new SilenceWatch(choice, (notice, work) => transcript.showWhile(notice, work));
  try {
    const { fullStream } = streamText({
      model,
      tools,
      ...settings,
      includeRawChunks: usesPlainChat(choice),
      abortSignal: signal,
      maxRetries: 0,
      onError: () => {},
    });
    for await (const part of fullStream) {
      if (part.type === "error") throw part.error;
      if (!FRAMING.has(part.type)) await silence.heard();
      if (part.type === "start-step") answering = true;
      else if (part.type === "raw") chunk = part.rawValue;
      else if (part.type === "text-start" || part.type === "reasoning-start") {
        const item: TextItem = { kind: "assistant", text: "", ...newPart(part.providerMetadata) };
        if (part.type === "reasoning-start") {
          if (asksForUpdates) item.isUpdate = true;
          else item.kind = "reasoning";
          item.providerData ??= reasoningFieldIn(chunk);
        }
        texts.push(item);
        open.set(`${part.type[0]}${part.id}`, item);
        transcript.put(item);
      } else if (
        part.type === "text-delta" ||
        part.type === "reasoning-delta" ||
        part.type === "text-end" ||
        part.type === "reasoning-end"
      ) {
        const item = open.get(`${part.type[0]}${part.id}`);
        if (item && part.providerMetadata) item.providerData = part.providerMetadata;
        if (item && "text" in part) transcript.append(item, part.text);
        // After a crash, what follows could not go back without this signature.
        if (item && part.type === "reasoning-end") transcript.put(item);
      } else if (part.type === "tool-call") {
        const { toolCallId: callId, toolName: name, input } = part;
        calls.push({ kind: "tool", ...newPart(part.providerMetadata), callId, name, input });
      } else if (part.type === "finish") {
        const isEmpty = calls.length === 0 && texts.every((item) => isReasoning(item) || !item.text.trim());
        return earlyEnding(part.finishReason, part.rawFinishReason, choice) ?? (isEmpty ? EMPTY : calls);
      }
    }
    return cutOff(choice);
  } catch (error) {
    return describeFailure(error, choice, answering);
  } finally {
    await silence.end();
    for (const item of texts) transcript.put(item);
  }
}
