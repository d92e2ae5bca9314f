import { join } from "node:path";
import type { Dock } from "../dock/dock.ts";
import { TMUX_PREFIX } from "../dock/tmux.ts";
import type { CommandAttachment } from "../protocol/attachments.ts";
import type { Snapshot } from "../protocol/conversations.ts";
import type { PathResult } from "../protocol/reach.ts";
import type { CommandResult, ListResult, ReadResult, ShareResult } from "../protocol/results.ts";
import { Command, type Terminal } from "../terminal/terminal.ts";
import { Approvals } from "./approvals.ts";
import { AGENT_TERMINAL, type Caller } from "./caller.ts";
import { tellOfEdit } from "./commands/cards.ts";
import { NEW_TERMINAL, NewTabs } from "./commands/new-tabs.ts";
import { OwnShells } from "./commands/own-shells.ts";
import { type Input, sendToOwnCommand } from "./commands/sending.ts";
import { sendToSharedTab, startInSharedTab } from "./commands/shared-tabs.ts";
import { objectionTo } from "./decide.ts";
import { type AccessDeps, type Call, newMasker } from "./deps.ts";
import { AgentSetUps } from "./files/agent-set-ups.ts";
import { FileRules } from "./files/file-rules.ts";
import { Files } from "./files/files.ts";
import { TemporaryFiles } from "./files/pinned-file.ts";
import { ProjectNotes } from "./files/project-notes.ts";
import { SeenFiles, SeenLog } from "./files/seen-files.ts";
import { OwnActions } from "./own-actions.ts";
import { type PathRequest, requestPath } from "./path-requests.ts";
import { fitExcerpt, pageOfLines, pageOfOutput } from "./results/excerpts.ts";
import { type Following, followCommand } from "./results/follow.ts";
import { quoteCommand } from "./results/quoted-command.ts";
import { HIDDEN_INPUT, type Refusal, refuseCommand, refuseRead } from "./results/refusals.ts";
import { takeSnapshot } from "./results/snapshot.ts";
import { Told } from "./results/told.ts";
import { Unattended } from "./results/unattended.ts";
import { FileSearch } from "./search/file-search.ts";
import { requestTab, type TabRequest } from "./tab-requests.ts";
import { describeWork, listTabs, reach } from "./targets.ts";
import { chooseAwaited } from "./watching/awaited.ts";
import { requestWatch } from "./watching/request.ts";
import { Waits } from "./watching/waits.ts";
import { Watches } from "./watching/watches.ts";

export { putAtPrompt } from "./commands/put-at-prompt.ts";

export { describeChange } from "./files/diff.ts";

export interface AccessOptions {
  /** Without one, whatever needs approval is refused. */
  hasWindow: boolean;
  /** For what the file tools have to remember beyond this run. */
  recordsFolder?: string;
}

export interface ReadRequest {
  terminal: string;
  lines: number;
  skip: number;
  commandId?: string;
  offset: number;
  /** Only the person will see it, so the tab shows no read. */
  isPreview?: boolean;
}

const HIDDEN: ReadResult = { status: "hidden_input", text: "", message: HIDDEN_INPUT };

/** An agent's only door to any terminal or file. Nothing outside this folder decides what it may read, type or write. */
export class Access {
  readonly ownShells: OwnShells;
  readonly files: Files;
  readonly search: FileSearch;
  readonly notes: ProjectNotes;
  readonly ownActions: OwnActions;
  readonly agentSetUps: AgentSetUps;
  readonly approvals: Approvals;
  readonly unattended: Unattended;
  readonly waits = new Waits();
  readonly watches: Watches;
  readonly placeOf: FileRules["placeOf"];
  private readonly deps: AccessDeps;
  private readonly newTabs: NewTabs;
  private readonly fileRules: FileRules;

  constructor(dock: Dock, { hasWindow, recordsFolder = join(dock.places.runFolder, "files") }: AccessOptions) {
    const { settings, shells, tabs, indicators, tmux, places } = dock;
    const told = new Told();
    const approvals = new Approvals(hasWindow);
    const unattended = new Unattended({ settings, indicators, told });
    const seenFiles = new SeenFiles(new SeenLog(join(recordsFolder, "seen")), { approvals, tabs });
    const { waits } = this;
    const watches = new Watches({ settings, tabs, indicators, told, unattended });
    this.watches = watches;
    this.deps = { waits, watches, settings, shells, tabs, indicators, tmux, approvals, told, unattended, seenFiles };
    this.approvals = approvals;
    this.unattended = unattended;
    this.ownShells = new OwnShells(this.deps);
    this.newTabs = new NewTabs(tabs);
    const rules = new FileRules(places, shells);
    this.placeOf = (workplace) => rules.placeOf(workplace);
    this.fileRules = rules;
    this.files = new Files(this.deps, rules, new TemporaryFiles(join(recordsFolder, "writing")));
    this.search = new FileSearch(this.deps, rules);
    this.notes = new ProjectNotes(this.deps, this.files);
    this.ownActions = new OwnActions(this.deps, rules);
    this.agentSetUps = new AgentSetUps(join(recordsFolder, "agent-set-ups"));
  }

  /** Whether an agent may still hear of a command in this tab of the person's: it is shared, or was opened for that command. */
  mayHearOf(conversationId: string, { terminalId, commandId }: { terminalId: string; commandId: string }): boolean {
    const lent = this.newTabs.find(conversationId, terminalId);
    return lent?.command.id === commandId || this.deps.tabs.grantFor(terminalId) !== undefined;
  }

  async list({ conversation }: Pick<Caller, "conversation">): Promise<ListResult> {
    const panes = this.objectToTmux() ? [] : await this.deps.tmux.panes();
    const terminals = listTabs(this.deps, conversation).map((tab) => ({
      ...tab,
      ...describeWork(this.deps, conversation.id, tab.id),
    }));
    if (!this.objectToTmux()) for (const { id, name, cwd } of panes) terminals.push({ id, name, cwd, access: "read" });
    return { terminals };
  }

  async read(
    { conversation, resultLimit }: Pick<Caller, "conversation" | "resultLimit">,
    request: ReadRequest,
  ): Promise<ReadResult> {
    if (request.terminal.startsWith(TMUX_PREFIX)) return this.readPane(request, resultLimit);
    const { deps } = this;
    const lent = this.newTabs.find(conversation.id, request.terminal);
    const isLent = lent !== undefined && lent.command.id === request.commandId;
    const target = isLent ? lent.target : reach(deps, conversation.id, request.terminal);
    if ("kind" in target) {
      const listed = listTabs(deps, conversation).find(({ id }) => id === request.terminal);
      return { ...refuseRead(deps, target), ...(listed && { name: listed.name }) };
    }
    const { terminal, name } = target;
    if (terminal.lookForHiddenInput()) return { ...HIDDEN, name };
    const { commandId: id } = request;
    const command = id === undefined ? undefined : terminal.findCaptured(id);
    if (id !== undefined && !command) return { ...refuseRead(deps, { kind: "unknown-command", id }), name };
    if (!request.isPreview) deps.indicators.showRead(terminal);
    const lines = command ? [] : terminal.lines();
    const page = fitExcerpt({ ...deps, resultLimit }, (allowance) =>
      command ? pageOfOutput(command, request.offset, allowance) : pageOfLines(lines, request, allowance),
    );
    return { name, ...page };
  }

  /** What would go with a message from this terminal now, if anything may. */
  snapshot(conversationId: string, terminalId: string): Snapshot | undefined {
    const { deps } = this;
    if (objectionTo(deps.settings, { kind: "snapshot" })) return undefined;
    const isOwn = deps.shells.all.get(conversationId)?.terminal.id === terminalId;
    const target = reach(deps, conversationId, isOwn ? AGENT_TERMINAL : terminalId);
    if ("kind" in target || target.terminal.lookForHiddenInput()) return undefined;
    return takeSnapshot(target, newMasker(deps), deps.told, conversationId);
  }

  /** Only the person's own gesture may lead here: it needs no sharing, and grants none. */
  quoteCommand(terminal: Terminal | undefined, commandId: string): CommandAttachment {
    return quoteCommand(terminal, commandId, newMasker(this.deps));
  }

  async run(
    caller: Caller,
    terminalId: string,
    text: string,
    waitSeconds: number,
    until?: string,
  ): Promise<CommandResult> {
    if (terminalId === AGENT_TERMINAL) return this.ownShells.execute(caller, text, waitSeconds, until);
    const call = { ...this.deps, ...caller };
    if (terminalId === NEW_TERMINAL) {
      call.seenFiles.beforeTyping(call);
      const started = await this.newTabs.start(call, text);
      if ("kind" in started) return refuseCommand(call, started, terminalId);
      const { target, command } = started;
      return tellOfEdit(call, await this.followTyped(call, command, { target, waitSeconds, until }), text, command);
    }
    const target = reach(call, call.conversation.id, terminalId);
    if (!("grant" in target))
      return refuseCommand(call, "kind" in target ? target : { kind: "background-run" }, terminalId);
    call.seenFiles.beforeTyping(call);
    const typed = await startInSharedTab(call, target, text);
    const result = await this.followTyped(call, typed, { target, waitSeconds, until });
    return typed instanceof Command ? tellOfEdit(call, result, text, typed) : result;
  }

  requestTab(caller: Caller, request: TabRequest): Promise<ShareResult> {
    return requestTab({ ...this.deps, ...caller }, request);
  }

  async send(caller: Caller, terminalId: string, input: Input, waitSeconds: number): Promise<CommandResult> {
    const call = { ...this.deps, ...caller };
    const target = reach(call, call.conversation.id, terminalId);
    if ("kind" in target) return refuseCommand(call, target, terminalId);
    call.seenFiles.beforeTyping(call);
    const sent = "grant" in target ? sendToSharedTab(call, target, input) : sendToOwnCommand(call, target, input);
    return this.followTyped(call, await sent, { target, waitSeconds, awaitsNextPrompt: "grant" in target });
  }

  async wait(caller: Caller, terminalId: string, waitSeconds: number, until?: string): Promise<CommandResult> {
    const call = { ...this.deps, ...caller };
    const lent = this.newTabs.find(call.conversation.id, terminalId);
    if (lent) return followCommand(call, { ...lent, waitSeconds, until });
    const target = reach(call, call.conversation.id, terminalId);
    if ("kind" in target) return refuseCommand(call, target, terminalId);
    const command = chooseAwaited(call, target);
    if (!(command instanceof Command)) return refuseCommand(call, command, terminalId);
    if (command === target.terminal.agentCommand) await call.record?.begin();
    return followCommand(call, { target, command, waitSeconds, until });
  }

  watch(caller: Caller, terminalId: string, until?: string): ReadResult {
    return requestWatch({ ...this.deps, ...caller }, terminalId, until);
  }

  requestPath(caller: Caller, request: PathRequest): Promise<PathResult> {
    return requestPath({ ...this.deps, ...caller }, this.fileRules, request);
  }

  /** Call before the dock is closed, so that the end of its commands is no news. */
  dispose(): void {
    this.watches.dispose();
    this.unattended.dispose();
  }

  private async followTyped(
    call: Call,
    typed: Command | Refusal,
    how: Omit<Following, "command">,
  ): Promise<CommandResult> {
    if (!(typed instanceof Command)) return refuseCommand(call, typed, how.target.id, how.target.name);
    call.told.of(typed, call.conversation.id).conversationId = call.conversation.id;
    return followCommand(call, { ...how, command: typed });
  }

  /** Asked again after each wait, since the setting may have changed meanwhile. */
  private objectToTmux(): Refusal | undefined {
    return objectionTo(this.deps.settings, { kind: "read-tmux" });
  }

  private async readPane(request: ReadRequest, resultLimit: Caller["resultLimit"]): Promise<ReadResult> {
    const { deps } = this;
    const pane = this.objectToTmux() ? undefined : (await deps.tmux.panes()).find(({ id }) => id === request.terminal);
    const lines = pane && (await deps.tmux.capture(pane));
    const refusal = this.objectToTmux();
    if (refusal || !pane || !lines)
      return refuseRead(deps, refusal ?? { kind: "unknown-terminal", id: request.terminal });
    if (lines === "hidden") return { name: pane.name, ...HIDDEN };
    const page = fitExcerpt({ ...deps, resultLimit }, (allowance) => pageOfLines(lines, request, allowance));
    return { name: pane.name, ...page };
  }
}
