import { EventEmitter } from "node:events";
import * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import { Problem } from "../../common/problem.ts";
import type { AgentControls, AgentOption } from "../../protocol/agents.ts";
import type { Handover } from "../../protocol/conversations.ts";
import type { AgentEvent, AgentUnavailable, Task } from "../agent.ts";
import { type Content, ImageChoice, type ImageSource } from "../message-parts.ts";
import type { AgentEntry } from "./catalogue.ts";
import { commandsIn, optionsIn, PLAIN_MODE, PLAIN_MODEL, withNewOptions } from "./controls.ts";
import { isSignedOut, type SignIn, signInsOf } from "./failures.ts";
import type { Harness, ToolServer } from "./known-agents.ts";
import { describeStrayLine, Link, LinkLost, type Program } from "./link.ts";
import { Narrator } from "./narrator.ts";
import { INSTRUCTIONS, originOf } from "./unheard.ts";

const { agent: METHODS } = acp.methods;
const STEERS = z.object({ steering: z.object({ supported: z.literal(true) }) });
const INJECTED = z.object({ outcome: z.literal("injected") });

function blocksOf(content: Content[]): acp.ContentBlock[] {
  return content.map((part) =>
    typeof part === "string"
      ? { type: "text", text: part.toWellFormed() }
      : { type: "image", mimeType: part.mediaType, data: part.base64 },
  );
}

export const DEADLINES_MS = {
  /** For the first answer of a program that has just started. */
  start: 30_000,
  /** For that answer once it has printed something else, and so is likely to be the wrong program. */
  afterStrayLine: 8000,
  /** For opening a conversation, which starts all of the agent's MCP servers, and for a change of mode. */
  open: 60_000,
  /** For Tandem's MCP server, once the conversation is open. */
  toolServer: 10_000,
  /** For that server at the end of the first turn, if the agent can do without it. */
  lateToolServer: 3000,
  /** For the end of a turn after Stop. The program is then ended. */
  cancel: 5000,
  /** Of silence in a turn, before the chat says so. A model may think for longer. */
  quiet: 60_000,
  signIn: 600_000,
};
export type Deadlines = typeof DEADLINES_MS;

export interface RunningAgentDeps {
  entry: AgentEntry;
  program: Program;
  harness: Harness;
  server: ToolServer;
  folder: string;
  toolNames: readonly string[];
  version: string;
  deadlines: Deadlines;
}

/** The conversation as the agent keeps it. The protocol calls this a session. */
export interface AgentState {
  handover: Handover;
  narrator: Narrator;
}

interface RunningAgentEvents {
  event: [AgentEvent];
  change: [];
  activity: [];
  /** It has changed its mode by itself. */
  "mode-left": [optionId: string];
}

/** One run of an agent's program, for one conversation in one folder. "change" follows its controls, server and warnings. */
export class RunningAgent extends EventEmitter<RunningAgentEvents> {
  controls: AgentControls = { options: [], commands: [] };
  signIns: SignIn[] = [];
  hasToolServer = false;
  /** The person has been told that it has none. */
  isKnownToLackToolServer = false;
  /** Whether it has Tandem's instructions apart from the messages. */
  takesInstructions = false;
  /** Whether it says that it takes a message in the middle of a turn. */
  takesSteering = false;
  takesImages = false;
  /** What the person has yet to be told of it. */
  readonly warnings: string[] = [];
  state: AgentState | undefined;
  private readonly link: Link;
  private readonly started: Promise<acp.AgentCapabilities>;
  private hasAnswered = false;
  private opened: Promise<AgentState> | undefined;

  constructor(readonly deps: RunningAgentDeps) {
    super();
    this.link = new Link(deps.entry.title, deps.program, {
      onUpdate: (notification) => this.hear(notification),
      onPermission: async (request) =>
        this.state?.narrator.askPermission(request) ?? { outcome: { outcome: "cancelled" } },
      onStrayLine: (line) => this.onStrayLine(line),
    });
    this.started = this.start();
    // Whoever needs the agent next gets the failure.
    this.started.catch(() => {});
  }

  get closed(): Promise<void> {
    return this.link.closed;
  }

  /** Its plan mode holds back its own edits, and Tandem's file tools have taken their place. */
  objectionTo(tool: string): string | undefined {
    const isPlanning = this.controls.options.some(({ category, value }) => category === "mode" && value === "plan");
    if (!isPlanning || (tool !== "file_write" && tool !== "file_edit")) return undefined;
    return "You are in plan mode, so nothing was written. Give your plan, and let the person change the mode.";
  }

  /** Which of the conversation's images it is to get. */
  imagesOf(task: Task): { choice: ImageChoice; source: ImageSource | undefined } {
    const choice = new ImageChoice(task, `agent/${this.deps.entry.name}`);
    return { choice, source: this.takesImages ? choice.source : undefined };
  }

  noteToolServer(): void {
    this.hasToolServer = true;
    this.emit("change");
  }

  /** Resumes the state that the agent had, if it can, and otherwise makes a new one. Then sets the `chosen` options. */
  open(earlierId: string | undefined, chosen: Record<string, string>): Promise<AgentState> {
    this.opened ??= this.openState(earlierId, chosen);
    return this.opened;
  }

  prompt(sessionId: string, texts: Content[]): Promise<acp.PromptResponse> {
    return this.link.request(METHODS.session.prompt, { sessionId, prompt: blocksOf(texts) });
  }

  /** Adds to the turn that is under way. Returns whether the agent has taken it. */
  async steer(sessionId: string, texts: Content[]): Promise<boolean> {
    try {
      return INJECTED.safeParse(await this.link.steer(sessionId, blocksOf(texts), this.deps.deadlines.open)).success;
    } catch (error) {
      if (error instanceof acp.RequestError) return false;
      throw error;
    }
  }

  cancel(sessionId: string): void {
    this.link.cancel(sessionId);
  }

  /** Sets a mode or a model of the conversation that is open. */
  async choose(id: string, value: string): Promise<void> {
    const isOffered = this.controls.options.some(
      (one) => one.id === id && one.choices.some((choice) => choice.value === value),
    );
    if (!this.state || !isOffered) throw new Problem(`${this.deps.entry.title} no longer offers that.`);
    await this.setOption(this.state.handover.stateId, id, value);
  }

  /** Has the agent sign in by itself or, if that takes a terminal, returns how. */
  async signIn(methodId: string): Promise<SignIn["terminal"]> {
    await this.started;
    const method = this.signIns.find(({ id }) => id === methodId);
    if (!method) throw new Problem(`${this.deps.entry.title} no longer offers that way to sign in.`);
    if (!method.terminal) await this.link.request(METHODS.authenticate, { methodId }, this.deps.deadlines.signIn);
    return method.terminal;
  }

  /** A turn that is under way ends with the `reason`. */
  close(reason?: AgentUnavailable): Promise<void> {
    return this.link.close(reason);
  }

  private async setOption(sessionId: string, id: string, value: string): Promise<void> {
    const { link } = this;
    const deadline = this.deps.deadlines.open;
    if (id === PLAIN_MODE) await link.request(METHODS.session.setMode, { sessionId, modeId: value }, deadline);
    else if (id === PLAIN_MODEL) await link.setModel(sessionId, value, deadline);
    else {
      const answer = await link.request(METHODS.session.setConfigOption, { sessionId, configId: id, value }, deadline);
      if (answer?.configOptions) return this.replaceOptions(answer);
    }
    this.showValue((option) => option.id === id, value);
  }

  private onStrayLine(line: string): void {
    const { entry, deadlines } = this.deps;
    this.warnings.push(describeStrayLine(entry.title, line));
    this.emit("change");
    setTimeout(() => this.hasAnswered || this.link.giveUp("gave no answer."), deadlines.afterStrayLine).unref();
  }

  private async start(): Promise<acp.AgentCapabilities> {
    const { entry, version, deadlines } = this.deps;
    const request = {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: "tandem", title: "Tandem", version },
      clientCapabilities: { auth: { terminal: true } },
    };
    const answer = await this.link.request(METHODS.initialize, request, deadlines.start);
    this.hasAnswered = true;
    if (answer?.protocolVersion !== acp.PROTOCOL_VERSION)
      throw new LinkLost(
        `${entry.title} speaks version ${answer?.protocolVersion} of the Agent Client Protocol, and Tandem version ${acp.PROTOCOL_VERSION}. Update the older of the two.`,
      );
    this.takesSteering = STEERS.safeParse(answer._meta).success;
    this.signIns = signInsOf(entry, answer.authMethods ?? []);
    return answer.agentCapabilities ?? {};
  }

  private async openState(earlierId: string | undefined, chosen: Record<string, string>): Promise<AgentState> {
    const { entry, folder, toolNames } = this.deps;
    const capabilities = await this.started;
    this.takesInstructions = Boolean(capabilities.sessionCapabilities?.systemPrompt);
    this.takesImages = Boolean(capabilities.promptCapabilities?.image);
    const answer =
      (earlierId && (await this.resume(earlierId, capabilities))) || (await this.request(METHODS.session.new));
    const stateId = answer.sessionId;
    if (typeof stateId !== "string") throw new LinkLost(`${entry.title} opened a conversation, and gave it no id.`);
    this.replaceOptions(answer);
    for (const [id, value] of Object.entries(chosen)) await this.restoreOption(stateId, id, value);
    const handover = { agent: entry.name, stateId, folder };
    const narrator = new Narrator(entry, { origin: originOf(handover) }, toolNames);
    this.state = { handover, narrator: narrator.on("event", (event) => this.emit("event", event)) };
    return this.state;
  }

  private async resume(
    sessionId: string,
    capabilities: acp.AgentCapabilities,
  ): Promise<{ sessionId: string } | undefined> {
    const { resume, load } = METHODS.session;
    // A load sends the whole conversation again, which Tandem has and passes over.
    const method = capabilities.sessionCapabilities?.resume ? resume : capabilities.loadSession && load;
    try {
      return method ? { ...(await this.request(method, { sessionId })), sessionId } : undefined;
    } catch (error) {
      if (error instanceof acp.RequestError && !isSignedOut(error)) return undefined;
      throw error;
    }
  }

  private async request(
    method: typeof METHODS.session.new | typeof METHODS.session.load | typeof METHODS.session.resume,
    more?: { sessionId: string },
  ): Promise<Record<string, unknown>> {
    const { folder, harness, server, deadlines } = this.deps;
    const env = Object.entries(server.env).map(([name, value]) => ({ name, value }));
    const content = [{ type: "text" as const, text: INSTRUCTIONS }];
    const params = {
      ...more,
      cwd: folder,
      mcpServers: harness.hasServer ? [] : [{ ...server, name: "tandem", env }],
      ...(this.takesInstructions && { systemPrompt: { mode: "append", content } }),
      _meta: harness.meta,
    };
    return { ...(await this.link.request(method, params, deadlines.open)) };
  }

  private async restoreOption(stateId: string, id: string, value: string): Promise<void> {
    const option = this.controls.options.find((one) => one.id === id);
    if (!option || option.value === value) return;
    try {
      await this.setOption(stateId, id, value);
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      this.warnings.push(
        `${this.deps.entry.title} no longer takes “${value}” for ${option.name}, and uses “${option.value}”.`,
      );
    }
  }

  private hear({ sessionId, update }: acp.SessionNotification): void {
    if (this.state && sessionId !== this.state.handover.stateId) return;
    this.emit("activity");
    const mode = this.controls.options.find(({ category }) => category === "mode");
    if (update.sessionUpdate === "available_commands_update")
      this.show({ commands: commandsIn(update.availableCommands) });
    else if (update.sessionUpdate === "config_option_update") this.replaceOptions(update);
    else if (update.sessionUpdate === "current_mode_update")
      this.showValue(
        ({ choices, category }) => category === "mode" && choices.some(({ value }) => value === update.currentModeId),
        update.currentModeId,
      );
    else this.state?.narrator.hear(update);
    if (this.state && mode && this.controls.options.some(({ id, value }) => id === mode.id && value !== mode.value))
      this.emit("mode-left", mode.id);
  }

  private replaceOptions(answer: unknown): void {
    this.show({ options: withNewOptions(this.controls.options, optionsIn(answer, this.deps.entry.known)) });
  }

  private showValue(isMeant: (option: AgentOption) => boolean, value: string): void {
    this.show({ options: this.controls.options.map((option) => (isMeant(option) ? { ...option, value } : option)) });
  }

  private show(changes: Partial<AgentControls>): void {
    this.controls = { ...this.controls, ...changes };
    this.emit("change");
  }
}
