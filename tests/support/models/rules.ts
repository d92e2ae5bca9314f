import type { IncomingHttpHeaders } from "node:http";
import type { z } from "zod";

/** What a server knows of each signature that it has given out. */
export type Ledger = Map<string, { model: string; prefix?: string; previous?: string; thinking?: string }>;

/** One request, and what the server keeps between requests. */
export interface Sent {
  path: string;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: it is whatever the client sent
  body: any;
  /** For the reasoning in the reply. */
  signature: string;
  ledger: Ledger;
  dropped: string[];
}

class Refused extends Error {}

export function demand(holds: unknown, message: string): asserts holds {
  if (!holds) throw new Refused(message);
}

/** The schemas are strict, so a field that the provider does not document is refused. */
export function demandShape(schema: z.ZodType, body: unknown): void {
  const [issue] = schema.safeParse(body).error?.issues ?? [];
  if (!issue) return;
  const where = issue.path.join(".");
  demand(issue.code !== "unrecognized_keys", `'${where}' : property '${issue.keys}' is unsupported`);
  demand(false, `${where}: ${issue.message}`);
}

export function faultOf(wire: { check(): void }): string | undefined {
  try {
    return void wire.check();
  } catch (error) {
    if (error instanceof Refused) return error.message;
    throw error;
  }
}

/** The models whose thinking is bound to its prefix. "scripted" stands for one of them under a gateway's alias. */
export const BINDING_MODELS = /claude-((sonnet|opus|haiku)-5[-.]5|fable-5[-.][12])|^scripted$/;

export const boundElsewhere = (where: string) =>
  `${where}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. ` +
  'Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".';
