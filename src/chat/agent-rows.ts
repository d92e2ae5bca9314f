import { randomUUID } from "node:crypto";
import type { Access } from "../access/access.ts";
import type { Caller } from "../access/caller.ts";
import type { AgentEvent, Notice } from "../agent/agent.ts";
import { messageOf } from "../common/problem.ts";
import { objectionToDepth } from "../protocol/agent-calls.ts";
import type { ToolItem } from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { callTool, refuseCall } from "../tools/toolbox.ts";
import type { Transcript } from "./transcript.ts";

type CallContext = Pick<Caller, "conversation" | "signal" | "stop" | "resultLimit">;

/** Turns an agent's events into rows, and carries out its tool calls. Returns why, if it did not finish. */
export async function recordEvents(
  events: AsyncIterable<AgentEvent>,
  transcript: Transcript,
  access: Access,
  context: CallContext,
): Promise<Notice | undefined> {
  let endWait = (): void => {};
  try {
    for await (const event of events) {
      endWait();
      switch (event.type) {
        case "text":
          transcript.put(event.item);
          break;
        case "more-text":
          transcript.append(event.itemId, event.text, event.providerData);
          break;
        case "tool-call":
          await recordToolCall(event.call, transcript, access, context);
          break;
        case "waiting":
          endWait = transcript.showWait(event.text);
          break;
        case "reasoning-refused":
          transcript.put({ kind: "note", id: randomUUID(), text: "", forgetsReasoning: true });
          break;
        case "warning":
          transcript.addNotice(event.notice);
          break;
        case "unfinished":
          return event.notice;
      }
    }
    return undefined;
  } finally {
    endWait();
  }
}

/** Carries out a tool call as a row of the transcript, unless there is an `objection`. The row always ends with an outcome. */
export async function recordToolCall(
  call: ToolItem,
  transcript: Transcript,
  access: Access,
  context: CallContext,
  objection?: string,
): Promise<ToolOutcome> {
  const tooDeep = objectionToDepth(call.input);
  const refusal = tooDeep ?? objection;
  if (refusal !== undefined) {
    const outcome = refuseCall(call.name, refusal);
    // Such arguments could be neither stored nor sent again.
    transcript.put({ ...call, input: tooDeep ? {} : call.input, outcome });
    return outcome;
  }
  let item = call;
  let typedAt: number | undefined;
  const caller: Caller = {
    ...context,
    itemId: call.id,
    onProgress: (progress) => {
      typedAt ??= performance.now();
      item = { ...item, progress };
      transcript.update(item);
    },
  };
  transcript.put(item);
  const outcome = await callTool(call.name, call.input, access, caller).catch((error: unknown) => {
    if (!caller.signal.aborted) console.error(error);
    return refuseCall(call.name, `The call did not complete: ${messageOf(error)}`);
  });
  const durationMs = typedAt === undefined ? undefined : Math.round(performance.now() - typedAt);
  transcript.put({ ...item, progress: item.progress && { ...item.progress, tail: "" }, outcome, durationMs });
  return outcome;
}

/** Gives an outcome to each call that a crash cut short. Whether its command ran is not known. */
export function closeOpenCalls(transcript: Transcript): void {
  for (const item of transcript.items) {
    if (item.kind !== "tool" || item.outcome) continue;
    const message = "Tandem was interrupted during this call. It may have run in part, and its result is not known.";
    transcript.put({ ...item, outcome: { result: { status: "interrupted", message }, text: message } });
  }
}
