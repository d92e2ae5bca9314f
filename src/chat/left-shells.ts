import type { Dock } from "../dock/dock.ts";
import type { Conversations } from "./conversations.ts";
import type { Turns } from "./turns.ts";

/** Of those that run only a command whose caller has gone. */
export const MAX_LEFT_COMMANDS = 8;
/** With those that have a background tab, which was meant to run on. */
const MAX_LEFT_SHELLS = 32;
/** A job's end is not announced. */
const POLL_MS = 500;

/** The shells of outside agents that have gone. Each is closed when its work ends, unless the person takes it up. */
export class LeftShells {
  /** By conversation, the oldest first: how often the person had typed in its terminals when the agent left. */
  private readonly strokesAtLeaving = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: { conversations: Conversations; turns: Turns; dock: Dock }) {
    deps.turns.on("change", (id) => deps.turns.isWorking(id) && this.strokesAtLeaving.delete(id));
  }

  /** Call once the agent's calls have all returned. */
  add(conversationId: string): void {
    const isPersons = this.deps.dock.shells
      .terminalsOf(conversationId)
      .some(
        ({ activity }) => activity.kind === "typing" || (activity.kind === "running" && activity.owner === "person"),
      );
    if (isPersons || this.deps.turns.isWorking(conversationId)) return;
    this.strokesAtLeaving.set(conversationId, this.strokesIn(conversationId));
    this.sweep();
  }

  dispose(): void {
    this.strokesAtLeaving.clear();
    clearTimeout(this.timer);
  }

  private strokesIn(conversationId: string): number {
    const terminals = this.deps.dock.shells.terminalsOf(conversationId);
    return terminals.reduce((sum, { strokes }) => sum + strokes, 0);
  }

  private sweep(): void {
    const { shells } = this.deps.dock;
    for (const [id, strokes] of this.strokesAtLeaving) {
      if (this.strokesIn(id) > strokes) this.strokesAtLeaving.delete(id);
      else if (!shells.isInUse(id)) this.close(id);
    }
    const withoutTabs = [...this.strokesAtLeaving.keys()].filter((id) => !shells.background.isInUse(id));
    for (const id of withoutTabs.slice(0, -MAX_LEFT_COMMANDS)) this.evict(id, MAX_LEFT_COMMANDS);
    for (const id of [...this.strokesAtLeaving.keys()].slice(0, -MAX_LEFT_SHELLS)) this.evict(id, MAX_LEFT_SHELLS);
    clearTimeout(this.timer);
    if (this.strokesAtLeaving.size > 0) this.timer = setTimeout(() => this.sweep(), POLL_MS).unref();
  }

  private evict(conversationId: string, limit: number): void {
    const { conversations } = this.deps;
    this.close(conversationId);
    if (!conversations.canLoad(conversationId)) return;
    const text = `Tandem closed this shell and ended what ran in it. Its agent had gone, and ${limit} newer shells were left running in the same way.`;
    conversations.transcript(conversationId).addNotice({ cause: "interrupted", text });
  }

  private close(conversationId: string): void {
    this.strokesAtLeaving.delete(conversationId);
    void this.deps.dock.shells.close(conversationId);
  }
}
