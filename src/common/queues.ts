/** Runs the tasks that share a key one after another, whether or not the earlier ones failed. */
export class Queues {
  private readonly lasts = new Map<string, Promise<unknown>>();

  /** Those with a task under way. */
  get keys(): string[] {
    return [...this.lasts.keys()];
  }

  add<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = (this.lasts.get(key) ?? Promise.resolve()).then(task, task).finally(() => {
      if (this.lasts.get(key) === result) this.lasts.delete(key);
    });
    this.lasts.set(key, result);
    return result;
  }
}
