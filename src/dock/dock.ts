import { EventEmitter } from "node:events";
import { join } from "node:path";
import { Access } from "../access/access.ts";
import { Approvals } from "../access/approvals.ts";
import { FileRules } from "../access/files/file-rules.ts";
import { cut } from "../common/cut.ts";
import type { CommandLocation, DockState, TerminalInfo } from "../protocol/terminals.ts";
import { withHostPath } from "../sandbox/host-path.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { AgentShells } from "./agent-shells/agent-shells.ts";
import { Confiner, type Places } from "./agent-shells/shell-sandboxing.ts";
import { shellEnvironment } from "./environment.ts";
import { folderOf, isOccupied, labelOf } from "./labels.ts";
import { type CurrentSettings, Launcher } from "./launcher.ts";
import { Signs } from "./tab-indicators.ts";
import { Sharing, Tabs } from "./tabs.ts";
import { Tmux } from "./tmux.ts";

export interface DockOptions {
  settings: CurrentSettings;
  env: NodeJS.ProcessEnv;
  places: Places;
  /** For what the file tools have to remember beyond this run. */
  recordsFolder?: string;
  /** Without one, whatever needs approval is refused. */
  hasWindow: boolean;
}

const STATUS_COMMAND_CHARS = 300;
const LOCK_REFRESH_MS = 250;

/** Puts the dock's parts together, and describes them for the window. "change" names a terminal if nothing else changed. */
export class Dock extends EventEmitter<{ change: [terminalId?: string] }> {
  readonly launcher: Launcher;
  readonly tabs: Tabs;
  readonly shells: AgentShells;
  readonly approvals: Approvals;
  readonly access: Access;
  private readonly sharing = new Sharing();
  private readonly signs = new Signs();
  private readonly locks = new WeakMap<Terminal, { hidden: boolean; at: number; again?: NodeJS.Timeout }>();

  constructor({ settings, places, hasWindow, ...options }: DockOptions) {
    super();
    const env = shellEnvironment(options.env);
    const { sharing, signs } = this;
    this.launcher = new Launcher(settings, places.runFolder);
    this.tabs = new Tabs(this.launcher, settings, env, sharing);
    this.shells = new AgentShells(this.launcher, new Confiner(places, env), settings, env);
    this.approvals = new Approvals(hasWindow);
    const tmux = new Tmux(withHostPath(env), () => this.launcher.all.flatMap(({ foreground }) => foreground.everyPid));
    const fileRules = new FileRules(places, this.shells);
    const { shells, tabs, approvals } = this;
    const { recordsFolder = join(places.runFolder, "files") } = options;
    this.access = new Access({ settings, shells, tabs, approvals, sharing, signs, tmux, fileRules, recordsFolder });
    for (const part of [tabs, sharing]) part.on("change", () => this.emit("change"));
    for (const part of [this.launcher, signs]) part.on("change", (one?: Terminal) => this.emit("change", one?.id));
  }

  get state(): DockState {
    return this.stateSince({ tabs: [], backgroundTabs: [], agentShells: [] }, new Set());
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
            shared: this.sharing.grantFor(terminal.id)?.level ?? "none",
            hasAgentCommands: terminal.bars.hasHadAgent,
            name: terminal.name ?? null,
            problem: this.tabs.problemOf(terminal),
            host: terminal.layer.host,
            innerShell: terminal.nesting.candidate?.program ?? null,
          },
      ),
      backgroundTabs: this.shells.background.all.map(
        ({ terminal, shell, command }) =>
          kept(earlier.backgroundTabs, terminal) ?? {
            ...this.describe(terminal),
            conversationId: shell.workplace.id,
            command: command && cut(command, STATUS_COMMAND_CHARS),
            exitCode: command === null ? null : (terminal.session.commands.latest?.exitCode ?? null),
            confinement: shell.confinement,
            outOfDate: this.shells.isOutOfDate(shell),
          },
      ),
      agentShells: [...this.shells.all].map(
        ([conversationId, shell]) =>
          kept(earlier.agentShells, shell.terminal) ?? {
            ...this.describe(shell.terminal),
            conversationId,
            confinement: shell.confinement,
            outOfDate: this.shells.isOutOfDate(shell),
          },
      ),
    };
  }

  locate(terminalId: string, commandId: string): CommandLocation {
    const terminal = this.launcher.find(terminalId);
    if (!terminal) return "restarted";
    if (!terminal.bars.isOnScreen(commandId)) return "scrolled-away";
    return terminal.screen.isAlternate ? "covered" : "found";
  }

  async close(): Promise<void> {
    this.access.unattended.dispose();
    await Promise.all([this.shells.closeAll(), this.launcher.closeAll()]);
  }

  /** Finding hidden input can mean a look at every process, so the lock is a little behind. The door always looks afresh. */
  private showsLock(terminal: Terminal): boolean {
    const { kind } = terminal.activity;
    if (kind === "idle" || kind === "typing" || kind === "exited") return false;
    const known = this.locks.get(terminal);
    const freshMs = known ? known.at + LOCK_REFRESH_MS - performance.now() : 0;
    if (known && freshMs > 0) {
      // What has been printed since that look may be a password prompt, and nothing need follow it.
      known.again ??= setTimeout(() => {
        this.locks.delete(terminal);
        this.emit("change", terminal.id);
      }, freshMs).unref();
      return known.hidden;
    }
    const hidden = terminal.foreground.isAtHiddenInput;
    this.locks.set(terminal, { hidden, at: performance.now() });
    return hidden;
  }

  private describe(terminal: Terminal): TerminalInfo {
    const { activity } = terminal;
    const { waitingCommand, isAsking, readCount } = this.signs.of(terminal);
    return {
      id: terminal.id,
      label: labelOf(terminal),
      title: terminal.screen.title,
      cwd: folderOf(terminal),
      scrollback: terminal.options.screen.scrollback,
      activity:
        activity.kind === "running" ? { ...activity, command: cut(activity.command, STATUS_COMMAND_CHARS) } : activity,
      occupied: isOccupied(terminal),
      hiddenInput: this.showsLock(terminal),
      waitingCommand: waitingCommand && cut(waitingCommand, STATUS_COMMAND_CHARS),
      isAsking,
      readCount,
    };
  }
}
