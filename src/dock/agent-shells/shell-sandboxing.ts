import { type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import type { Settings } from "../../protocol/settings.ts";
import type { Confinement } from "../../protocol/terminals.ts";
import {
  describeGaps,
  type Gap,
  isWithin,
  OUTSIDE_VARIABLES,
  privateVariables,
  type Sandbox,
  Sandboxes,
  type SandboxSystem,
} from "../../sandbox/sandbox.ts";
import type { ShellSpec, Terminal } from "../../terminal/terminal.ts";
import { absoluteFolder } from "../folders.ts";

export interface Places {
  /** This process's private folder. */
  runFolder: string;
  /** Everything of Tandem's, which no sandbox may read. */
  ownFolders: string[];
  cachesFolder: string;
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
  /** Keeps up the guards on git's files for as long as this shell runs. Returns a check that they hold. */
  guard(terminal: Terminal): () => Promise<boolean>;
}

export function sandboxRules(settings: Settings): SandboxRules {
  if (!settings["codeExecution.sandbox"]) return null;
  return {
    network: !settings["codeExecution.networkIsolation"],
    readablePaths: settings["codeExecution.readablePaths"].map(absoluteFolder),
    writablePaths: settings["codeExecution.writablePaths"].map(absoluteFolder),
  };
}

function unconfined(reason: string, env: Record<string, string>): Confined {
  return {
    confinement: { sandboxed: false, reason },
    spec: { hiddenVariables: privateVariables(env) },
    beside: () => ({}),
    remarks: [],
    guard: () => async () => true,
  };
}

function keepGuards(
  { platform, policy }: Sandbox,
  terminal: Terminal,
  report: (gaps: Gap[]) => void,
): () => Promise<boolean> {
  let holding = platform.finishGuards(terminal.pid, report).then(
    () => true,
    () => false,
  );
  let isQueued = false;
  const renew = (): Promise<boolean> => {
    // One look that has yet to begin serves every change so far.
    if (isQueued) return holding;
    isQueued = true;
    holding = holding.then((held) => {
      isQueued = false;
      const pid = terminal.hasExited ? undefined : terminal.shellPid;
      return held && (pid === undefined || platform.renewGuards(pid));
    });
    return holding;
  };
  const guarded = new Set(policy.guarded.map(({ path }) => path));
  const watchers = [...new Set([...guarded].map(dirname))].flatMap((folder): FSWatcher[] => {
    try {
      return [watch(folder, (_event, name) => guarded.has(join(folder, name ?? "")) && renew()).on("error", () => {})];
    } catch {
      // The check before each command remains.
      return [];
    }
  });
  terminal.once("exit", () => {
    for (const watcher of watchers) watcher.close();
    platform.release();
  });
  return renew;
}

/** Decides how each conversation's shell is confined, and owns the conversations' temporary folders. */
export class ShellSandboxing {
  private readonly sandboxes: Sandboxes;
  /** By conversation: how many temporary folders it has left to earlier sandboxes. */
  private readonly scratchesLeft = new Map<string, number>();

  constructor(
    private readonly places: Places,
    hostEnv: Record<string, string>,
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
  ): Promise<Confined> {
    if (!rules)
      return unconfined('The sandbox is turned off. Turn on "Sandbox" in Settings, under Code Execution.', env);
    const root = join(this.scratchOf(workplace.id), String(this.scratchesLeft.get(workplace.id) ?? 0));
    const scratch = { temporary: join(root, "tmp"), files: join(root, "files") };
    const sandbox = await this.sandboxes.prepare(
      { ...rules, ...this.places, folder, wasReal: folder === workplace.folder, env },
      scratch,
    );
    if (typeof sandbox === "string") return unconfined(sandbox, env);

    const { policy, platform, variables } = sandbox;
    const confinement: Confinement = {
      sandboxed: true,
      network: policy.network,
      project: policy.project ?? null,
      caveat: platform.caveat,
    };
    const readOnly = `The sandbox never makes ${folder} writable. To change files, ask the person to choose a project folder.`;
    const remarks = policy.project ? [] : [readOnly];
    // Some of this comes to light only as the shell starts, though always before its first prompt.
    const tell = (sentence: string): void => {
      confinement.caveat = `${confinement.caveat ?? ""} ${sentence}`.trimStart();
      remarks.push(sentence);
    };
    const report = (gaps: Gap[]): void => {
      const sentence = describeGaps(gaps);
      if (!sentence) return;
      confinement.lacksGuards = true;
      tell(sentence);
    };
    for (const warning of policy.warnings) tell(warning);
    report(policy.gaps);
    return {
      confinement,
      spec: {
        hiddenVariables: [...privateVariables(env), ...OUTSIDE_VARIABLES],
        presets: variables,
        programsFolder: platform.programsFolder,
        wrap: (launch, mailbox) => platform.wrap(launch, mailbox, tell),
      },
      beside: (first) => ({
        wrap: (launch, mailbox) => platform.join(launch, mailbox, first.pid),
        mailboxParent: first.mailboxPath,
      }),
      remarks,
      guard: (terminal) => {
        platform.shareProcesses?.(() => this.pidsBeside(terminal));
        return keepGuards(sandbox, terminal, report);
      },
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
