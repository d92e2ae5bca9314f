import type { Confinement } from "../../protocol/terminals.ts";

const WRITE =
  /read-only file system|EROFS|device or resource busy|EBUSY|could not (?:write|lock) config|could not set '|operation not permitted|isn't writable|readonly database/i;
const CREDENTIALS =
  /publickey|host key verification|could not read username|authentication (?:failed|agent)|to your agent|failed to sign|no secret key|credentials|ENEEDAUTH|E401|401 unauthorized|auth login|\.(?:ssh|aws|gnupg|kube|netrc|azure|pypirc|config\/(?:gh|gcloud))\b|_history|\bgit push\b/i;
const SERVICES =
  /docker|podman|d-?bus|cannot open display|can't open display|tmux|systemctl|no new privileges|\bsudo\b/i;
const NETWORK =
  /could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|network is unreachable|ENETUNREACH|connection refused|ECONNREFUSED|couldn't connect|failed to connect/i;
/** Node reports a folder that it could not make as missing, and Java gives no cause at all. */
const NOT_MADE = /read-only|EROFS|mkdir|(?:not|n't|unable to|failed to) (?:be )?create/i;
const HIDDEN_PATH = /(?:~|\/[^\s'"`‘’:]*?)\/\.[\w-][^\s'"`‘’:,)]*/g;
const LOOKED_AT_CHARS = 4000;

/** A command that has ended. */
export interface Outcome {
  command: string;
  output: string;
  exitCode: number | null;
}

/** The limits that a command looks to have run into, each as a clause about the sandbox. */
export function limitsMet(confinement: Confinement, { command, output, exitCode }: Outcome): string[] {
  if (!confinement.sandboxed) return [];
  const tail = output.slice(-LOOKED_AT_CHARS);
  // A pipeline or a later command can hide the status, so a write error counts by itself.
  const evidence = exitCode === 0 ? "" : `${command.slice(0, LOOKED_AT_CHARS)}\n${tail}`;
  const project = confinement.project ? `${confinement.project}, its git directory (not the config or hooks), ` : "";
  const rest = confinement.hasLayer ? "a private layer over the home's hidden folders" : "its package caches";
  return [
    (WRITE.test(evidence) || /read-only file system/i.test(tail)) &&
      `it can write only ${project}$TMPDIR, what has been opened to it, and ${rest}`,
    /cross-device link|EXDEV/.test(evidence) &&
      "a rename cannot enter or leave a folder that holds a repository or a hook, or move one of the home's (plain mv works)",
    CREDENTIALS.test(evidence) && "credentials, signing keys and shell history are hidden from it",
    SERVICES.test(evidence) && "it cannot reach Docker, D-Bus, tmux or the display, or use sudo",
    !confinement.network && NETWORK.test(evidence) && "Network Isolation is on",
  ].filter((limit) => limit !== false);
}

/** The hidden paths that a command says it could not make. One that it wanted as a folder ends in a slash. */
export function pathsNotMade({ output }: Outcome): string[] {
  const tail = output.slice(-LOOKED_AT_CHARS);
  const ending = /mkdir|makedirs|(?:create|make)\w* (?:\w+ )?(?:dir|folder)/i.test(tail) ? "/" : "";
  const lines = tail.split("\n").filter((line) => NOT_MADE.test(line));
  return lines.flatMap((line) => line.match(HIDDEN_PATH) ?? []).map((path) => path + ending);
}
