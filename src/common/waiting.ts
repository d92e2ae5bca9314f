export interface Changing {
  on(event: "change", listener: () => void): unknown;
  off(event: "change", listener: () => void): unknown;
}

export interface Deadline {
  timeoutMs: number;
  signal: AbortSignal;
  /** For conditions that no event announces. */
  pollMs?: number;
}

/**
 * Resolves with the first value that `check` gives, or with `undefined` at the deadline or on abort.
 * `polled` is true on the clock's calls, to which costly checks should keep.
 */
export function waitFor<T>(
  source: Changing,
  check: (polled: boolean) => T | undefined,
  deadline: Deadline,
): Promise<T | undefined> {
  const { timeoutMs, signal, pollMs } = deadline;
  const found = signal.aborted ? undefined : check(false);
  if (found !== undefined || signal.aborted) return Promise.resolve(found);
  return new Promise((resolve) => {
    const finish = (value: T | undefined): void => {
      clearTimeout(timer);
      clearInterval(poll);
      source.off("change", look);
      signal.removeEventListener("abort", giveUp);
      resolve(value);
    };
    const giveUp = (): void => finish(undefined);
    const look = (polled = false): void => {
      const value = check(polled);
      if (value !== undefined) finish(value);
    };
    const timer = setTimeout(giveUp, timeoutMs);
    const poll = pollMs === undefined ? undefined : setInterval(look, pollMs, true);
    source.on("change", look);
    signal.addEventListener("abort", giveUp);
  });
}

/** Wraps a test so that it passes only once it has passed on every call for `durationMs`. */
export function sustained(durationMs: number, test: () => boolean): () => boolean {
  let since: number | undefined;
  return () => {
    since = test() ? (since ?? performance.now()) : undefined;
    return since !== undefined && performance.now() - since >= durationMs;
  };
}

/**
 * For what no event announces, such as the end of another's process. Resolves with the first truthy value that `look`
 * gives, or with `undefined` once a look at or after the deadline has found nothing.
 */
export async function poll<T>(
  look: () => T | false | undefined,
  { timeoutMs, intervalMs }: { timeoutMs: number; intervalMs: number },
): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const found = look();
    if (found) return found;
    if (performance.now() >= deadline) return undefined;
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
  }
}

/** Waits for work that cannot be cancelled, and rejects as soon as `signal` aborts. Once aborted, it starts none. */
export async function unlessAborted<T>(signal: AbortSignal, start: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    start()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
}
