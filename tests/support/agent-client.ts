import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import type { Home } from "./home.ts";

/** Speaks to the running app as `tandem mcp` does, without a process of its own. One call at a time. */
export async function connectAgent(home: Home, client: string) {
  const { port, agentSecret } = JSON.parse(home.read("app/run/app.json"));
  const socket = new WebSocket(`ws://127.0.0.1:${port}/agent`, { headers: { authorization: `Bearer ${agentSecret}` } });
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
