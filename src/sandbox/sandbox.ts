// The one face of the sandbox: a policy in; a wrapped launch, or the reason why not, out.
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Problem } from "../common/problem.ts";
import { surveyLimitsOn } from "./git/survey.ts";
import { withHostPath } from "./host-path.ts";
import { type Bubblewrap, examineBubblewrap, findBubblewrap, namespaceRemedy } from "./linux/bubblewrap.ts";
import { LinuxSandbox } from "./linux/linux-sandbox.ts";
import { MAC_SYSTEM, type MacSystem, openSeatbelt, type Seatbelt } from "./macos/seatbelt.ts";
import { realPath } from "./paths.ts";
import type { PlatformMaker, PlatformSandbox, ScratchFolders } from "./platform.ts";
import { cacheVariables } from "./policy/cache-variables.ts";
import { type Policy, planPolicy, type SandboxRequest } from "./policy/policy.ts";
import { type Probe, type ProbeFailure, probeSandbox } from "./probe.ts";
import { removeFolder } from "./remove-folder.ts";

export { type DecoyServer, REACH_SCRIPT, startDecoyProcess, startDecoyServer } from "./decoys.ts";
export { describeGaps, type Gap } from "./git/guards.ts";
export { gitDirectoryOf } from "./git/repositories.ts";
// The file tools keep to the same policy, whether or not a sandbox runs.
export { GuardedFiles } from "./git/survey.ts";
export { SYSTEM_PATH, withHostPath } from "./host-path.ts";
export { entryAt, isWithin, linksOnTheWayTo, readText, realPath } from "./paths.ts";
export { barToOpening, type OpeningBar, privateContents } from "./policy/openings.ts";
export { type BasePolicy, KERNEL_PLACES, type Policy, planBasePolicy, type SandboxRequest } from "./policy/policy.ts";
export { privateVariables } from "./policy/private-variables.ts";
export { removeFolder } from "./remove-folder.ts";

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

/** The system that sandboxes are made on. A test passes in another. */
export interface SandboxSystem {
  platform: NodeJS.Platform;
  mac: MacSystem;
}

export const THIS_SYSTEM: SandboxSystem = { platform: process.platform, mac: MAC_SYSTEM };

function describeBreaches(breaches: string[]): string {
  return `The sandbox does not hold: a trial command could ${new Intl.ListFormat("en-GB").format(breaches)}.`;
}

/** Makes sandboxes, on a system where they hold. */
export class Sandboxes {
  /** By program, and whether the network is on. Only a success is kept: the person may mend the system, and nothing in a sandbox may undo a success. */
  private readonly trials = new Map<string, Promise<PlatformMaker | string>>();
  private seatbelt: Promise<Seatbelt> | undefined;

  constructor(
    /** Its PATH may change, as more folders are written by agents. */
    private readonly hostEnv: Record<string, string> | (() => Record<string, string>),
    /** A private folder, for the probe's decoys. */
    private readonly runFolder: string,
    private readonly system = THIS_SYSTEM,
  ) {}

  /** A sandbox, or why there can be none. What lies in the project never leads to "none". */
  async prepare(request: SandboxRequest, scratch: ScratchFolders): Promise<Sandbox | string> {
    const makePlatform = await this.findPlatform(request.network);
    if (typeof makePlatform === "string") return makePlatform;
    const policy = await this.plan(request);
    for (const folder of [policy.caches, scratch.temporary, scratch.files])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const platform = makePlatform(policy, scratch);
    policy.warnings.push(...((await platform.openLayer?.()) ?? []));
    const variables = { ...cacheVariables(policy, request.env, platform.layered), ...platform.variables };
    return { policy, platform, variables };
  }

  plan(request: SandboxRequest): Promise<Policy> {
    return planPolicy(request, surveyLimitsOn(this.system.platform));
  }

  /** Whether `prepare` would give one. */
  async areAvailable(network: boolean): Promise<boolean> {
    return typeof (await this.findPlatform(network)) !== "string";
  }

  /** Removes a folder of scratch folders, and what their sandboxes were given elsewhere. Call once those have ended. */
  async discard(root: string): Promise<void> {
    await Promise.all([removeFolder(root), (await this.seatbelt)?.folders.discard(root)]);
  }

  private async findPlatform(network: boolean): Promise<PlatformMaker | string> {
    const env = typeof this.hostEnv === "function" ? this.hostEnv() : withHostPath(this.hostEnv);
    const program = this.system.platform === "linux" ? await findBubblewrap(env) : null;
    const key = `${network} ${program}`;
    const trial =
      this.trials.get(key) ??
      this.tryPlatform(program, network).then(
        (found) => {
          if (typeof found === "string") this.trials.delete(key);
          return found;
        },
        (error) => {
          // As on a full disk. That says nothing about the sandbox, so no shell starts without it.
          this.trials.delete(key);
          throw new Problem(`The sandbox could not be tried (${messageOf(error)}).`);
        },
      );
    this.trials.set(key, trial);
    return trial;
  }

  /** A failure is the cause and the remedy, for the person. */
  private async tryPlatform(bubblewrap: string | null, network: boolean): Promise<PlatformMaker | string> {
    if (this.system.platform === "linux") return this.tryBubblewrap(bubblewrap, network);
    if (this.system.platform === "darwin") return this.trySeatbelt(network);
    return "Tandem has a sandbox on Linux and macOS only. On Windows, run it under WSL 2 to get one.";
  }

  private async tryBubblewrap(program: string | null, network: boolean): Promise<PlatformMaker | string> {
    if (!program)
      return "bubblewrap (bwrap) is not installed. Install it, for example with: sudo apt install bubblewrap.";
    const makerWith =
      (bubblewrap: Bubblewrap): PlatformMaker =>
      (policy, scratch) =>
        new LinuxSandbox(bubblewrap, policy, scratch);
    const plain = makerWith({ program, scopesSockets: false, nodeFault: undefined });
    const [bubblewrap, failure] = await Promise.all([
      examineBubblewrap(program, network),
      // A process that cannot be signalled there is in another namespace, and so not in /proc either.
      this.probe({ make: plain, network, triesEnvironment: false }),
    ]);
    if (!failure) return makerWith(bubblewrap);
    return "refusal" in failure
      ? `The system refused bubblewrap (${failure.refusal}). ${namespaceRemedy()}`
      : `${describeBreaches(failure.breaches)} Check that the bwrap on your PATH is the real one.`;
  }

  private async trySeatbelt(network: boolean): Promise<PlatformMaker | string> {
    this.seatbelt ??= openSeatbelt(this.system.mac);
    const { make } = await this.seatbelt;
    const failure = await this.probe({ make, network, triesEnvironment: true });
    if (!failure) return make;
    return "refusal" in failure
      ? `sandbox-exec failed (${failure.refusal}). Start Tandem outside any other sandbox.`
      : `${describeBreaches(failure.breaches)} This version of macOS does not keep to Tandem's profile: look for a newer Tandem.`;
  }

  private async probe(probe: Omit<Probe, "folder">): Promise<ProbeFailure | undefined> {
    const folder = realPath(mkdtempSync(join(this.runFolder, "probe-")));
    return probeSandbox({ ...probe, folder }).finally(() => this.discard(folder));
  }
}
