/** The calls that are waiting on a command, by their rows, so that the person can end one. */
export class Waits {
  private readonly open = new Map<string, AbortController>();

  begin(itemId: string): { stopped: AbortSignal; end(): void } {
    const controller = new AbortController();
    this.open.set(itemId, controller);
    return { stopped: controller.signal, end: () => void this.open.delete(itemId) };
  }

  /** The call returns "running", and its command goes on. */
  stop(itemId: string): void {
    this.open.get(itemId)?.abort();
  }
}
