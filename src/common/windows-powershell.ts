/**
 * The environment for Windows PowerShell. If Tandem was started from PowerShell 7, the module path leads to that one's
 * PSReadLine and cmdlets, which do not load. Without the variable, Windows PowerShell takes it from the registry.
 */
export function forWindowsPowerShell<Value>(env: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.toUpperCase() !== "PSMODULEPATH"));
}
