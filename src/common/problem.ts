/** A fault that the person can mend. Its message is shown as it is; any other error is a bug. */
export class Problem extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a look at something that may be missing, unreadable or malformed, where the reason makes no difference. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
