import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type FinishReason, type LanguageModel, streamText, type TextStreamPart, type ToolSet } from "ai";
import type { ProviderData, TextItem, ToolItem } from "../../protocol/conversations.ts";
import type { AgentEvent, Notice } from "../agent.ts";
import { isReasoning } from "./history.ts";
import { cutOff, describeFailure, type Failure, serverName } from "./providers/failures.ts";
import { type ModelChoice, usesPlainChat } from "./providers/model-choice.ts";
import { reasoningFieldIn } from "./providers/quirks.ts";
import type { ModelRequest } from "./request.ts";

export interface ModelClient {
  choice: ModelChoice;
  model: LanguageModel;
  tools: ToolSet;
  signal: AbortSignal;
  /** Takes what the provider has counted for a request, if it says. */
  onCount?(input: number, output: number): void;
}

/** Yields a reply as it comes. Returns its tool calls, or why it is not whole: the calls of such a reply never run. */
export type Reply = AsyncGenerator<AgentEvent, ToolItem[] | (Notice & Pick<Failure, "retry" | "refusal">)>;
type StreamPart = TextStreamPart<ToolSet>;

const BACKOFF_MS = [2000, 4000];
/** Rate limits count by the minute. The person is told of a longer wait instead. */
const MAX_WAIT_MS = 60_000;
/** The person is to know within 20 s of sending, and a first request has to load its client before this starts. */
const SILENCE_MS = 12_000;
const EMPTY: Notice = { cause: "provider", text: "The model's reply was empty." };
/** These parts of a stream hold nothing that the model wrote. */
const FRAMING = new Set(["start", "start-step", "raw"]);

// The SDK would print its warnings on standard output, which belongs to the link.
globalThis.AI_SDK_LOG_WARNINGS = false;

function whyUnfinished(reason: FinishReason, rawReason: string | undefined, choice: ModelChoice): Notice | undefined {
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

/** Passes a stream on, and tells while nothing comes. It ends no request: only the person knows how slow theirs may be. */
async function* tellingOfSilence(
  stream: AsyncIterable<StreamPart>,
  choice: ModelChoice,
): AsyncGenerator<StreamPart | Extract<AgentEvent, { type: "waiting" | "resumed" }>> {
  const parts = stream[Symbol.asyncIterator]();
  let onSilence = (): void => {};
  const timer = setTimeout(() => onSilence(), SILENCE_MS);
  let hasHeard = false;
  let isWaiting = false;
  try {
    for (;;) {
      const next = parts.next();
      const isSilent = await new Promise<boolean>((resolve, reject) => {
        onSilence = () => resolve(true);
        next.then(() => resolve(false), reject);
      });
      if (isSilent) {
        isWaiting = true;
        const what = `${hasHeard ? "Nothing more" : "Nothing"} has come from ${serverName(choice)}`;
        const text = `${what} for over ${SILENCE_MS / 1000} s. The model may be slow, so Tandem is still waiting.`;
        yield { type: "waiting", text };
      }
      const { done, value } = await next;
      if (done) return;
      if (!FRAMING.has(value.type)) {
        timer.refresh();
        if (isWaiting) yield { type: "resumed" };
        [hasHeard, isWaiting] = [true, false];
      }
      yield value;
    }
  } finally {
    clearTimeout(timer);
    // A stream that has ended or failed may object to being closed.
    await parts.return?.().catch(() => undefined);
  }
}

/** One try. Each piece of text that the model begins is added to `texts`. */
async function* readReply(
  { choice, model, tools, signal, onCount }: ModelClient,
  request: ModelRequest,
  texts: TextItem[],
): Reply {
  const { source, hasReasoning: _, asksForUpdates, messages, ...settings } = request;
  const step = randomUUID();
  let position = 0;
  const newPart = (providerData: ProviderData | undefined) => ({
    id: randomUUID(),
    step,
    position: position++,
    source,
    providerData,
  });
  const open = new Map<string, TextItem>();
  const calls: ToolItem[] = [];
  let answering = false;
  let chunk: unknown;
  try {
    const { fullStream } = streamText({
      model,
      tools,
      ...settings,
      // The SDK checks each of `messages` against its schema, at every step anew. It sends what `prepareStep` gives.
      messages: messages.slice(-1),
      prepareStep: () => ({ messages }),
      includeRawChunks: usesPlainChat(choice),
      abortSignal: signal,
      maxRetries: 0,
      onError: () => {},
    });
    for await (const part of tellingOfSilence(fullStream, choice)) {
      if (part.type === "error") throw part.error;
      if (part.type === "waiting" || part.type === "resumed") yield part;
      else if (part.type === "start-step") answering = true;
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
        yield { type: "text", item: { ...item } };
      } else if (part.type === "text-delta" || part.type === "reasoning-delta") {
        const item = open.get(`${part.type[0]}${part.id}`);
        if (!item) continue;
        item.text += part.text;
        item.providerData = part.providerMetadata ?? item.providerData;
        yield { type: "more-text", itemId: item.id, text: part.text, providerData: part.providerMetadata };
      } else if (part.type === "text-end" || part.type === "reasoning-end") {
        const item = open.get(`${part.type[0]}${part.id}`);
        if (!item) continue;
        item.providerData = part.providerMetadata ?? item.providerData;
        // After a crash, what follows could not go back without this signature.
        if (part.type === "reasoning-end" || part.providerMetadata) yield { type: "text", item: { ...item } };
      } else if (part.type === "tool-call") {
        const { toolCallId: callId, toolName: name, input } = part;
        calls.push({ kind: "tool", ...newPart(part.providerMetadata), callId, name, input });
      } else if (part.type === "finish") {
        const { inputTokens, outputTokens = 0 } = part.totalUsage;
        if (inputTokens) onCount?.(inputTokens, outputTokens);
        const isEmpty = calls.length === 0 && texts.every((item) => isReasoning(item) || !item.text.trim());
        return whyUnfinished(part.finishReason, part.rawFinishReason, choice) ?? (isEmpty ? EMPTY : calls);
      }
    }
    return cutOff(choice);
  } catch (error) {
    return describeFailure(error, choice, answering);
  }
}

/**
 * Asks again after a fault that may pass, unless some of the reply has been shown. The SDK's own retries
 * miss an error inside a stream and Google's delay, and come too early when asked to wait a full minute.
 */
export async function* streamReply(client: ModelClient, request: ModelRequest): Reply {
  for (let attempt = 0; ; attempt++) {
    const texts: TextItem[] = [];
    const reply = yield* readReply(client, request, texts);
    // A stream can end in the middle of a silence.
    yield { type: "resumed" };
    for (const item of texts) yield { type: "text", item };
    if (Array.isArray(reply)) return reply;
    const { retry, ...failure } = reply;
    // A reply that has begun is not asked for again, for any reason.
    if (texts.some(({ text }) => text !== "")) return { cause: failure.cause, text: failure.text };
    const backoff = BACKOFF_MS[attempt];
    if (!retry || backoff === undefined || (retry.afterMs ?? 0) > MAX_WAIT_MS) return failure;
    const waitMs = retry.afterMs ?? backoff;
    const text = `${retry.reason} Waiting ${Math.ceil(waitMs / 1000)} s before try ${attempt + 2} of ${BACKOFF_MS.length + 1}.`;
    yield { type: "waiting", text };
    await delay(waitMs, undefined, { signal: client.signal }).catch(() => undefined);
    yield { type: "resumed" };
    if (client.signal.aborted) return failure;
  }
}
