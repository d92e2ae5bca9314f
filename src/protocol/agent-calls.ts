import { z } from "zod";
import type { ToolOutcome } from "./results.ts";

/** Where `tandem mcp` connects. This socket carries tool calls and nothing else. */
export const AGENT_SOCKET_PATH = "/agent";

/**
 * Given to the `tandem mcp` of an agent that Tandem has started, whose calls go to that agent's conversation. It names a
 * file with the port and the secret, since an agent may put the variable on a command line, where other users see it.
 */
export const BINDING_VARIABLE = "TANDEM_AGENT_BINDING";

/** What a client is told to allow. A call lasts as long as its card waits, and that may be overnight. */
export const CALL_TIMEOUT_S = 24 * 60 * 60;

/** Arguments are sent, stored and drawn as JSON, and deep ones would overflow the stack. No tool's come near this. */
const MAX_INPUT_DEPTH = 32;

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner));
}

export function objectionToDepth(input: unknown): string | undefined {
  return isDeeperThan(MAX_INPUT_DEPTH, input)
    ? `The arguments are nested more than ${MAX_INPUT_DEPTH} deep.`
    : undefined;
}

/** How much of a result's text a client shows its model: UTF-8 bytes, and lines. */
const RESULT_LIMIT = z.object({ bytes: z.int().min(4000), lines: z.int().min(100).optional() });

export type ResultLimit = z.infer<typeof RESULT_LIMIT>;

export const AGENT_REQUEST = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("call"),
    id: z.int(),
    client: z.string().max(200),
    folder: z.string().max(4096),
    name: z.string().max(200),
    input: z.unknown().optional(),
    resultLimit: RESULT_LIMIT.optional(),
  }),
  z.object({ type: z.literal("cancel"), id: z.int() }),
]);

export type AgentRequest = z.infer<typeof AGENT_REQUEST>;

export interface AgentReply {
  id: number;
  outcome: ToolOutcome;
}
