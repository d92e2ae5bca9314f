import { EventEmitter } from "node:events";
import { join } from "node:path";
import { cut } from "../common/text.ts";
import type { DockState, TerminalInfo } from "../protocol/terminals.ts";
import type { SandboxSystem } from "../sandbox/sandbox.ts";
import type { Terminal, TerminalPlatform } from "../terminal/terminal.ts";
import { AgentShells } from "./agent-shells/agent-shells.ts";
import { PathGrants } from "./agent-shells/path-grants.ts";
import { type Places, ShellSandboxing } from "./agent-shells/shell-sandboxing.ts";
import { WritableFolders } from "./agent-shells/writable-folders.ts";
import { shellEnvironment } from "./environment.ts";
import { type CurrentSettings, Launcher } from "./launcher.ts";
import { TabIndicators } from "./tab-indicators.ts";
import { labelOf, Tabs } from "./tabs.ts";
import { Tmux } from "./tmux.ts";

export interface DockOptions {
  settings: CurrentSettings;
  env: NodeJS.ProcessEnv;
  places: Places;
  sandboxSystem?: SandboxSystem;
  /** This machine's, unless given. */
  platform?: TerminalPlatform;
}

const STATUS_COMMAND_CHARS = 300;

/** Every terminal, the person's and the agents', and their description for the window. "change" names a terminal if nothing else changed. */
export class Dock extends EventEmitter<{ change: [terminalId?: string] }> {
  readonly settings: CurrentSettings;
  readonly places: Places;
  readonly launcher: Launcher;
  readonly tabs: Tabs;
  readonly shells: AgentShells;
  readonly tmux: Tmux;
  readonly indicators = new TabIndicators();

  constructor({ settings, places, ...options }: DockOptions) {
    super();
    const env = shellEnvironment(options.env);
    this.settings = settings;
    const agentEnvs = (): Record<string, string>[] => [...(settings.agents?.values() ?? [])].map((agent) => agent.env);
    this.places = { ...places, agentEnvs };
    this.launcher = new Launcher(settings, places.runFolder, options.platform);
    this.tabs = new Tabs(this.launcher, settings, env).on("change", () => this.emit("change"));
    const { permissionsFolder = places.runFolder } = places;
    const grants = new PathGrants(join(permissionsFolder, "granted-paths.json"), () => this.emit("change"));
    const writable = new WritableFolders(join(permissionsFolder, "writable-folders"));
    const hostEnv = (): Record<string, string> => writable.hostEnvironment(env);
    const sandboxing = new ShellSandboxing(this.places, hostEnv, () => this.launcher.all, options.sandboxSystem);
    this.shells = new AgentShells(this.launcher, sandboxing, settings, env, grants, writable);
    this.tmux = new Tmux(hostEnv, () => this.launcher.all.flatMap(({ everyPid }) => everyPid));
    for (const source of [this.launcher, this.indicators])
      source.on("change", (one?: Terminal) => this.emit("change", one?.id));
  }

  get state(): DockState {
    return this.stateSince({ tabs: [], backgroundTabs: [], agentShells: [], splits: [] }, new Set());
  }

  /** Looks only at the terminals that are new or `changed`, since describing one reads its processes and its folder. */
  stateSince(earlier: DockState, changed: ReadonlySet<string>): DockState {
    const kept = <Info extends TerminalInfo>(infos: Info[], { id }: Terminal): Info | undefined =>
      changed.has(id) ? undefined : infos.find((info) => info.id === id);
    return {
      tabs: this.tabs.all.map(
        (terminal) =>
          kept(earlier.tabs, terminal) ?? {
            ...this.describe(terminal),
            shared: this.tabs.grantFor(terminal.id)?.level ?? "none",
            number: this.tabs.numberOf(terminal),
            hasAgentCommands: terminal.hasHadAgent,
            name: terminal.name ?? null,
            problem: this.tabs.problemOf(terminal),
            host: terminal.host,
            innerShell: terminal.innerShell ?? null,
          },
      ),
      splits: this.tabs.splits,
      backgroundTabs: this.shells.background.all.map(
        ({ terminal, shell, command }) =>
          kept(earlier.backgroundTabs, terminal) ?? {
            ...this.describe(terminal),
            conversationId: shell.workplace.id,
            command: command && cut(command, STATUS_COMMAND_CHARS),
            exitCode: command === null ? null : (terminal.lastFollowed?.exitCode ?? null),
            confinement: shell.confinement,
            outOfDate: this.shells.isOutOfDate(shell),
          },
      ),
      agentShells: [...this.shells.all].map(
        ([conversationId, shell]) =>
          kept(earlier.agentShells, shell.terminal) ?? {
            ...this.describe(shell.terminal),
            conversationId,
            blocked: shell.sandbox?.blockedPerson ?? null,
            confinement: shell.confinement,
            outOfDate: this.shells.isOutOfDate(shell),
          },
      ),
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.shells.closeAll(), this.launcher.closeAll()]);
  }

  private describe(terminal: Terminal): TerminalInfo {
    const { activity, occupant, isFullScreen } = terminal;
    const { waitingCommand, isAsking, readCount } = this.indicators.of(terminal);
    return {
      id: terminal.id,
      label: labelOf(terminal),
      title: terminal.title,
      cwd: terminal.folder,
      scrollback: terminal.scrollback,
      activity:
        activity.kind === "running" ? { ...activity, command: cut(activity.command, STATUS_COMMAND_CHARS) } : activity,
      commandIds: terminal.runningIds,
      occupied: occupant !== undefined,
      occupant: occupant ?? null,
      isFullScreen,
      hiddenInput: this.indicators.showsLock(terminal),
      mayMissHiddenInput: !terminal.isTransparent,
      isGateStuck: terminal.isGateStuck,
      waitingCommand: waitingCommand && cut(waitingCommand, STATUS_COMMAND_CHARS),
      isAsking,
      readCount,
    };
  }
}
