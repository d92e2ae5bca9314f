import { join } from "node:path";
import { ancestorsOf, entryAt, isWithin } from "../paths.ts";
import type { Policy } from "../policy/policy.ts";

/** Accounts, logging, time, file events and the network's settings. Not the window server, the clipboard, the keychain or launchd. */
const SERVICES = [
  "system.opendirectoryd.libinfo",
  "system.opendirectoryd.membership",
  "system.notification_center",
  "system.logger",
  "logd",
  "bsd.dirhelper",
  "FSEvents",
  "PowerManagement.control",
  "SystemConfiguration.configd",
  "SystemConfiguration.DNSConfiguration",
];
/** These use the network for their caller: a certificate that is to be checked can name any address. */
const NETWORK_SERVICES = ["trustd.agent", "dnssd.service"];

/** What the machine is. Never all of "kern.", where "kern.procargs2" gives any process's arguments and environment. */
const SYSCTL_PREFIXES = "hw. machdep. sysctl. net.routetable. kern.proc.pid. kern.proc.pgrp.";
const SYSCTL_NAMES = `kern.argmax kern.bootargs kern.boottime kern.clockrate kern.hostname kern.hv_vmm_present
  kern.iossupportversion kern.ipc.maxsockbuf kern.ipc.somaxconn kern.maxfiles kern.maxfilesperproc kern.maxproc
  kern.maxprocperuid kern.ngroups kern.osproductversion kern.osrelease kern.ostype kern.osvariant_status kern.osversion
  kern.secure_kernel kern.tcsm_available kern.tcsm_enable kern.usrstack64 kern.version
  security.mac.lockdown_mode_state vm.loadavg vm.pagesize vm.swapusage`;

const DEVICES = ["/dev/tty", "/dev/null", "/dev/zero", "/dev/ptmx", "/dev/dtracehelper"];
/** F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a descriptor that is only open for reading. */
const WRITING_FCNTLS = "80 110";

/** One sandbox's places besides those of its policy. */
export interface ProfilePlaces {
  /** It may write these, and have sockets there. */
  temporary: string[];
  /** Made for it by the host, to read and to connect to. */
  provided: string;
  /** How the paths of every sandbox's folders begin. */
  sharedPrefixes: string[];
  mailbox: string;
}

function filter(kind: string, text: string): string {
  return `(${kind} "${text.replace(/["\\]/g, "\\$&")}")`;
}

/** One for each value. A rule with no filter would apply to everything, and the compiler takes only 64 KB in one. */
function rules(head: string, kind: string, values: string[]): string[] {
  return [...new Set(values)].map((value) => `(${head} ${filter(kind, value)})`);
}

function serviceRules(names: string[]): string[] {
  return names.map((name) => `(allow mach-lookup ${filter("global-name", `com.apple.${name}`)})`);
}

function systemRules(): string[] {
  return [
    "(allow process-fork process-exec ipc-posix-sem ipc-posix-shm pseudo-tty)",
    // The default does not cover these three.
    "(deny process-info*)",
    '(deny mach-lookup (xpc-service-name-prefix ""))',
    `(deny system-fcntl (fcntl-command ${WRITING_FCNTLS}))`,
    "(allow signal process-info* (target same-sandbox))",
    ...rules("allow sysctl-read", "sysctl-name-prefix", SYSCTL_PREFIXES.split(/\s+/)),
    ...rules("allow sysctl-read", "sysctl-name", SYSCTL_NAMES.split(/\s+/)),
    // Java asks about the processor with the first, and V8 tunes its own threads with the second.
    ...rules("allow sysctl-write", "sysctl-name", ["kern.grade_cputype", "kern.tcsm_enable"]),
    '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
    ...serviceRules(SERVICES),
  ];
}

function fileRules(policy: Policy, { temporary, provided, sharedPrefixes, mailbox }: ProfilePlaces): string[] {
  const writable = [...policy.writable, ...temporary];
  const readable = [...policy.readable, provided, mailbox];
  const guarded = policy.guarded.map(({ path }) => path);
  const readOnly = policy.readable.filter(
    (path) => policy.writable.some((root) => isWithin(path, root)) && !entryAt(path)?.isSocket(),
  );
  const grants = [
    ...sharedPrefixes.map((path) => ({ path, head: "deny file-read* file-write*", kind: "prefix" })),
    ...policy.hidden.map((path) => ({ path, head: "deny file-read* file-write*", kind: "subpath" })),
    ...readable.map((path) => ({ path, head: "allow file-read*", kind: "subpath" })),
    ...readOnly.map((path) => ({ path, head: "deny file-write*", kind: "subpath" })),
    ...writable.map((path) => ({ path, head: "allow file-read* file-write*", kind: "subpath" })),
  ].sort((a, b) => a.path.length - b.path.length);
  // Rules go by path. So nothing may move away from under one, and no root be swapped for a symlink that the next sandbox would follow.
  const held = [...writable, ...[...guarded, ...policy.hidden, ...readOnly, ...writable].flatMap(ancestorsOf)].filter(
    (folder) => writable.some((root) => isWithin(folder, root)),
  );
  const useDevice = "allow file-read* file-write* file-ioctl";
  return [
    "(allow file-read*)",
    '(deny file-read* (regex #"^/dev/ttys"))',
    ...rules(useDevice, "literal", DEVICES),
    `(${useDevice} (literal (param "TTY")) (subpath "/dev/fd"))`,
    `(${useDevice} (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))`,
    ...grants.flatMap(({ head, kind, path }) => rules(head, kind, [path])),
    ...rules("allow file-read-metadata", "literal", [...writable, ...readable].flatMap(ancestorsOf)),
    ...rules("allow file-write*", "literal", [join(mailbox, "exports")]),
    ...rules("deny file-write*", "subpath", guarded),
    ...rules("deny file-write-unlink", "literal", held),
  ];
}

function networkRules(policy: Policy, { temporary, provided }: ProfilePlaces): string[] {
  const chosenSockets = [...policy.readable, ...policy.writable].filter((path) => entryAt(path)?.isSocket());
  const unix = [
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rules("allow network-bind network-inbound network-outbound", "subpath", temporary),
    ...rules("allow network-outbound", "subpath", [provided]),
    ...rules("allow network-outbound", "literal", chosenSockets),
  ];
  if (!policy.network) return unix;
  return [
    ...unix,
    "(allow system-socket)",
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
    ...serviceRules(NETWORK_SERVICES),
  ];
}

/** The Seatbelt profile for a policy. Of two rules that match, the later wins. The parameter TTY names the shell's own terminal. */
export function seatbeltProfile(policy: Policy, places: ProfilePlaces): string {
  const head = ["(version 1)", "(deny default)"];
  return [...head, ...systemRules(), ...fileRules(policy, places), ...networkRules(policy, places)].join("\n");
}
