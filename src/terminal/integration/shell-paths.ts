import { tmpdir } from "node:os";
import { win32 } from "node:path";

/** Between a path as the host spells it and as a shell does. */
export interface ShellPaths {
  toShell(path: string): string;
  fromShell(path: string): string;
}

export const SAME_PATHS: ShellPaths = { toShell: (path) => path, fromShell: (path) => path };

/**
 * Git Bash takes `C:/Users`, where a backslash would escape the next character. It reports `/c/Users`, has the
 * person's temporary folder at `/tmp`, and Git's own folder at `/`.
 */
export function gitBashPaths(program: string, temporaryFolder = tmpdir()): ShellPaths {
  const root = win32.dirname(program).replace(/(?:[\\/]usr)?[\\/]bin$/i, "");
  return {
    toShell: (path) => path.replaceAll("\\", "/"),
    fromShell(path) {
      const [, drive, onDrive = ""] = /^(?:\/cygdrive)?\/([a-z])(\/.*)?$/is.exec(path) ?? [];
      if (drive) return win32.join(`${drive.toUpperCase()}:\\`, onDrive);
      if (/^\/tmp(?:\/|$)/.test(path)) return win32.join(temporaryFolder, path.slice("/tmp".length));
      if (/^\/(?!\/)/.test(path)) return win32.join(root, path.slice(1).replace(/^bin(?=\/|$)/, "usr/bin"));
      return win32.normalize(path);
    },
  };
}
