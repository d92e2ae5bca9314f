import { Queues } from "../common/queues.ts";
import type { AgentShell, Workplace } from "../dock/agent-shells/agent-shell.ts";
import { TMUX_PREFIX } from "../dock/tmux.ts";
import type { Snapshot } from "../protocol/conversations.ts";
import type { CommandResult, ListResult, ReadResult } from "../protocol/results.ts";
import type { SettingKey } from "../protocol/settings.ts";
import { AgentCommand } from "../terminal/command/command.ts";
import { AGENT_TERMINAL, type Caller } from "./caller.ts";
import { FAILED_START_SECONDS, startInBackground } from "./commands/background.ts";
import { sendToOwnCommand, startInOwnShell } from "./commands/own-shells.ts";
import { sendToSharedTab } from "./commands/shared-send.ts";
import { startInSharedTab } from "./commands/shared-tabs.ts";
import type { Input } from "./commands/strokes.ts";
import { type AccessParts, mayReadTmux, newMasker } from "./deps.ts";
import { Files } from "./files/files.ts";
import { MASK } from "./masking/masker.ts";
import { pageOfLines, pageOfOutput } from "./results/excerpts.ts";
import { type Following, followCommand } from "./results/follow.ts";
import { HIDDEN_INPUT, type Refusal, refuseCommand, refuseRead } from "./results/refusals.ts";
import { takeSnapshot } from "./results/snapshot.ts";
import { Unattended } from "./results/unattended.ts";
import { listTabs, reach } from "./targets.ts";

export interface ReadRequest {
  terminal: string;
  lines: number;
  skip: number;
  commandId?: string;
  offset: number;
}

const HIDDEN: ReadResult = { status: "hidden_input", text: "", message: HIDDEN_INPUT };

/** A model that copies masked text back would write the mask over the real secret. */
function objectToMask(text: string): Refusal | undefined {
  return text.includes(MASK) ? { kind: "contains-mask" } : undefined;
}

/** A shell's notices may hold the cause of these. */
const START_FAULTS = new Set<Refusal["kind"]>(["exited", "shell-ended", "no-integration", "no-editor", "starting"]);

function withNotices(result: CommandResult, shell: AgentShell | undefined): CommandResult {
  const message = [...(shell?.notices.splice(0) ?? []), result.message ?? ""].join(" ").trim();
  return message ? { ...result, message } : result;
}

const REFUSING_SETTINGS: Partial<Record<Refusal["kind"], SettingKey>> = {
  disabled: "codeExecution.enabled",
  "nobody-to-ask": "codeExecution.approvalMode",
  "tmux-off": "codeExecution.terminalAccess",
};

/** A setting that cannot be read takes its strictest value. The cause is then that fault, and no choice of the person's. */
function blameSettings({ settings }: AccessParts, refusal: Refusal): Refusal {
  const key = REFUSING_SETTINGS[refusal.kind];
  const fault = key && settings.faultOf?.(key);
  return fault ? { kind: "problem", message: `${fault} Nothing was done. Ask the person to mend that file.` } : refusal;
}

/** An agent's only door to any terminal or file. Nothing outside this folder decides what it may read, type or write. */
export class Access {
  readonly files: Files;
  readonly unattended: Unattended;
  private readonly queues = new Queues();

  constructor(private readonly parts: AccessParts) {
    this.files = new Files(parts);
    this.unattended = new Unattended(parts);
  }

  async list({ conversation }: Caller): Promise<ListResult> {
    const panes = mayReadTmux(this.parts) ? await this.parts.tmux.panes() : [];
    const terminals = listTabs(this.parts, conversation);
    if (mayReadTmux(this.parts))
      for (const { id, name, cwd } of panes) terminals.push({ id, name, cwd, access: "read" });
    return { terminals };
  }

  async read({ conversation }: Caller, request: ReadRequest): Promise<ReadResult> {
    if (request.terminal.startsWith(TMUX_PREFIX)) return this.readPane(request);
    const target = reach(this.parts, conversation.id, request.terminal);
    if ("kind" in target) {
      const listed = this.findListed(conversation, request.terminal);
      return { ...this.refuseRead(target), ...(listed && { name: listed.name }) };
    }
    const { terminal, name } = target;
    if (terminal.foreground.isAtHiddenInput) return { ...HIDDEN, name };
    const { commandId } = request;
    const command = commandId === undefined ? undefined : terminal.session.commands.find(commandId);
    if (commandId !== undefined && !command) return { ...refuseRead({ kind: "unknown-command", id: commandId }), name };
    this.parts.signs.showRead(terminal);
    const masker = newMasker(this.parts);
    return {
      name,
      ...(command
        ? pageOfOutput(command, request.offset, masker)
        : pageOfLines(terminal.screen.lines(), request, masker)),
    };
  }

  /** What would go with a message from this terminal now, if anything may. */
  snapshot(conversationId: string, terminalId: string): Snapshot | undefined {
    if (!this.parts.settings.values["terminal.attachContext"]) return undefined;
    const isOwn = this.parts.shells.all.get(conversationId)?.terminal.id === terminalId;
    const target = reach(this.parts, conversationId, isOwn ? AGENT_TERMINAL : terminalId);
    return "kind" in target || target.terminal.foreground.isAtHiddenInput
      ? undefined
      : takeSnapshot(target, newMasker(this.parts), conversationId);
  }

  execute(caller: Caller, text: string, waitSeconds: number): Promise<CommandResult> {
    return this.enqueue(caller, text, startInOwnShell, { waitSeconds });
  }

  executeInBackground(caller: Caller, text: string, waitSeconds?: number): Promise<CommandResult> {
    const patience = { waitSeconds: waitSeconds ?? FAILED_START_SECONDS, leavesOutput: !waitSeconds };
    return this.enqueue(caller, text, startInBackground, patience);
  }

  /** Calls that overlap run in order. */
  private enqueue(
    caller: Caller,
    text: string,
    start: typeof startInOwnShell,
    patience: Pick<Following, "waitSeconds" | "leavesOutput">,
  ): Promise<CommandResult> {
    const { id } = caller.conversation;
    const run = async (): Promise<CommandResult> => {
      this.files.seen.beforeTyping(caller);
      const started = objectToMask(text) ?? (await start(this.parts, caller, text));
      if (!("kind" in started))
        return withNotices(await this.follow(caller, { ...started, ...patience }), started.target.shell);
      const shell = START_FAULTS.has(started.kind) ? this.parts.shells.all.get(id) : undefined;
      return withNotices(this.refuse(caller, started), shell);
    };
    return this.queues.add(id, () => this.parts.shells.uses.holding(id, run));
  }

  async run(caller: Caller, terminalId: string, text: string, waitSeconds: number): Promise<CommandResult> {
    if (terminalId === AGENT_TERMINAL) return this.execute(caller, text, waitSeconds);
    const target = reach(this.parts, caller.conversation.id, terminalId);
    if (!("grant" in target))
      return this.refuse(caller, "kind" in target ? target : { kind: "background-run" }, terminalId);
    this.files.seen.beforeTyping(caller);
    const command = objectToMask(text) ?? (await startInSharedTab(this.parts, caller, target, text));
    if (!(command instanceof AgentCommand)) return this.refuse(caller, command, terminalId, target.name);
    command.conversationId = caller.conversation.id;
    return this.follow(caller, { target, command, waitSeconds });
  }

  async wait(caller: Caller, terminalId: string, waitSeconds: number, until?: string): Promise<CommandResult> {
    const target = reach(this.parts, caller.conversation.id, terminalId);
    if ("kind" in target) return this.refuse(caller, target, terminalId);
    const command = target.terminal.session.commands.latest;
    if (!command || ("grant" in target && command.conversationId !== caller.conversation.id)) {
      return this.refuse(caller, { kind: "no-command" }, terminalId);
    }
    return this.follow(caller, { target, command, waitSeconds, until });
  }

  async send(caller: Caller, terminalId: string, input: Input, waitSeconds: number): Promise<CommandResult> {
    const { parts } = this;
    const target = reach(parts, caller.conversation.id, terminalId);
    if ("kind" in target) return this.refuse(caller, target, terminalId);
    this.files.seen.beforeTyping(caller);
    const command =
      objectToMask(input.text) ??
      (await ("grant" in target
        ? sendToSharedTab(parts, caller, target, input)
        : sendToOwnCommand(parts, caller, target, input)));
    if (!(command instanceof AgentCommand)) return this.refuse(caller, command, terminalId, target.name);
    command.conversationId = caller.conversation.id;
    return this.follow(caller, { target, command, waitSeconds, awaitsNextPrompt: "grant" in target });
  }

  private findListed(conversation: Workplace, terminalId: string): ListResult["terminals"][number] | undefined {
    return listTabs(this.parts, conversation).find(({ id }) => id === terminalId);
  }

  private refuseRead(refusal: Refusal): ReadResult {
    return refuseRead(blameSettings(this.parts, refusal));
  }

  /** `earlierName` stands in if the tab has been closed meanwhile. */
  private refuse(caller: Caller, refusal: Refusal, terminalId = AGENT_TERMINAL, earlierName?: string): CommandResult {
    const { cwd = "", name = earlierName } = this.findListed(caller.conversation, terminalId) ?? {};
    const masked =
      "command" in refusal ? { ...refusal, command: newMasker(this.parts).text(refusal.command) } : refusal;
    const result = refuseCommand(blameSettings(this.parts, masked), terminalId, cwd);
    return name === undefined || terminalId === AGENT_TERMINAL ? result : { ...result, name };
  }

  private async follow(caller: Caller, following: Following): Promise<CommandResult> {
    const { target, command } = following;
    const result = await followCommand(this.parts, caller, following).finally(() => {
      this.unattended.watch(caller.conversation.id, target, command);
      this.files.seen.afterFollowing(caller, target.terminal, command);
    });
    if (!result) return this.refuse(caller, { kind: "sharing-ended", typed: true }, target.id, target.name);
    if ("grant" in target && result.output) this.parts.signs.showRead(target.terminal);
    return result;
  }

  private async readPane(request: ReadRequest): Promise<ReadResult> {
    const { tmux } = this.parts;
    const pane = mayReadTmux(this.parts) ? (await tmux.panes()).find(({ id }) => id === request.terminal) : undefined;
    const lines = pane && (await tmux.capture(pane));
    if (!mayReadTmux(this.parts)) return this.refuseRead({ kind: "tmux-off" });
    if (!pane || !lines) return refuseRead({ kind: "unknown-terminal", id: request.terminal });
    return { name: pane.name, ...(lines === "hidden" ? HIDDEN : pageOfLines(lines, request, newMasker(this.parts))) };
  }
}
