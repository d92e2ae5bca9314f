/** Each keeps a process, a sandbox and a scrollback. */
export const MAX_IDLE_SHELLS = 8;

/** Picks the shells to close when too many are idle, by when each was last used. It knows them by conversation. */
export class IdleShells {
  private readonly order = new Set<string>();
  private readonly holds = new Set<{ conversationId: string }>();

  /** The longest unused beyond the limit, of those that are neither busy nor held. */
  surplus(isBusy: (conversationId: string) => boolean): string[] {
    const held = new Set([...this.holds].map(({ conversationId }) => conversationId));
    return [...this.order].filter((id) => !held.has(id) && !isBusy(id)).slice(0, -MAX_IDLE_SHELLS);
  }

  touch(conversationId: string): void {
    this.order.delete(conversationId);
    this.order.add(conversationId);
  }

  forget(conversationId: string): void {
    this.order.delete(conversationId);
  }

  /** A shell looks idle while its command waits for a card. */
  async holding<T>(conversationId: string, task: () => Promise<T>): Promise<T> {
    const hold = { conversationId };
    this.holds.add(hold);
    try {
      return await task();
    } finally {
      this.holds.delete(hold);
    }
  }
}
