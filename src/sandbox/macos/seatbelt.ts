import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { ancestorsOf, isWithin } from "../paths.ts";
import type { Launch, PlatformSandbox, ScratchFolders } from "../platform.ts";
import type { Policy } from "../policy/policy.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
const PROBE_TIMEOUT_MS = 10_000;
/** Accounts, logging, time, certificates and name lookup. Not the window server, the clipboard, the keychain or launchd. */
const SERVICES = [
  "system.opendirectoryd.libinfo",
  "system.opendirectoryd.membership",
  "system.notification_center",
  "system.logger",
  "logd",
  "bsd.dirhelper",
  "FSEvents",
  "trustd.agent",
  "SystemConfiguration.configd",
  "SystemConfiguration.DNSConfiguration",
];

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** A rule with no filter would apply to everything, so no paths give no rule. */
function rule(head: string, filter: "subpath" | "literal", paths: string[]): string[] {
  return paths.length === 0 ? [] : [`(${head} ${paths.map((path) => `(${filter} ${quoted(path)})`).join(" ")})`];
}

/** The Seatbelt profile for a policy. Of two rules that match, the later wins. The parameter TTY names the shell's own terminal. */
export function seatbeltProfile(policy: Policy, temporary: string, mailbox: string): string {
  const writable = [...policy.writable, temporary];
  const guarded = policy.guarded.map(({ path }) => path);
  const grants = [
    ...policy.hidden.map((path) => ({ path, head: "deny file-read* file-write*" })),
    ...[...policy.readable, mailbox].map((path) => ({ path, head: "allow file-read*" })),
    ...writable.map((path) => ({ path, head: "allow file-read* file-write*" })),
  ].sort((a, b) => a.path.length - b.path.length);
  const held = [...guarded, ...policy.hidden]
    .flatMap(ancestorsOf)
    .filter((folder) => writable.some((root) => isWithin(folder, root)));
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-fork process-exec sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read*)",
    "(allow signal process-info* (target same-sandbox))",
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`,
    '(deny file-read* (regex #"^/dev/ttys"))',
    '(allow file-read* file-write* file-ioctl (literal (param "TTY")) (literal "/dev/tty") (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))',
    '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))',
    ...grants.flatMap(({ head, path }) => rule(head, "subpath", [path])),
    ...rule("allow file-read-metadata", "literal", [...new Set([...writable, mailbox].flatMap(ancestorsOf))]),
    ...rule("allow file-write*", "literal", [join(mailbox, "exports")]),
    ...rule("deny file-write*", "subpath", guarded),
    ...rule("deny file-write-unlink", "literal", [...new Set(held)]),
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rule("allow network-bind network-inbound network-outbound", "subpath", [temporary]),
    ...(policy.network
      ? [
          "(allow system-socket)",
          '(allow network-bind network-inbound (local ip "*:*"))',
          '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
        ]
      : []),
  ].join("\n");
}

/** Finds out by trying it. Resolves to the cause if it does not work. */
export function probeSeatbelt(): Promise<string | undefined> {
  return promisify(execFile)(SANDBOX_EXEC, ["-p", "(version 1) (allow default)", "/usr/bin/true"], {
    timeout: PROBE_TIMEOUT_MS,
  }).then(
    () => undefined,
    ({ message }: Error) =>
      `sandbox-exec failed (${message.trim().split("\n").at(-1)}). Start Tandem outside any other sandbox.`,
  );
}

export function macSandbox(policy: Policy, { temporary }: ScratchFolders): PlatformSandbox {
  const wrap = (launch: Launch, mailbox: string): Launch => {
    const profile = seatbeltProfile(policy, temporary, mailbox);
    // The terminal has no name until the process is on it.
    const script = `exec ${SANDBOX_EXEC} -D TTY="$(/usr/bin/tty)" -p "$@"`;
    return { ...launch, program: "/bin/sh", args: ["-c", script, "sh", profile, launch.program, ...launch.args] };
  };
  return {
    temporaryFolder: temporary,
    caveat: "The macOS sandbox has not been tested.",
    wrap,
    // There are no namespaces to share, so the same profile is the same sandbox.
    join: wrap,
    finishGuards: async () => {},
    renewGuards: async () => true,
    release: () => {},
  };
}
