import type { WebSocket } from "ws";
import type { ToolClient } from "../chat/outside-agent.ts";
import { Problem } from "../common/problem.ts";
import { AGENT_REQUEST, type AgentReply, type AgentRequest, objectionToDepth } from "../protocol/agent-calls.ts";
import { POLICY_VIOLATION } from "../protocol/frames.ts";
import { MAX_BACKLOG_BYTES } from "../protocol/limits.ts";
import { refuseCall } from "../tools/toolbox.ts";

/** Each call that waits holds its arguments in memory and a row in the transcript. */
export const MAX_PENDING_CALLS = 64;
const INTERNAL_ERROR = 1011;

function parse(data: Buffer): AgentRequest | undefined {
  try {
    return AGENT_REQUEST.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}

function objectionTo(input: unknown, pendingCalls: number): string | undefined {
  if (pendingCalls >= MAX_PENDING_CALLS) return `${pendingCalls} calls are waiting already. Let some end first.`;
  return objectionToDepth(input);
}

/** Serves one `tandem mcp`. It gets the tools, and none of a window's calls or events. */
export function serveAgent(socket: WebSocket, agent: ToolClient): void {
  const calls = new Map<number, AbortController>();
  const reply = (message: AgentReply): void =>
    socket.bufferedAmount > MAX_BACKLOG_BYTES ? socket.terminate() : socket.send(JSON.stringify(message));
  socket.on("message", async (data: Buffer) => {
    // Messages that were already on their way still arrive after a close.
    if (socket.readyState !== socket.OPEN) return;
    const request = parse(data);
    if (!request) return socket.close(POLICY_VIOLATION, "Not a tool call");
    const { id } = request;
    if (request.type === "cancel") return calls.get(id)?.abort();
    if (calls.has(id)) return socket.close(POLICY_VIOLATION, "That id is in use");
    const objection = objectionTo(request.input, calls.size);
    if (objection) return reply({ id, outcome: refuseCall(request.name, objection) });
    const cancel = new AbortController();
    calls.set(id, cancel);
    try {
      reply({ id, outcome: await agent.call(request, cancel.signal) });
    } catch (error) {
      if (error instanceof Problem) reply({ id, outcome: refuseCall(request.name, error.message) });
      else {
        console.error(error);
        socket.close(INTERNAL_ERROR);
      }
    }
    calls.delete(id);
  });
  socket.on("error", () => socket.terminate());
  socket.on("close", () => {
    for (const cancel of calls.values()) cancel.abort();
    void agent.leave();
  });
}
