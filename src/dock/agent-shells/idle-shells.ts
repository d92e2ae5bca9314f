/** In which order the conversations' shells were last used, and which of them a call is counting on. */
export class Uses {
  private readonly order = new Set<string>();
  private readonly holds = new Set<{ conversationId: string }>();

  /** Without those that are held. */
  get oldestFirst(): string[] {
    const held = new Set([...this.holds].map(({ conversationId }) => conversationId));
    return [...this.order].filter((id) => !held.has(id));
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
