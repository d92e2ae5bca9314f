import { join } from "node:path";
import type { OpenedPath, PathAccess } from "../../protocol/reach.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Confinement } from "../../protocol/terminals.ts";
import {
  isWithin,
  OUTSIDE_VARIABLES,
  privateVariables,
  Sandboxes,
  type SandboxRequest,
  type SandboxSystem,
} from "../../sandbox/sandbox.ts";
import type { ShellSpec, Terminal } from "../../terminal/terminal.ts";
import { absoluteFolder } from "../folders.ts";
import { RunningSandbox } from "./running-sandbox.ts";

export interface Places {
  /** This process's private folder. */
  runFolder: string;
  /** Everything of Tandem's, which no sandbox may read. */
  ownFolders: string[];
  cachesFolder: string;
  /** For what the person has granted. By default it lasts only for this run. */
  permissionsFolder?: string;
  /** The agents' own variables, which may name places that no sandbox may read. */
  agentEnvs?(): Record<string, string>[];
}

/** The sandbox settings, or null with the sandbox off. */
export type SandboxRules = { network: boolean; readablePaths: string[]; writablePaths: string[] } | null;

export interface Confined {
  confinement: Confinement;
  /** What the shell is started with. */
  spec: Pick<ShellSpec, "hiddenVariables" | "presets" | "programsFolder" | "wrap">;
  /** What a second shell is started with, to be confined with the first. */
  beside(first: Terminal): Pick<ShellSpec, "wrap" | "mailboxParent">;
  remarks: string[];
  sandbox?: RunningSandbox;
  /** Opens `path`, one of the `grants`, to the running shell. Resolves to false if that takes a new one. */
  widen(grants: OpenedPath[], path: string): Promise<boolean>;
  /** Keeps up the guards on git's files for as long as this shell runs. Returns a check that they hold. */
  guard(terminal: Terminal): () => Promise<boolean>;
}

export function sandboxRules(settings: Settings): SandboxRules {
  if (!settings["codeExecution.sandbox"]) return null;
  return { network: !settings["codeExecution.networkIsolation"], ...extraPaths(pathsFromSettings(settings)) };
}

function unconfined(reason: string, env: Record<string, string>): Confined {
  return {
    confinement: { sandboxed: false, reason },
    spec: { hiddenVariables: privateVariables(env) },
    beside: () => ({}),
    remarks: [],
    guard: () => async () => true,
    widen: async () => true,
  };
}

export function extraPaths(opened: OpenedPath[]): Pick<SandboxRequest, "readablePaths" | "writablePaths"> {
  const to = (use: PathAccess): string[] => opened.flatMap(({ path, access }) => (access === use ? path : []));
  return { readablePaths: to("read"), writablePaths: to("write") };
}

export function pathsFromSettings(settings: Settings): OpenedPath[] {
  const open = (paths: string[], access: PathAccess): OpenedPath[] =>
    paths.map((path) => ({ path: absoluteFolder(path), access }));
  return [
    ...open(settings["codeExecution.readablePaths"], "read"),
    ...open(settings["codeExecution.writablePaths"], "write"),
  ];
}

/** Decides how each conversation's shell is confined, and owns the conversations' temporary folders. */
export class ShellSandboxing {
  private readonly sandboxes: Sandboxes;
  /** By conversation: how many temporary folders it has left to earlier sandboxes. */
  private readonly scratchesLeft = new Map<string, number>();

  constructor(
    private readonly places: Places,
    hostEnv: ConstructorParameters<typeof Sandboxes>[0],
    private readonly terminals: () => Terminal[],
    system?: SandboxSystem,
  ) {
    this.sandboxes = new Sandboxes(hostEnv, places.runFolder, system);
  }

  /** Whether a shell that started under these rules would be sandboxed. */
  async wouldSandbox(rules: SandboxRules): Promise<boolean> {
    return rules !== null && this.sandboxes.areAvailable(rules.network);
  }

  async confine(
    workplace: { id: string; folder: string | null },
    folder: string,
    rules: SandboxRules,
    env: Record<string, string>,
    grants: OpenedPath[] = [],
  ): Promise<Confined> {
    if (!rules)
      return unconfined('The sandbox is turned off. Turn on "Sandbox" in Settings, under Code Execution.', env);
    const root = join(this.scratchOf(workplace.id), String(this.scratchesLeft.get(workplace.id) ?? 0));
    const scratch = { temporary: join(root, "tmp"), files: join(root, "files") };
    const requestFor = (opened: OpenedPath[]): SandboxRequest => {
      const { readablePaths, writablePaths } = extraPaths(opened);
      return {
        ...this.places,
        network: rules.network,
        readablePaths: [...rules.readablePaths, ...readablePaths],
        writablePaths: [...rules.writablePaths, ...writablePaths],
        folder,
        wasReal: folder === workplace.folder,
        env,
      };
    };
    const sandbox = await this.sandboxes.prepare(requestFor(grants), scratch);
    if (typeof sandbox === "string") return unconfined(sandbox, env);

    const { policy, platform, variables } = sandbox;
    const confinement: Confinement = {
      sandboxed: true,
      network: policy.network,
      project: policy.project ?? null,
      caveat: platform.caveat,
      ...(platform.layered?.length ? { hasLayer: true } : {}),
    };
    const running = new RunningSandbox(sandbox, confinement);
    const readOnly = `The sandbox never makes ${folder} writable. To change files, ask the person to choose a project folder.`;
    if (!policy.project) running.remarks.push(readOnly);
    for (const warning of policy.warnings) running.tell(warning);
    running.report(policy.gaps);
    return {
      confinement,
      sandbox: running,
      spec: {
        hiddenVariables: [...privateVariables(env), ...OUTSIDE_VARIABLES],
        presets: variables,
        programsFolder: platform.programsFolder,
        // Some of what there is to tell comes to light only as the shell starts, though always before its first prompt.
        wrap: (launch, mailbox) => platform.wrap(launch, mailbox, running.tell),
      },
      beside: (first) => ({
        wrap: (launch, mailbox) => platform.join(launch, mailbox, first.pid),
        mailboxParent: first.mailboxPath,
      }),
      remarks: running.remarks,
      guard: (terminal) => {
        platform.shareProcesses?.(() => this.pidsBeside(terminal));
        running.attach(terminal);
        return () => running.renew();
      },
      widen: async (wider, path) => running.widen(await this.sandboxes.plan(requestFor(wider)), path),
    };
  }

  /**
   * Gives the conversation's next sandbox a temporary folder of its own. In a shared one, the sandbox
   * that runs on could lend it the network through a socket, or plant a symlink at a mount point.
   */
  leaveScratch(conversationId: string): void {
    this.scratchesLeft.set(conversationId, (this.scratchesLeft.get(conversationId) ?? 0) + 1);
  }

  /** Call once the conversation's shells have ended. */
  async discardScratch(conversationId: string): Promise<void> {
    this.scratchesLeft.delete(conversationId);
    await this.sandboxes.discard(this.scratchOf(conversationId));
  }

  /** The processes of `first` and of the shells that are confined with it, whose mailboxes lie in its own. */
  private pidsBeside(first: Terminal): number[] {
    const confined = this.terminals().filter(({ mailboxPath }) => isWithin(mailboxPath, first.mailboxPath));
    return confined.flatMap(({ everyPid }) => everyPid);
  }

  private scratchOf(conversationId: string): string {
    return join(this.places.runFolder, `scratch-${conversationId}`);
  }
}
