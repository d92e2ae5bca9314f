import { mkdirSync } from "node:fs";
import { type Bubblewrap, findBubblewrap } from "./bubblewrap.ts";
import type { Enclosure, Scratch } from "./enclosure.ts";
import { withHostPath } from "./host-path.ts";
import { LinuxEnclosure } from "./linux.ts";
import { macEnclosure, probeSeatbelt } from "./macos.ts";
import { cacheVariables, type Policy, planPolicy, type SandboxRequest } from "./policy.ts";

export interface Sandbox {
  policy: Policy;
  enclosure: Enclosure;
  /** To be set in the shell, after its start-up files too. */
  variables: Record<string, string>;
}

/** They name sockets and files that are out of reach in there. */
export const OUTSIDE_VARIABLES = [
  ...["SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DOCKER_HOST", "TMUX_TMPDIR"],
];

type Encloser = (policy: Policy, scratch: Scratch) => Enclosure;

/** Makes sandboxes, on a system that has them. */
export class Sandboxes {
  /** Only a success is remembered: the person may mend the system, and nothing in a sandbox may undo a success. */
  private readonly bubblewraps = new Map<boolean, Bubblewrap>();

  constructor(private readonly hostEnv: Record<string, string>) {}

  /** A sandbox, or why there can be none. What lies in the project never leads to "none". */
  async prepare(request: SandboxRequest, scratch: Scratch): Promise<Sandbox | string> {
    const enclose = await this.findEncloser(request.network);
    if (typeof enclose === "string") return enclose;
    const policy = await planPolicy(request);
    for (const folder of [policy.caches, scratch.temporary, scratch.files])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const enclosure = enclose(policy, scratch);
    return {
      policy,
      enclosure,
      variables: { ...cacheVariables(policy, request.env), TMPDIR: enclosure.temporaryFolder },
    };
  }

  /** Whether `prepare` would give one. */
  async areAvailable(network: boolean): Promise<boolean> {
    return typeof (await this.findEncloser(network)) !== "string";
  }

  private async findEncloser(network: boolean): Promise<Encloser | string> {
    if (process.platform === "darwin") return (await probeSeatbelt()) ?? macEnclosure;
    if (process.platform !== "linux")
      return "Tandem has a sandbox on Linux and macOS only. On Windows, run it under WSL 2 to get one.";
    const bubblewrap = this.bubblewraps.get(network) ?? (await findBubblewrap(withHostPath(this.hostEnv), network));
    if (typeof bubblewrap === "string") return bubblewrap;
    this.bubblewraps.set(network, bubblewrap);
    return (policy, scratch) => new LinuxEnclosure(bubblewrap, policy, scratch);
  }
}
