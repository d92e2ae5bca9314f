import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf, Problem } from "../../common/problem.ts";
import { cut } from "../../common/text.ts";
import { AgentUnavailable } from "../agent.ts";

/** A running program with pipes. */
export interface Program {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** How it ended, in words that follow its name. */
  ended: Promise<string>;
  end(): Promise<void>;
}

const QUOTED_CHARS = 300;
const KEPT_ERROR_CHARS = 2000;
/** Its output closes a moment before its exit is known. */
const EXIT_WAIT_MS = 1000;

/** What an agent sends unasked. */
export interface LinkHandlers {
  onUpdate(notification: acp.SessionNotification): void;
  onPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
  /** Called for the first line of its output that is no message. */
  onStrayLine(line: string): void;
}

/** The agent's program is no longer of use, for the reason given. */
export class LinkLost extends Problem {}

/** Judged by its look, since the SDK parses each message anyway. */
function isStray(line: string): boolean {
  return line !== "" && !(line.startsWith("{") && line.endsWith("}") && line.includes('"jsonrpc"'));
}

/** The protocol over one program's standard input and output. It offers the agent no files and no terminal. */
export class Link {
  private readonly connection: acp.ClientConnection;
  private errorText = "";
  private strayLine: string | undefined;

  constructor(
    private readonly title: string,
    private readonly program: Program,
    handlers: LinkHandlers,
  ) {
    const { stdin, stdout, stderr } = program;
    stderr.setEncoding("utf8").on("data", (text: string) => {
      this.errorText = (this.errorText + text).slice(-KEPT_ERROR_CHARS);
    });
    // The SDK passes over such a line without a word.
    const lines = createInterface(stdout).on("error", () => {});
    lines.on("line", (line) => {
      if (this.strayLine !== undefined || !isStray(line.trim())) return;
      this.strayLine = cut(stripVTControlCharacters(line).trim(), QUOTED_CHARS);
      handlers.onStrayLine(this.strayLine);
    });
    this.connection = acp
      .client({ name: "tandem" })
      .onNotification(acp.methods.client.session.update, ({ params }) => handlers.onUpdate(params))
      .onRequest(acp.methods.client.session.requestPermission, ({ params }) => handlers.onPermission(params))
      .connect(acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>));
    // A child of the agent's may hold its output open.
    void program.ended.then(() => setTimeout(() => this.connection.close(), EXIT_WAIT_MS).unref());
  }

  /** Resolves once no more can come from the agent. */
  get closed(): Promise<void> {
    return this.connection.closed;
  }

  /** Rejects with the agent's own `RequestError`, or with `LinkLost`. */
  async request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
    timeoutMs?: number,
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    return this.answerTo(this.connection.agent.request(method, params), timeoutMs);
  }

  /** The protocol has replaced this request, but Gemini CLI has no other. */
  setModel(sessionId: string, modelId: string, timeoutMs: number): Promise<unknown> {
    return this.answerTo(this.connection.agent.request("session/set_model", { sessionId, modelId }), timeoutMs);
  }

  /** Not in the protocol: Claude Code and Codex take a message into a running turn this way. */
  steer(sessionId: string, prompt: acp.ContentBlock[], timeoutMs: number): Promise<unknown> {
    // Without this, an agent whose turn has just ended would start another that Tandem knows nothing of.
    const _meta = { steering: { idleBehavior: "promptRequired" } };
    return this.answerTo(this.connection.agent.request("_session/steering", { sessionId, prompt, _meta }), timeoutMs);
  }

  cancel(sessionId: string): void {
    this.connection.agent.notify(acp.methods.agent.session.cancel, { sessionId }).catch(() => {});
  }

  /** Fails every request that waits. */
  giveUp(reason: string): void {
    this.connection.close(new LinkLost(`${this.title} ${reason}`));
  }

  close(reason?: AgentUnavailable): Promise<void> {
    this.connection.close(reason);
    return this.program.end();
  }

  private async answerTo<T>(request: Promise<T>, timeoutMs: number | undefined): Promise<T> {
    const timer =
      timeoutMs && setTimeout(() => this.giveUp(`gave no answer in ${timeoutMs / 1000} seconds.`), timeoutMs);
    try {
      return await request;
    } catch (error) {
      throw this.connection.signal.aborted ? await this.explainLoss(this.connection.signal.reason) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  private async explainLoss(reason: unknown): Promise<Problem> {
    if (reason instanceof AgentUnavailable) return reason;
    const isOurs = reason instanceof LinkLost || reason instanceof acp.MessageTooLargeError;
    const end = await Promise.race([this.program.ended, delay(isOurs ? 0 : EXIT_WAIT_MS, undefined)]);
    const what =
      reason instanceof LinkLost
        ? reason.message
        : `${this.title} ${isOurs ? `sent too much at once: ${messageOf(reason)}` : (end ?? "closed its output")}.`;
    const lastLines = stripVTControlCharacters(this.errorText).trim().split("\n").slice(-3).join("\n");
    const said = lastLines && `Its last words:\n${lastLines.slice(-QUOTED_CHARS)}`;
    const stray = this.strayLine !== undefined && describeStrayLine("It", this.strayLine);
    return new LinkLost([what, stray, said].filter(Boolean).join(" "));
  }
}

export function describeStrayLine(subject: string, line: string): string {
  return `${subject} printed “${line}”, which is not a JSON message of the Agent Client Protocol. Check its command and arguments.`;
}
