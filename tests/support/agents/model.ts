import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { faultOf, type Sent } from "../models/rules.ts";
import { type Reply, stream } from "../models/server.ts";
import { type Dialogue, dialogueFor } from "./dialogues.ts";

export const KEY = "agents-own-key";

export interface AgentRequest {
  body: Sent["body"];
  /** The tools that the agent offered, by the names that the model would call. */
  tools: string[];
  toolResults: string[];
}

/**
 * A model on loopback for a real agent. In a script, "tandem:NAME" is Tandem's tool by whatever name the agent gave it.
 * What an agent asks on the side, such as a title, has no tools and takes nothing from the script.
 */
export async function startAgentModel() {
  const script: (Reply | ((request: AgentRequest) => Reply))[] = [];
  const requests: AgentRequest[] = [];
  /** Every body that arrived, those asked on the side too. */
  const received: string[] = [];
  const refused: string[] = [];
  const answer = (dialogue: Dialogue, body): Reply => {
    const request = { body, tools: dialogue.tools(), toolResults: dialogue.toolResults() };
    if (request.tools.length === 0 || dialogue.isAside) return { say: [dialogue.aside()] };
    requests.push(request);
    const next = script.shift() ?? { fail: { status: 400, message: "The script has run out." } };
    return typeof next === "function" ? next(request) : next;
  };
  const server = createServer(async (request, response) => {
    const { url: path = "", headers } = request;
    const body = await json(request).catch(() => undefined);
    received.push(JSON.stringify(body ?? ""));
    const sent: Sent = { path, headers, body, signature: `signed${received.length}`, ledger: new Map(), dropped: [] };
    const dialogue = body && dialogueFor(sent);
    if (!dialogue) return response.writeHead(404).end();
    const { wire } = dialogue;
    const fail = (status: number, message: string) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify(wire.errorBody(status, message)));
    if (wire.key !== KEY) return fail(401, "Incorrect API key provided");
    if (dialogue.whole)
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(dialogue.whole));
    const fault = faultOf(dialogue);
    if (fault) return fail(400, refused[refused.push(fault) - 1]);
    const reply = answer(dialogue, body);
    if (reply.fail) return fail(reply.fail.status, reply.fail.message);
    return stream(response, wire, reply, received.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
    expect(refused, "requests that the real provider would refuse").toEqual([]);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    received,
    play: (...replies: typeof script) => script.push(...replies),
    forgetScript: () => script.splice(0),
    /** The result of the latest tool call, as the model got it. */
    lastResult: () => requests.at(-1)?.toolResults.at(-1) ?? "",
  };
}

export type AgentModel = Awaited<ReturnType<typeof startAgentModel>>;
