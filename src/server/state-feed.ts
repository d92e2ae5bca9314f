import { EventEmitter } from "node:events";
import { homedir } from "node:os";
import type { AppState, StateUpdate } from "../protocol/calls.ts";
import type { Conversation, ConversationInfo } from "../protocol/conversations.ts";
import { allTerminals, type DockState } from "../protocol/terminals.ts";
import type { Deps } from "./deps.ts";

const GATHER_MS = 25;
/** A program can take over a terminal, turn echo off or end in the background without printing anything. */
const RUNNING_POLL_MS = 500;

type Key = keyof AppState;

function idsToPoll(dock: DockState): string[] {
  return allTerminals(dock)
    .filter(({ activity, occupied }) => occupied || ["running", "unknown", "starting"].includes(activity.kind))
    .map(({ id }) => id);
}

/** Gathers the host's changes into updates of `AppState`, and sends only the parts that differ. */
export class StateFeed extends EventEmitter<{ update: [StateUpdate]; stale: [] }> {
  private readonly readers: { [K in Key]: () => AppState[K] };
  private readonly stale = new Set<Key>();
  private readonly staleConversations = new Set<string>();
  private readonly staleTerminals = new Set<string>();
  /** Undefined when all of it has to be described afresh. */
  private dockState: DockState | undefined;
  private readonly sent = new Map<Key, string>();
  private gather: NodeJS.Timeout | undefined;
  private poll: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(private readonly deps: Deps) {
    super();
    const { settings, dock, access, conversations, models, agents, turns } = deps;
    this.setMaxListeners(0);
    this.readers = {
      home: homedir,
      defaultFolder: () => dock.shells.folderFor({ folder: null }),
      settings: () => settings.state,
      model: () => models.status,
      defaultChoice: () => models.defaultChoice,
      agents: () => agents.programs.offers,
      agentControls: () => agents.controls,
      storageProblem: () => conversations.storageProblem,
      conversations: () => conversations.all.map((one) => this.describe(one)),
      approvals: () => access.approvals.all,
      watches: () => access.watches.all,
      dock: () => this.describeDock(),
    };
    settings.on("change", () =>
      this.invalidate("settings", "model", "defaultChoice", "agents", "defaultFolder", "dock"),
    );
    const onConversation = (id: string): void => {
      this.staleConversations.add(id);
      this.invalidate("dock");
    };
    conversations.on("change", onConversation).on("storageProblem", () => this.invalidate("storageProblem"));
    turns.on("change", onConversation).on("usage", onConversation).inbox.on("change", onConversation);
    models.on("change", () => this.invalidate("model", "defaultChoice"));
    agents.on("change", () => this.invalidate("agentControls"));
    access.approvals.on("change", () => this.invalidate("approvals"));
    access.watches.on("change", () => this.invalidate("watches"));
    dock.on("change", (terminalId) => (terminalId ? this.invalidateTerminal(terminalId) : this.invalidate("dock")));
  }

  /** Everything, for a window that has just connected. */
  wholeState(): AppState {
    this.sent.clear();
    this.invalidate("dock");
    return Object.fromEntries(Object.entries(this.readers).map(([key, read]) => [key, read()])) as unknown as AppState;
  }

  /** Sends what has changed now, so that a call's effects arrive before its reply. */
  flush(): void {
    clearTimeout(this.gather);
    this.gather = undefined;
    const keys = [...this.stale];
    this.stale.clear();
    const conversationChanges = this.takeConversationChanges();
    if (this.listenerCount("update") === 0) return;
    const current: Partial<AppState> = Object.fromEntries(keys.map((key) => [key, this.readers[key]()]));
    const changed = keys.filter((key) => {
      const json = JSON.stringify(current[key]);
      return json !== this.sent.get(key) && this.sent.set(key, json);
    });
    if (changed.length > 0 || conversationChanges)
      this.emit("update", { ...Object.fromEntries(changed.map((key) => [key, current[key]])), conversationChanges });
    if (current.dock && idsToPoll(current.dock).length > 0)
      this.poll ??= setTimeout(() => this.pollDock(), RUNNING_POLL_MS);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.gather);
    clearTimeout(this.poll);
  }

  private describe(conversation: Conversation): ConversationInfo {
    const { turns } = this.deps;
    const queued = turns.inbox.messages(conversation.id);
    const work = { working: turns.isWorking(conversation.id), turn: turns.latest.get(conversation.id) };
    return { ...conversation, ...work, ...(queued.length > 0 && { queued }) };
  }

  private describeDock(): DockState {
    const { dock } = this.deps;
    this.dockState = this.dockState ? dock.stateSince(this.dockState, this.staleTerminals) : dock.state;
    this.staleTerminals.clear();
    return this.dockState;
  }

  private pollDock(): void {
    this.poll = undefined;
    for (const id of this.dockState ? idsToPoll(this.dockState) : []) this.invalidateTerminal(id);
  }

  private takeConversationChanges(): StateUpdate["conversationChanges"] {
    const { conversations } = this.deps;
    const ids = [...this.staleConversations];
    this.staleConversations.clear();
    if (ids.length === 0) return undefined;
    return {
      changed: ids.filter((id) => conversations.has(id)).map((id) => this.describe(conversations.get(id))),
      deleted: ids.filter((id) => !conversations.has(id)),
    };
  }

  private invalidateTerminal(id: string): void {
    this.staleTerminals.add(id);
    this.schedule(["dock"]);
  }

  private invalidate(...keys: Key[]): void {
    if (keys.includes("dock")) this.dockState = undefined;
    this.schedule(keys);
  }

  private schedule(keys: Key[]): void {
    if (this.disposed) return;
    for (const key of keys) this.stale.add(key);
    this.emit("stale");
    this.gather ??= setTimeout(() => this.flush(), GATHER_MS).unref();
  }
}
