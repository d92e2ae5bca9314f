import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { CLI, type Home } from "./home.ts";

export const clientNamed = (name: string) => new Client({ name, version: "1" });

/** The official SDK's client, talking to the built `tandem mcp`. */
export async function connectMcp(
  home: Home,
  flags = ["--headless"],
  [command, ...args] = [process.execPath, CLI],
  client = clientNamed("test-client"),
) {
  const transport = new StdioClientTransport({
    command,
    args: [...args, "mcp", ...flags],
    env: home.env,
    cwd: home.project,
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name: string, input = {}, options = {}) =>
    (await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000, ...options }))
      .structuredContent as Record<string, never>;
  return { client, call, pid: transport.pid as number };
}
