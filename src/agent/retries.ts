import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { ToolItem } from "../protocol/conversations.ts";
import type { Failure } from "./failures.ts";
import { type Ending, type ReplyRequest, type ReplyTarget, streamReply } from "./reply.ts";

const BACKOFF_MS = [2000, 4000];
/** Rate limits count by the minute. The person is told of a longer wait instead. */
const MAX_WAIT_MS = 60_000;

/**
 * Asks again after a fault that may pass, unless some of the reply has been shown. The SDK's own retries
 * miss an error inside a stream and Google's delay, and come too early when asked to wait a full minute.
 */
export async function streamWithRetries(
  request: ReplyRequest,
  transcript: ReplyTarget,
): Promise<ToolItem[] | (Ending & Pick<Failure, "refusal">)> {
  const before = new Set(transcript.items.map(({ id }) => id));
  for (let attempt = 0; ; attempt++) {
    const reply = await streamReply(request, transcript);
    if (Array.isArray(reply)) return reply;
    const { retry, ...ending } = reply;
    const backoff = BACKOFF_MS[attempt];
    const hasBegun = transcript.items.some(
      (item) => "step" in item && "text" in item && item.text !== "" && !before.has(item.id),
    );
    // A reply that has begun is not asked for again, for any reason.
    if (hasBegun) return { cause: ending.cause, text: ending.text };
    if (!retry || backoff === undefined || (retry.afterMs ?? 0) > MAX_WAIT_MS) return ending;
    const waitMs = retry.afterMs ?? backoff;
    const text = `${retry.reason} Waiting ${Math.ceil(waitMs / 1000)} s before try ${attempt + 2} of ${BACKOFF_MS.length + 1}.`;
    await transcript.showWhile(
      { kind: "notice", id: randomUUID(), cause: "retrying", text },
      delay(waitMs, undefined, { signal: request.signal }).catch(() => undefined),
    );
    if (request.signal.aborted) return ending;
  }
}
