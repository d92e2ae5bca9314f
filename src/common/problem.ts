/** A fault that the person can mend. Its message is shown as it is; any other error is a bug. */
export class Problem extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
