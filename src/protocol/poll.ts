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
