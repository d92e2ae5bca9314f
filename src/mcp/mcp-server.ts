import { once } from "node:events";
import { Readable } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { cut } from "../common/text.ts";
import type { ResultLimit } from "../protocol/agent-calls.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { traitsOf } from "../tools/clients.ts";
import { refuseCall, TOOLS } from "../tools/toolbox.ts";
import { followClientFolder } from "./client-folder.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { messageLines } from "./message-lines.ts";

export interface ToolCall {
  client: string;
  /** Where the client works. */
  folder: string;
  name: string;
  input: unknown;
  resultLimit: ResultLimit | undefined;
  signal: AbortSignal;
}

export interface McpOptions {
  version: string;
  /** Ends the server, as the end of its input does. */
  quit: Promise<unknown>;
  /** Leaves out `structuredContent`, whatever the client is called. */
  textOnly?: boolean;
  /** A real path, to work in whatever the current folder and the client's roots are. */
  folder?: string;
}

/** Keeps a client's own timeout from ending a call that waits for a command or a card. */
const PROGRESS_INTERVAL_MS = 10_000;

/**
 * Serves the tools on standard input and output, until the input closes or `quit` resolves. This is the SDK's low-level
 * server: the high-level one answers bad arguments itself, without the `structuredContent` that programs rely on.
 */
export async function serveMcp(
  run: (call: ToolCall) => Promise<ToolOutcome>,
  { version, quit, textOnly, folder: chosenFolder }: McpOptions,
): Promise<void> {
  const server = new Server({ name: "tandem", version }, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  const findFolder = followClientFolder(server, chosenFolder);
  let knownFolder: string | undefined;
  /** The model may have meant its paths for the earlier folder, and has no other way to learn of the move. */
  const runUnlessMoved = async (call: ToolCall): Promise<ToolOutcome> => {
    const from = knownFolder ?? call.folder;
    knownFolder = call.folder;
    if (from === call.folder) return run(call);
    const message = `The project folder has changed from ${from} to ${call.folder}, so nothing was done. Repeat the call if it is right there.`;
    return refuseCall(call.name, message);
  };
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: TOOLS.map(({ name, description, inputSchema, readOnly }) => ({
      name,
      description,
      inputSchema: { ...inputSchema, type: "object" as const },
      annotations: { readOnlyHint: readOnly },
      // Otherwise Claude Code hides the tool behind its tool search, while its own shell is in plain view.
      _meta: { "anthropic/alwaysLoad": true },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const folder = await findFolder();
    signal.throwIfAborted();
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
        () => {},
      );
    }, PROGRESS_INTERVAL_MS);
    const client = cut(server.getClientVersion()?.name ?? "", 100) || "Agent";
    const { needsTextOnly, resultLimit } = traitsOf(client);
    const call = { client, folder, name: params.name, input: params.arguments, resultLimit, signal };
    const { result, text, imageBase64: data } = await runUnlessMoved(call).finally(() => clearInterval(heartbeat));
    const mimeType = "image" in result ? result.image?.mediaType : undefined;
    return {
      content: [{ type: "text", text }, ...(data && mimeType ? [{ type: "image", data, mimeType }] : [])],
      ...(!textOnly && !needsTextOnly && { structuredContent: { ...result } }),
      isError: result.status === "refused",
    };
  });
  const input = Readable.from(
    messageLines(process.stdin, (rejection) => void transport.send({ jsonrpc: "2.0", ...rejection })),
  );
  const transport: StdioServerTransport = new StdioServerTransport(input);
  const clientGone = Promise.race([once(input, "end"), once(process.stdout, "error")]);
  await server.connect(transport);
  await Promise.race([clientGone, quit]).finally(() => server.close());
}
