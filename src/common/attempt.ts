/** For a look at something that may be missing, unreadable or malformed, where the reason makes no difference. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
