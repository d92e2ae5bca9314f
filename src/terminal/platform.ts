import { gitBashPaths, SAME_PATHS, type ShellPaths } from "./integration/shell-paths.ts";
import { POWERSHELL_LOAD_KEYS } from "./prompt/keys.ts";
import type { OpenPty } from "./pty/pty.ts";
import { UnixPty } from "./pty/unix-pty.ts";
import { openWindowsPty } from "./pty/windows-pty.ts";

/** What a terminal does differently from one system to the next. */
export interface TerminalPlatform {
  /** Decides where shells are looked for. */
  system: NodeJS.Platform;
  openPty: OpenPty;
  /** Whether a terminal's mode, its session and the processes in it can be seen. */
  isTransparent: boolean;
  /** Whether a shell can wait at a named pipe. If not, its gate is a plain file. */
  hasPipes: boolean;
  /** How the bash, zsh or fish at `program` spells paths. */
  posixPaths(program: string): ShellPaths;
  powerShellLoadKey: string;
  /** Terminals on macOS start login shells, and people's files there rely on it. */
  startsLoginShells: boolean;
}

export function terminalPlatform(system: NodeJS.Platform = process.platform): TerminalPlatform {
  if (system === "win32")
    return {
      system,
      openPty: openWindowsPty,
      isTransparent: false,
      hasPipes: false,
      posixPaths: gitBashPaths,
      powerShellLoadKey: POWERSHELL_LOAD_KEYS.windows,
      startsLoginShells: false,
    };
  return {
    system,
    openPty: (launch, size, listener) => new UnixPty(launch, size, listener),
    isTransparent: true,
    hasPipes: true,
    posixPaths: () => SAME_PATHS,
    powerShellLoadKey: POWERSHELL_LOAD_KEYS.posix,
    startsLoginShells: system === "darwin",
  };
}
