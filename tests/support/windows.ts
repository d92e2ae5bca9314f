import { onTestFinished, vi } from "vitest";
import { SAME_PATHS } from "../../src/terminal/integration/shell-paths.ts";
import { type TerminalPlatform, terminalPlatform } from "../../src/terminal/platform.ts";
import { linuxProcesses } from "../../src/terminal/process/linux-processes.ts";

/**
 * Windows' choices on Linux, with node-pty's own pty where ConPTY would be, and no process to be seen. The paths stay
 * this machine's. So does PowerShell's load key, since here .NET can take Windows' for the cursor's position.
 */
export function asOnWindows(overrides: Partial<TerminalPlatform> = {}): TerminalPlatform {
  vi.spyOn(linuxProcesses, "statusOf").mockReturnValue(undefined);
  onTestFinished(() => void vi.restoreAllMocks());
  const { powerShellLoadKey } = terminalPlatform();
  return { ...terminalPlatform("win32"), posixPaths: () => SAME_PATHS, powerShellLoadKey, ...overrides };
}
