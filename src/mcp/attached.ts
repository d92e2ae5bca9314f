import { once } from "node:events";
import { WebSocket } from "ws";
import { Problem } from "../common/problem.ts";
import { cut } from "../common/text.ts";
import { AGENT_SOCKET_PATH, type AgentReply, type AgentRequest, objectionToDepth } from "../protocol/agent-calls.ts";
import { MAX_SOCKET_MESSAGE_BYTES } from "../protocol/limits.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { type InstanceAddress, readInstanceAddress } from "../store/instance-address.ts";
import type { Paths } from "../store/paths.ts";
import { refuseCall } from "../tools/toolbox.ts";
import { type McpOptions, serveMcp, type ToolCall } from "./mcp-server.ts";

const NOT_RUNNING =
  'Tandem is not running. Start it with "tandem" and try again. ("tandem mcp --headless" works without the app.)';
const CONNECT_TIMEOUT_MS = 10_000;

type FindApp = () => Pick<InstanceAddress, "port" | "agentSecret"> | undefined;

/** Passes tool calls to the running app. It connects when it needs to, so the app may start later or restart. */
class AppLink {
  private socket: Promise<WebSocket | undefined> | undefined;
  private readonly waiting = new Map<number, (outcome: ToolOutcome | undefined) => void>();
  private nextId = 0;

  constructor(private readonly findApp: FindApp) {}

  async connect(): Promise<WebSocket | undefined> {
    this.socket ??= this.open();
    const socket = await this.socket;
    if (!socket) this.socket = undefined;
    return socket;
  }

  async call({ client, folder, name, input, resultLimit, signal }: ToolCall): Promise<ToolOutcome> {
    const socket = await this.connect();
    if (!socket) return refuseCall(name, NOT_RUNNING);
    signal.throwIfAborted();
    const tooDeep = objectionToDepth(input);
    if (tooDeep) return refuseCall(name, tooDeep);
    const id = this.nextId++;
    const request = JSON.stringify({
      type: "call",
      id,
      client,
      folder,
      name: cut(name, 200),
      input,
      resultLimit,
    } satisfies AgentRequest);
    if (Buffer.byteLength(request) > MAX_SOCKET_MESSAGE_BYTES)
      return refuseCall(name, `The arguments are over ${MAX_SOCKET_MESSAGE_BYTES} bytes.`);
    signal.addEventListener("abort", () => socket.send(JSON.stringify({ type: "cancel", id } satisfies AgentRequest)));
    const outcome = await new Promise<ToolOutcome | undefined>((resolve) => {
      this.waiting.set(id, resolve);
      socket.send(request, (error) => error && resolve(undefined));
    });
    this.waiting.delete(id);
    return (
      outcome ?? refuseCall(name, "Tandem quit during this call. It may have run in part, and its result is not known.")
    );
  }

  private async open(): Promise<WebSocket | undefined> {
    const address = this.findApp();
    if (!address) return undefined;
    const options = {
      headers: { authorization: `Bearer ${address.agentSecret}` },
      handshakeTimeout: CONNECT_TIMEOUT_MS,
    };
    const socket = new WebSocket(`ws://127.0.0.1:${address.port}${AGENT_SOCKET_PATH}`, options);
    socket.on("error", () => socket.terminate());
    socket.on("message", (data) => {
      const { id, outcome }: AgentReply = JSON.parse(String(data));
      this.waiting.get(id)?.(outcome);
    });
    socket.on("close", () => {
      this.socket = undefined;
      for (const resolve of this.waiting.values()) resolve(undefined);
    });
    return once(socket, "open").then(
      () => socket,
      () => undefined,
    );
  }
}

/** Serves the running app's tools on standard input and output. */
export function serveAttached(paths: Paths, options: McpOptions): Promise<void> {
  return serveThrough(new AppLink(() => readInstanceAddress(paths)), options);
}

/** The same for an agent that Tandem has started. `binding` is the file that says where the app is. */
export function serveBound(binding: string, options: McpOptions): Promise<void> {
  // Its conversation has a folder already, so the agent is not asked for its roots.
  return serveThrough(new AppLink(() => readInstanceAddress({ instance: binding })), {
    ...options,
    folder: process.cwd(),
  });
}

async function serveThrough(link: AppLink, options: McpOptions): Promise<void> {
  const found = await link.connect();
  // A client usually starts its servers first, and cannot start one again. A person can.
  if (!found && process.stdin.isTTY) throw new Problem(NOT_RUNNING);
  if (!found) console.error(NOT_RUNNING);
  await serveMcp((call) => link.call(call), options);
  if (!found && !(await link.connect())) process.exitCode = 1;
}
