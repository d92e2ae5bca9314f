import { statSync } from "node:fs";
import { Problem } from "../../common/problem.ts";
import { Queues } from "../../common/queues.ts";
import type { OpenedPath } from "../../protocol/reach.ts";
import type { Confinement, TerminalSize } from "../../protocol/terminals.ts";
import { realPath } from "../../sandbox/sandbox.ts";
import { readLoginEnvironment, type Terminal } from "../../terminal/terminal.ts";
import { absoluteFolder, chooseFolder, isUsableFolder } from "../folders.ts";
import type { CurrentSettings, Launcher } from "../launcher.ts";
import { agentShell, loginShell } from "../shell-choice.ts";
import { BackgroundTabs, isSpare } from "./background-tabs.ts";
import { IdleShells } from "./idle-shells.ts";
import { type Holders, isSameOpening, type PathGrants } from "./path-grants.ts";
import {
  describeHandover,
  describeSetAside,
  handoverFrom,
  inheritedVariables,
  type ShellHandover,
} from "./shell-handover.ts";
import {
  type Confined,
  extraPaths,
  pathsFromSettings,
  type SandboxRules,
  type ShellSandboxing,
  sandboxRules,
} from "./shell-sandboxing.ts";
import type { WritableFolders } from "./writable-folders.ts";

/** A conversation, as far as its shell is concerned. */
export interface Workplace {
  readonly id: string;
  readonly folder: string | null;
}

export interface AgentShell {
  terminal: Terminal;
  confinement: Confinement;
  /** What the shell was started under. When that changes, the next command gets a new one. */
  rules: { folder: string; identity: number | undefined; shell: string; sandbox: SandboxRules };
  /** The granted paths that it has. More can be added while it runs, and none taken away. */
  grants: OpenedPath[];
  widen: Confined["widen"];
  /** A granted path that takes a new shell. */
  couldNotOpen?: string;
  sandbox: Confined["sandbox"];
  workplace: Workplace;
  /** Resolves to false if a guard on git's files has gone for good. */
  checkGuards(): Promise<boolean>;
  guardsLost?: boolean;
  /** It has made way for a new shell, and runs on in a background tab. */
  isSetAside?: boolean;
  /** The folder of the shell before it, if that has gone. */
  lostFolder?: string;
  beside: Confined["beside"];
  /** What its agent ought to know about it. The list only grows. */
  remarks: string[];
}

/** What a new shell is started with. */
interface Plan {
  workplace: Workplace;
  rules: AgentShell["rules"];
  program: string;
  env: Record<string, string>;
  size: TerminalSize | undefined;
}

/** The one shell of each conversation, which the agent and the person share. */
export class AgentShells {
  readonly background: BackgroundTabs;
  readonly idle = new IdleShells();
  private readonly retired = new Map<string, Promise<ShellHandover>>();
  private readonly shells = new Map<string, AgentShell>();
  private readonly starting = new Map<string, Promise<AgentShell>>();
  /** By conversation. A close that overlapped a start would delete the new sandbox's temporary folder. */
  private readonly startsAndCloses = new Queues();
  private readonly keptWorkspaces = new Map<string, string>();
  private readonly disposal = new AbortController();
  private loginEnvironment: Promise<Record<string, string>> | undefined;

  constructor(
    private readonly launcher: Launcher,
    private readonly sandboxing: ShellSandboxing,
    private readonly settings: CurrentSettings,
    private readonly env: Record<string, string>,
    readonly grants: PathGrants,
    private readonly writableFolders: WritableFolders,
  ) {
    this.background = new BackgroundTabs(launcher);
  }

  get all(): ReadonlyMap<string, AgentShell> {
    return this.shells;
  }

  /** That of an interactive login run of the person's shell, made once. */
  environment(): Promise<Record<string, string>> {
    const { env, disposal } = this;
    const { system } = this.launcher.platform;
    this.loginEnvironment ??= readLoginEnvironment(loginShell(env, system), env, disposal.signal, system);
    return this.loginEnvironment;
  }

  /** The folder in which this conversation's shell starts. */
  folderFor({ id, folder }: Pick<Workplace, "folder"> & Partial<Workplace>): string {
    return chooseFolder([folder, this.workspaceFor(id)]).folder;
  }

  /** The folder that the person chose for this conversation, if it has gone. */
  missingFolder({ id, folder }: Workplace): string | undefined {
    const chosen = folder ?? this.workspaceFor(id);
    return chosen && !isUsableFolder(absoluteFolder(chosen)) ? absoluteFolder(chosen) : undefined;
  }

  /** `env` for a program that Tandem runs for this conversation, outside its sandbox. */
  hostEnvironment(workplace: Workplace, env: Record<string, string>): Record<string, string> {
    return this.writableFolders.hostEnvironment(env, [
      this.folderFor(workplace),
      ...this.extraPathsFor(workplace).writablePaths,
    ]);
  }

  holdersFor(workplace: Workplace): Holders {
    return { conversation: workplace.id, project: realPath(this.folderFor(workplace)) };
  }

  get pathsFromSettings(): OpenedPath[] {
    return pathsFromSettings(this.settings.values);
  }

  /** What the settings and the person's grants open to this conversation, beyond its folder. */
  extraPathsFor(workplace: Workplace): ReturnType<typeof extraPaths> {
    return extraPaths([...this.pathsFromSettings, ...this.grantsFor(workplace)]);
  }

  /** Opens what has been granted to the conversation's running shell. Resolves to false if it has to be replaced instead. */
  applyGrants({ id }: Workplace): Promise<boolean> {
    return this.startsAndCloses.add(id, async () => {
      const shell = this.shells.get(id);
      if (shell) await this.widen(shell);
      return !shell || !this.isOutOfDate(shell);
    });
  }

  /** While it is kept, a change of Workspace Directory does not move this conversation. */
  keepWorkspace(conversationId: string, isKept: boolean): void {
    if (isKept) this.keptWorkspaces.set(conversationId, this.workspaceFor(conversationId));
    else this.keptWorkspaces.delete(conversationId);
  }

  /** The conversation's live shell. One that has ended or is out of date is replaced, unless somebody has its prompt. */
  ensure(workplace: Workplace, size?: TerminalSize): Promise<AgentShell> {
    const { id } = workplace;
    const started: Promise<AgentShell> =
      this.starting.get(id) ??
      this.startsAndCloses
        .add(id, () => this.renew(workplace, size))
        .finally(() => this.starting.get(id) === started && this.starting.delete(id));
    this.starting.set(id, started);
    return started;
  }

  /** Whether the conversation's shell is sandboxed, if it has one, and its next shell would be too. */
  async isSandboxed(conversationId: string): Promise<boolean> {
    const next = await this.sandboxing.wouldSandbox(sandboxRules(this.settings.values));
    return next && this.shells.get(conversationId)?.confinement.sandboxed !== false;
  }

  /** The conversation's shell, and its background tabs. */
  terminalsOf(conversationId: string): Terminal[] {
    const holders = [this.shells.get(conversationId) ?? [], this.background.of(conversationId)].flat();
    return holders.map(({ terminal }) => terminal);
  }

  /** Whether a program or the person is using the conversation's shell or one of its background tabs. */
  isInUse(conversationId: string): boolean {
    return !this.terminalsOf(conversationId).every(isSpare);
  }

  isOutOfDate(shell: AgentShell): boolean {
    // A new grant is no reason by itself: the next command tries to add it to the running shell.
    return this.needsReplacing(shell) || this.grantsLackedBy(shell).some(({ path }) => path === shell.couldNotOpen);
  }

  close(conversationId: string): Promise<void> {
    // Whoever asks for the shell from now on needs a new one, not the one that is about to be closed.
    this.starting.delete(conversationId);
    return this.startsAndCloses.add(conversationId, () => this.discard(conversationId));
  }

  async closeAll(): Promise<void> {
    this.disposal.abort();
    const ids = new Set([...this.shells.keys(), ...this.startsAndCloses.keys, ...this.retired.keys()]);
    await Promise.all([...ids].map((id) => this.close(id)));
  }

  private grantsFor(workplace: Workplace): OpenedPath[] {
    return this.grants.inForce(this.holdersFor(workplace));
  }

  private needsReplacing({ rules, workplace, guardsLost, isSetAside, grants, sandbox }: AgentShell): boolean {
    if (guardsLost || isSetAside || JSON.stringify(rules) !== JSON.stringify(this.rulesFor(workplace))) return true;
    const inForce = sandbox && grants.length > 0 ? this.grantsFor(workplace) : grants;
    return !grants.every((had) => inForce.some((grant) => isSameOpening(had, grant)));
  }

  private grantsLackedBy({ workplace, grants, sandbox }: AgentShell): OpenedPath[] {
    const inForce = sandbox ? this.grantsFor(workplace) : [];
    return inForce.filter((grant) => !grants.some((had) => isSameOpening(had, grant)));
  }

  private async widen(shell: AgentShell): Promise<void> {
    for (const grant of this.isOutOfDate(shell) ? [] : this.grantsLackedBy(shell)) {
      await shell.terminal.awaitStartUp(this.disposal.signal);
      // So that the folder counts as an agent's before anything can be left in it.
      this.hostEnvironment(shell.workplace, {});
      const grants = [...shell.grants, grant];
      if (!(await shell.widen(grants, grant.path))) {
        shell.couldNotOpen = grant.path;
        return;
      }
      shell.grants = grants;
      shell.terminal.emit("change");
    }
  }

  private workspaceFor(conversationId = ""): string {
    return this.keptWorkspaces.get(conversationId) ?? this.settings.values["codeExecution.workspace"];
  }

  private async discard(conversationId: string): Promise<void> {
    const shell = this.shells.get(conversationId);
    this.shells.delete(conversationId);
    this.idle.forget(conversationId);
    await Promise.all([
      shell && this.launcher.close(shell.terminal),
      this.background.closeAll(conversationId),
      this.retired.get(conversationId),
    ]);
    this.retired.delete(conversationId);
    await this.sandboxing.discardScratch(conversationId);
  }

  private rulesFor(workplace: Workplace): AgentShell["rules"] {
    const { values } = this.settings;
    const folder = this.folderFor(workplace);
    // A folder that was moved aside and made anew is another folder.
    return {
      folder,
      identity: statSync(folder, { throwIfNoEntry: false })?.ino,
      shell: values["codeExecution.shell"],
      sandbox: sandboxRules(values),
    };
  }

  /** What becomes of a shell before the next command. A program is never ended for the sake of new rules. */
  private fateOf(shell: AgentShell): "stays" | "closed" | "set-aside" {
    const { kind } = shell.terminal.activity;
    if (kind === "exited") return "closed";
    if (!this.isOutOfDate(shell) || kind === "running" || kind === "typing") return "stays";
    if (this.background.workKeptBy(shell) === undefined) return "closed";
    // A sandbox that has lost a guard must not linger out of sight.
    return kind === "idle" && !shell.guardsLost && this.background.hasRoom(shell.workplace.id) ? "set-aside" : "stays";
  }

  private async renew(workplace: Workplace, size?: TerminalSize): Promise<AgentShell> {
    const previous = this.shells.get(workplace.id);
    for (const shell of this.background.setAside(workplace.id).concat(previous ?? []))
      shell.guardsLost = !(await shell.checkGuards());
    if (previous) await this.widen(previous);
    // At its prompt, the old shell has saved its variables.
    if (previous && this.isOutOfDate(previous))
      await previous.terminal.awaitFreePrompt({ signal: this.disposal.signal });
    if (previous && this.fateOf(previous) === "stays") return previous;

    const env = await this.environment();
    const rules = this.rulesFor(workplace);
    // A shell that the person has not named is asked for its version, outside the sandbox.
    const hostEnv = this.hostEnvironment(workplace, env);
    const lookIn = rules.shell ? env : hostEnv;
    const plan = {
      workplace,
      rules,
      env,
      size,
      program: await agentShell(rules.shell, lookIn, this.launcher.platform.system),
    };
    if (!previous) return this.start(plan, await this.retired.get(workplace.id));
    switch (this.fateOf(previous)) {
      case "stays":
        return previous;
      case "closed":
        return this.startInPlaceOf(previous, plan);
      case "set-aside":
        return this.startBeside(previous, plan);
    }
  }

  /** The new shell goes on below the old one, on the same screen. */
  private async startInPlaceOf(previous: AgentShell, plan: Plan): Promise<AgentShell> {
    const cause = previous.terminal.hasExited ? "ended" : "changed";
    await this.launcher.close(previous.terminal);
    return this.start(plan, handoverFrom(previous, cause), previous.terminal);
  }

  private async startBeside(previous: AgentShell, plan: Plan): Promise<AgentShell> {
    if (previous.confinement.sandboxed) this.sandboxing.leaveScratch(plan.workplace.id);
    const size = plan.size ?? previous.terminal.size;
    const shell = await this.start({ ...plan, size }, handoverFrom(previous, "changed"));
    previous.isSetAside = true;
    this.background.adopt(previous);
    shell.remarks.push(describeSetAside(previous));
    return shell;
  }

  private async start(plan: Plan, handover: ShellHandover | undefined, predecessor?: Terminal): Promise<AgentShell> {
    const { workplace, rules, program, env, size } = plan;
    if (this.disposal.signal.aborted) throw new Problem("Tandem is quitting.");
    const grants = this.grantsFor(workplace);
    const confined = await this.sandboxing.confine(workplace, rules.folder, rules.sandbox, env, grants);
    const { confinement, spec, remarks, guard, beside, widen, sandbox } = confined;
    const lastFolder = handover?.startFolder === rules.folder ? handover.cwd : undefined;
    const { folder, notice } = chooseFolder([lastFolder, workplace.folder, rules.folder]);
    const restore = handover ? inheritedVariables(handover, program, confinement) : "";
    const terminal = this.launcher.open(
      { ...spec, program, cwd: folder, env, role: "agent", restore },
      size,
      predecessor,
    );
    if (notice) remarks.unshift(notice);
    if (handover) remarks.unshift(describeHandover(handover, folder, restore !== ""));
    const shell: AgentShell = {
      terminal,
      rules,
      workplace,
      confinement,
      remarks,
      beside,
      grants,
      widen,
      sandbox,
      checkGuards: guard(terminal),
    };
    if (handover && handover.startFolder === this.missingFolder(workplace)) shell.lostFolder = handover.startFolder;
    this.shells.set(workplace.id, shell);
    this.retired.delete(workplace.id);
    this.idle.touch(workplace.id);
    terminal.on("change", () => this.shells.get(workplace.id) === shell && this.idle.touch(workplace.id));
    this.retireSurplus();
    return shell;
  }

  private retireSurplus(): void {
    const surplus = this.idle.surplus((id) => this.starting.has(id) || this.isInUse(id));
    for (const shell of surplus.flatMap((id) => this.shells.get(id) ?? [])) {
      const { id } = shell.workplace;
      this.shells.delete(id);
      this.idle.forget(id);
      const closed = Promise.all([this.launcher.close(shell.terminal), this.background.closeAll(id)]);
      this.retired.set(
        id,
        closed.then(() => handoverFrom(shell, "retired")),
      );
    }
  }
}
