import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import type { Home } from "./home.ts";

export function agentSocket(home: Home) {
  const { port, agentSecret } = JSON.parse(home.read("app/run/app.json"));
  return new WebSocket(`ws://127.0.0.1:${port}/agent`, { headers: { authorization: `Bearer ${agentSecret}` } });
}

/** Speaks to the running app as `tandem mcp` does, without a process of its own. One call at a time. */
export async function connectAgent(home: Home, client: string) {
  const socket = agentSocket(home);
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  let id = 0;
  return {
    async call(name: string, input: unknown) {
      socket.send(JSON.stringify({ type: "call", id: id++, client, folder: home.project, name, input }));
      const [reply] = await once(socket, "message");
      return JSON.parse(String(reply)).outcome.result;
    },
    async leave() {
      socket.close();
      await once(socket, "close");
    },
  };
}
