import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import which from "which";
import { ENTER_PROGRAM } from "../../common/own-files.ts";
import { readText } from "../paths.ts";
import { causeOf, PROBE_TIMEOUT_MS } from "../probe.ts";
import type { Mount } from "./mounts.ts";

export const ENTER_SCRIPT = fileURLToPath(ENTER_PROGRAM);
/** That script's exit code, when it ran and the kernel said no. */
const NO_LANDLOCK = 3;

export interface Bubblewrap {
  program: string;
  /** Whether Landlock can shut out abstract sockets (Linux 6.12 and later). */
  scopesSockets: boolean;
  /** Why Tandem's own scripts cannot run in there, if they cannot. */
  nodeFault: string | undefined;
}

function mountArguments(mounts: Mount[]): string[] {
  const made = mounts.flatMap((mount) => {
    if (mount.kind === "cover") return ["--tmpfs", mount.path];
    if (mount.kind === "link") return ["--symlink", mount.target, mount.path];
    return [mount.kind === "read" ? "--ro-bind-try" : "--bind", mount.source ?? mount.path, mount.path];
  });
  // Last, since the mount points below a cover are made in it.
  return [...made, ...mounts.flatMap(({ kind, path }) => (kind === "cover" ? ["--remount-ro", path] : []))];
}

/** There is no --new-session: Ctrl+C would then kill the shell, and the pty belongs to the sandbox alone. */
export function sandboxArguments(network: boolean, mounts: Mount[] = []): string[] {
  const namespaces = ["--unshare-user", "--unshare-pid", "--unshare-ipc", ...(network ? [] : ["--unshare-net"])];
  const root = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
  return [...namespaces, "--cap-drop", "ALL", "--die-with-parent", ...root, ...mountArguments(mounts)];
}

/** What to do when the system refuses it. */
export function namespaceRemedy(): string {
  const setting = (name: string): string => readText(`/proc/sys/${name}`).trim();
  if (setting("user/max_user_namespaces") === "0")
    return "User namespaces are off: raise user.max_user_namespaces with sysctl.";
  if (setting("kernel/unprivileged_userns_clone") === "0")
    return "User namespaces are off: set kernel.unprivileged_userns_clone to 1 with sysctl.";
  return "It needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows them; in a container, allow them for the container.";
}

export function findBubblewrap(env: Record<string, string>): Promise<string | null> {
  return which("bwrap", { path: env.PATH, nothrow: true });
}

/** Finds out what Tandem's own script can do in there, by trying it. */
export async function examineBubblewrap(program: string, network: boolean): Promise<Bubblewrap> {
  const args = [...sandboxArguments(network), "--", process.execPath, ENTER_SCRIPT, "--check"];
  return promisify(execFile)(program, args, { env: {}, cwd: "/", timeout: PROBE_TIMEOUT_MS }).then(
    () => ({ program, scopesSockets: network, nodeFault: undefined }),
    (error: Error & { code?: unknown }) => ({
      program,
      scopesSockets: false,
      nodeFault: error.code === NO_LANDLOCK ? undefined : causeOf(error),
    }),
  );
}
