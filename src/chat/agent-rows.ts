import { randomUUID } from "node:crypto";
import type { Access } from "../access/access.ts";
import type { Caller } from "../access/caller.ts";
import type { AgentEvent, Notice } from "../agent/agent.ts";
import { messageOf } from "../common/problem.ts";
import { objectionToDepth } from "../protocol/agent-calls.ts";
import type { ToolItem, Usage } from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { callTool, refuseCall } from "../tools/toolbox.ts";
import { ActionRows } from "./action-rows.ts";
import type { Recording } from "./changes/recording.ts";
import { withChangedFiles } from "./changes/wording.ts";
import type { Transcript } from "./transcript.ts";
import type { Steering } from "./turn/steering.ts";

type CallContext = Pick<Caller, "conversation" | "signal" | "stop" | "resultLimit" | "canBeWoken" | "isWoken"> & {
  steering?: Steering;
  onUsage?(usage: Usage): void;
  onTitle?(title: string): void;
  recording?: Recording;
};

/** Turns an agent's events into rows, and carries out its tool calls. */
export class AgentRows {
  private readonly actions: ActionRows;
  /** What the agent waits for while its other events come. */
  private readonly underWay = new Set<Promise<void>>();
  private readonly over = new AbortController();
  private endWait = (): void => {};

  constructor(
    readonly transcript: Transcript,
    private readonly access: Access,
    private readonly context: CallContext,
  ) {
    this.actions = new ActionRows(transcript, access, context);
  }

  async record(event: AgentEvent): Promise<void> {
    const { transcript, access, context, actions } = this;
    this.endWait();
    switch (event.type) {
      case "text":
        return transcript.put({ ...event.item, at: Date.now() });
      case "plan":
        return transcript.put(event.item);
      case "summary":
        access.notes.forgetTold(context.conversation.id);
        return transcript.put(event.item);
      case "usage":
        return context.onUsage?.(event.usage);
      case "title":
        return context.onTitle?.(event.title);
      case "more-text":
        return transcript.append(event.itemId, event.text, event.providerData);
      case "tool-call":
        return void (await recordToolCall(event.call, transcript, access, context));
      case "served-call": {
        const { call, cancelled, resultLimit, objection, answer } = event;
        actions.forget(call.id);
        const signal = AbortSignal.any([context.signal, this.over.signal, cancelled]);
        return this.carryOn(
          recordToolCall(call, transcript, access, { ...context, signal, resultLimit }, objection).then(answer),
        );
      }
      case "action":
        return actions.show(event.action);
      case "permission":
        await actions.show(event.action);
        return this.carryOn(actions.ask(event, AbortSignal.any([context.signal, this.over.signal])));
      case "handover":
        return transcript.put({ kind: "note", id: randomUUID(), text: "", handover: event.handover });
      case "waiting":
        this.endWait = transcript.showWait(event.text);
        return;
      case "reasoning-refused":
        return transcript.put({ kind: "note", id: randomUUID(), text: "", forgetsReasoning: true });
      case "warning":
        return transcript.addNotice(event.notice);
    }
  }

  /** Withdraws the cards and ends the waits that the agent has left behind. */
  async finish(): Promise<void> {
    this.endWait();
    this.over.abort();
    await Promise.all(this.underWay);
    this.actions.closeOpen();
  }

  private carryOn(work: Promise<void>): void {
    const done: Promise<void> = work
      .catch((error: unknown) => console.error(error))
      .then(() => void this.underWay.delete(done));
    this.underWay.add(done);
  }
}

/** Records one turn. Returns why, if the agent did not finish. */
export async function recordEvents(
  events: AsyncIterable<AgentEvent>,
  transcript: Transcript,
  access: Access,
  context: CallContext,
): Promise<Notice | undefined> {
  const rows = new AgentRows(transcript, access, context);
  try {
    for await (const event of events) {
      if (event.type === "unfinished") return event.notice;
      await rows.record(event);
    }
    return undefined;
  } finally {
    await rows.finish();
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
  let colours: ToolItem["colours"];
  let typedAt: number | undefined;
  const record = context.recording?.forCall(call.id, context.signal);
  const wait = context.steering?.watchCall();
  const caller: Caller = {
    ...context,
    steered: wait?.steered,
    record,
    itemId: call.id,
    onRuling: (ruling) => {
      item = { ...item, ruling };
    },
    onColours: (given) => {
      colours = given;
    },
    onProgress: (progress, colours) => {
      wait?.begin();
      typedAt ??= performance.now();
      item = { ...item, progress, colours };
      transcript.update(item);
    },
  };
  transcript.put(item);
  const answer = await callTool(call.name, call.input, access, caller).catch((error: unknown) => {
    if (!caller.signal.aborted) console.error(error);
    return refuseCall(call.name, `The call did not complete: ${messageOf(error)}`);
  });
  wait?.end(answer);
  const durationMs = typedAt === undefined ? undefined : Math.round(performance.now() - typedAt);
  const recorded = await record?.finish(typedAt !== undefined || answer.result.status === "ok");
  const outcome = withChangedFiles(answer, recorded);
  const progress = item.progress && { ...item.progress, tail: "" };
  transcript.put({
    ...item,
    progress,
    colours,
    outcome: transcript.keepImageOf(outcome),
    durationMs,
    changed: recorded?.changed,
  });
  return outcome;
}

/** Gives an outcome to each call that a crash cut short. Whether its command ran is not known. */
export function closeOpenCalls(transcript: Transcript): void {
  for (const item of transcript.items) {
    if (item.kind === "action" && item.status === "running") transcript.put({ ...item, status: "interrupted" });
    if (item.kind !== "tool" || item.outcome) continue;
    const message = "Tandem was interrupted during this call. It may have run in part, and its result is not known.";
    transcript.put({ ...item, outcome: { result: { status: "interrupted", message }, text: message } });
  }
}
