import type { CommandResult } from "../../protocol/results.ts";
import type { Confinement } from "../../protocol/terminals.ts";

const WRITE =
  /read-only file system|EROFS|device or resource busy|EBUSY|could not (?:write|lock) config|could not set '|operation not permitted|isn't writable/i;
const CREDENTIALS =
  /publickey|host key verification|could not read username|authentication (?:failed|agent)|to your agent|failed to sign|no secret key|credentials|ENEEDAUTH|E401|\.(?:ssh|aws|gnupg|kube|netrc)\b|_history|\bgit push\b/i;
const SERVICES =
  /docker|podman|d-?bus|cannot open display|can't open display|tmux|systemctl|no new privileges|\bsudo\b/i;
const NETWORK =
  /could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|network is unreachable|ENETUNREACH|connection refused|ECONNREFUSED|couldn't connect|failed to connect/i;
const LOOKED_AT_CHARS = 4000;

/** If a command looks to have run into the sandbox, says how, and what to do instead. */
export function explainBlock(
  confinement: Confinement,
  command: string,
  { status, exit_code, output }: CommandResult,
): string | undefined {
  if (!confinement.sandboxed || status !== "finished") return undefined;
  const tail = output.slice(-LOOKED_AT_CHARS);
  // A pipeline or a later command can hide the status, so a write error counts by itself.
  const evidence = exit_code === 0 ? "" : `${command.slice(0, LOOKED_AT_CHARS)}\n${tail}`;
  const writable = confinement.project ? `${confinement.project}, its git directory (not the config or hooks), ` : "";
  const limits = [
    (WRITE.test(evidence) || /read-only file system/i.test(tail)) &&
      `it can write only ${writable}$TMPDIR and its package caches`,
    /cross-device link|EXDEV/.test(evidence) &&
      "a rename cannot enter or leave a folder that holds a repository or a hook (plain mv works)",
    CREDENTIALS.test(evidence) && "credentials, signing keys and shell history are hidden from it",
    SERVICES.test(evidence) && "it cannot reach Docker, D-Bus, tmux or the display, or use sudo",
    !confinement.network && NETWORK.test(evidence) && "Network Isolation is on",
  ].filter(Boolean);
  if (limits.length === 0) return undefined;
  return `The sandbox may be the cause: ${limits.join("; ")}. If so, do not work around it. Tell the person, and propose the command for a tab of theirs shared as "Read + run".`;
}
