import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { Scratch } from "./scratch.ts";

/** One event of a Chat Completions stream. */
export function chunk(choice: object): string {
  return `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
}

/** Has a Tandem that starts in this scratch ask a scripted model on loopback. */
export async function serveModel(scratch: Scratch, answer: RequestListener): Promise<void> {
  const server = createServer((request, response) => {
    response.setHeader("content-type", "text/event-stream");
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scratch.defer(() => server.close().closeAllConnections());
  scratch.env.OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  scratch.env.TANDEM_MODEL = "openai/scripted";
}
