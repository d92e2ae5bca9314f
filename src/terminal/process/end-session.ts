import { poll, sustained } from "../../common/waiting.ts";
import type { Owner } from "../../protocol/terminals.ts";
import type { Pty } from "../pty/pty.ts";
import { describeProcess, isSurelyNotReading, mayAwaitInput, sessionMembers, signal } from "./processes.ts";

const GRACE_MS = 1000;
const LOOK_MS = 10;
/** These pass a hang-up on to their jobs, and know which were disowned. dash does not. */
const JOB_KEEPERS = /^-?(?:bash|zsh|fish)$/;

/** What has to be known of a terminal's session to end it. */
export interface SessionToEnd {
  session: number;
  role: Owner;
  foreground: number;
  /** Whether the jobs are the shell's to hang up on. */
  leftToShell: boolean;
}

export function describeSession(session: number, role: Owner): SessionToEnd {
  const shell = describeProcess(session);
  const leftToShell = role === "person" && (!shell || JOB_KEEPERS.test(shell.name));
  return { session, role, foreground: shell?.foregroundGroup ?? session, leftToShell };
}

/**
 * Follows the shell's own hang-up with one for its jobs, and kills what ignores that. In the person's tab only the
 * shell and its foreground job are killed: what they disowned or put under `nohup` lives on, as in any terminal.
 */
export async function finishSession(toEnd: SessionToEnd, isShellLeft = (): boolean => false): Promise<void> {
  const { session, role, foreground, leftToShell } = toEnd;
  const doomed = (): number[] => [
    ...(isShellLeft() ? [session] : []),
    ...sessionMembers(session)
      .filter(({ group }) => role === "agent" || group === foreground || group === session)
      .map(({ pid }) => pid),
  ];
  const hangUp = (everyJob: boolean): void => {
    for (const { pid, group } of sessionMembers(session)) {
      // A second hang-up would cut short the shell's saving of its history.
      if (pid === session || !(everyJob || group === foreground)) continue;
      signal(pid, "SIGHUP");
      signal(pid, "SIGCONT");
    }
  };
  const awaitEnd = (): Promise<unknown> =>
    poll(() => doomed().length === 0, { timeoutMs: GRACE_MS, intervalMs: LOOK_MS });
  hangUp(!leftToShell);
  await awaitEnd();
  const left = doomed();
  // A shell that has to be killed has passed nothing on.
  if (leftToShell && left.includes(session)) hangUp(true);
  for (const pid of left) signal(pid, "SIGKILL");
  await awaitEnd();
}

/**
 * Whether the shell waits for a key or for its foreground job. At other moments, as in a prompt's hook, bash and zsh
 * may leave without passing a hang-up on.
 */
function isAtRest(shell: number): boolean {
  if (mayAwaitInput(shell)) return true;
  return describeProcess(shell)?.foregroundGroup !== shell && isSurelyNotReading(shell);
}

/** Ends a shell and its jobs. */
export async function endSession(pty: Pty, shell: { readonly hasExited: boolean }, role: Owner): Promise<void> {
  if (!shell.hasExited && describeSession(pty.pid, role).leftToShell) {
    // Lines that were typed ahead are not to run in the meantime.
    pty.takeUnreadInput();
    // One look could fall just before a key arrives, or a quick command ends.
    const hasSettled = sustained(LOOK_MS, () => isAtRest(pty.pid));
    await poll(() => shell.hasExited || hasSettled(), { timeoutMs: GRACE_MS, intervalMs: LOOK_MS });
  }
  // An id is given out again only once its session is empty, so that process is a stranger.
  if (shell.hasExited && describeProcess(pty.pid)) return;
  const toEnd = describeSession(pty.pid, role);
  pty.hangUp();
  await finishSession(toEnd, () => !shell.hasExited);
}
