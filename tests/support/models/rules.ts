import type { IncomingHttpHeaders } from "node:http";
import { imageSize } from "image-size";
import type { z } from "zod";
import { attempt } from "../../../src/common/problem.ts";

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

/** Every provider decodes an image, and holds it to its declared type and to a size. */
export function demandImage(mediaType: string, data: string, types = ["png", "jpeg", "gif", "webp"]): void {
  demand(
    types.some((type) => mediaType === `image/${type}`),
    `Unsupported image type: ${mediaType}`,
  );
  const bytes = Buffer.from(data, "base64");
  demand(bytes.toString("base64") === data, "invalid base64 image data");
  demand(data.length <= 5 * 1024 * 1024, "image exceeds 5 MB maximum");
  const { type = "", width = 0, height = 0 } = attempt(() => imageSize(bytes)) ?? {};
  demand(`image/${type.replace("jpg", "jpeg")}` === mediaType, `The image does not match the media type ${mediaType}`);
  demand(Math.max(width, height) <= 8000, "At least one of the image dimensions exceed max allowed size: 8000 pixels");
}

export function demandImageUrl(url: string): void {
  const [, mediaType, data] = /^data:([^;]+);base64,(.*)$/.exec(url) ?? [];
  demand(data, "Invalid image_url: expected a base64-encoded data URL");
  demandImage(mediaType, data);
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
