import { EventEmitter } from "node:events";
import { cut } from "../protocol/cut.ts";
import type { CommandLocation, DockState, TerminalInfo } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { Access } from "./access/access.ts";
import { Tmux } from "./access/tmux.ts";
import { AgentShells } from "./agent-shells.ts";
import { Approvals } from "./approvals.ts";
import { Confiner, type Places } from "./confiner.ts";
import { shellEnvironment } from "./environment.ts";
import { FileRules } from "./file-rules.ts";
import { folderOf, isOccupied, labelOf } from "./labels.ts";
import { type CurrentSettings, Launcher } from "./launcher.ts";
import { Sharing } from "./sharing.ts";
import { Signs } from "./signs.ts";
import { Tabs } from "./tabs.ts";

export interface DockOptions {
  settings: CurrentSettings;
  env: NodeJS.ProcessEnv;
  places: Places;
  /** Without one, whatever needs approval is refused. */
  hasWindow: boolean;
}

const STATUS_COMMAND_CHARS = 300;
const LOCK_REFRESH_MS = 250;

/** Puts the dock's parts together, and describes them for the window. */
export class Dock extends EventEmitter<{ change: [] }> {
  readonly launcher: Launcher;
  readonly tabs: Tabs;
  readonly shells: AgentShells;
  readonly approvals: Approvals;
  readonly access: Access;
  private readonly sharing = new Sharing();
  private readonly signs = new Signs();
  private readonly locks = new WeakMap<Terminal, { hidden: boolean; at: number }>();

  constructor({ settings, places, hasWindow, ...options }: DockOptions) {
    super();
    const env = shellEnvironment(options.env);
    const { sharing, signs } = this;
    this.launcher = new Launcher(settings, places.runFolder);
    this.tabs = new Tabs(this.launcher, settings, env, sharing);
    this.shells = new AgentShells(this.launcher, new Confiner(places, env), settings, env);
    this.approvals = new Approvals(hasWindow);
    const tmux = new Tmux(env, () => this.launcher.all.flatMap(({ foreground }) => foreground.everyPid));
    const fileRules = new FileRules(places, this.shells);
    const { shells, tabs, approvals } = this;
    this.access = new Access({ settings, shells, tabs, approvals, sharing, signs, tmux, fileRules });
    for (const part of [this.launcher, tabs, sharing, signs]) part.on("change", () => this.emit("change"));
  }

  get state(): DockState {
    return {
      tabs: this.tabs.all.map((terminal) => ({
        ...this.describe(terminal),
        shared: this.sharing.grantFor(terminal.id)?.level ?? "none",
        hasAgentCommands: terminal.bars.hasHadAgent,
        name: terminal.name ?? null,
        problem: this.tabs.problemOf(terminal),
        host: terminal.layer.host,
        innerShell: terminal.nesting.candidate?.program ?? null,
      })),
      backgroundTabs: this.shells.background.all.map(({ terminal, shell, command }) => ({
        ...this.describe(terminal),
        conversationId: shell.workplace.id,
        command: command && cut(command, STATUS_COMMAND_CHARS),
        exitCode: command === null ? null : (terminal.session.commands.latest?.exitCode ?? null),
        confinement: shell.confinement,
        outOfDate: this.shells.isOutOfDate(shell),
      })),
      agentShells: [...this.shells.all].map(([conversationId, shell]) => ({
        ...this.describe(shell.terminal),
        conversationId,
        confinement: shell.confinement,
        outOfDate: this.shells.isOutOfDate(shell),
      })),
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
    if (known && performance.now() - known.at < LOCK_REFRESH_MS) return known.hidden;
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
