// The one face of the sandbox: a policy in; a wrapped launch, or the reason why not, out.
import { mkdirSync } from "node:fs";
import { withHostPath } from "./host-path.ts";
import { type Bubblewrap, findBubblewrap } from "./linux/bubblewrap.ts";
import { LinuxSandbox } from "./linux/linux-sandbox.ts";
import { macSandbox, probeSeatbelt } from "./macos/seatbelt.ts";
import type { PlatformSandbox, ScratchFolders } from "./platform.ts";
import { cacheVariables, type Policy, planPolicy, type SandboxRequest } from "./policy/policy.ts";

export { describeGaps, type Gap } from "./git/guards.ts";
// The file tools keep to the same policy, whether or not a sandbox runs.
export { GuardedFiles } from "./git/survey.ts";
export { SYSTEM_PATH, withHostPath } from "./host-path.ts";
export { isWithin, realPath } from "./paths.ts";
export { KERNEL_PLACES, planBasePolicy } from "./policy/policy.ts";

export interface Sandbox {
  policy: Policy;
  platform: PlatformSandbox;
  /** To be set in the shell, after its start-up files too. */
  variables: Record<string, string>;
}

/** They name sockets and files that are out of reach in there. */
export const OUTSIDE_VARIABLES = [
  ...["SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DOCKER_HOST", "TMUX_TMPDIR"],
];

type PlatformMaker = (policy: Policy, scratch: ScratchFolders) => PlatformSandbox;

/** Makes sandboxes, on a system that has them. */
export class Sandboxes {
  /** Only a success is remembered: the person may mend the system, and nothing in a sandbox may undo a success. */
  private readonly bubblewraps = new Map<boolean, Bubblewrap>();

  constructor(private readonly hostEnv: Record<string, string>) {}

  /** A sandbox, or why there can be none. What lies in the project never leads to "none". */
  async prepare(request: SandboxRequest, scratch: ScratchFolders): Promise<Sandbox | string> {
    const makePlatform = await this.findPlatform(request.network);
    if (typeof makePlatform === "string") return makePlatform;
    const policy = await planPolicy(request);
    for (const folder of [policy.caches, scratch.temporary, scratch.files])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const platform = makePlatform(policy, scratch);
    return {
      policy,
      platform,
      variables: { ...cacheVariables(policy, request.env), TMPDIR: platform.temporaryFolder },
    };
  }

  /** Whether `prepare` would give one. */
  async areAvailable(network: boolean): Promise<boolean> {
    return typeof (await this.findPlatform(network)) !== "string";
  }

  private async findPlatform(network: boolean): Promise<PlatformMaker | string> {
    if (process.platform === "darwin") return (await probeSeatbelt()) ?? macSandbox;
    if (process.platform !== "linux")
      return "Tandem has a sandbox on Linux and macOS only. On Windows, run it under WSL 2 to get one.";
    const bubblewrap = this.bubblewraps.get(network) ?? (await findBubblewrap(withHostPath(this.hostEnv), network));
    if (typeof bubblewrap === "string") return bubblewrap;
    this.bubblewraps.set(network, bubblewrap);
    return (policy, scratch) => new LinuxSandbox(bubblewrap, policy, scratch);
  }
}
