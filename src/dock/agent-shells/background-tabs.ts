import type { Terminal } from "../../terminal/terminal.ts";
import type { Launcher } from "../launcher.ts";
import type { AgentShell } from "./agent-shells.ts";

/** In one conversation. */
export const MAX_BACKGROUND_TABS = 8;

export interface BackgroundTab {
  terminal: Terminal;
  /** The shell that it was started beside, and is confined with. */
  shell: AgentShell;
  /** Null in the tab of a shell that was set aside, where `terminal` is that shell's own. */
  command: string | null;
}

/** Nothing would be lost but its screen. */
export function isSpare(terminal: Terminal): boolean {
  return terminal.hasExited || (terminal.activity.kind === "idle" && terminal.leftRunning === undefined);
}

/** The agent's further shells, each for one command that does not end by itself, and earlier ones that still have such work. */
export class BackgroundTabs {
  private readonly tabs = new Map<string, BackgroundTab>();

  constructor(private readonly launcher: Launcher) {}

  get all(): BackgroundTab[] {
    return [...this.tabs.values()];
  }

  of(conversationId: string): BackgroundTab[] {
    return this.all.filter(({ shell }) => shell.workplace.id === conversationId);
  }

  /** The conversation's earlier shells that still run. */
  setAside(conversationId: string): AgentShell[] {
    return this.of(conversationId).flatMap(({ shell, command, terminal }) =>
      command === null && !terminal.hasExited ? shell : [],
    );
  }

  isInUse(conversationId: string): boolean {
    return this.of(conversationId).some(({ terminal }) => !isSpare(terminal));
  }

  hasRoom(conversationId: string): boolean {
    return this.of(conversationId).filter((tab) => !this.mayGiveWay(tab)).length < MAX_BACKGROUND_TABS;
  }

  /** A program that would end with `shell`: a job of its own, or one in a tab that is inside its sandbox. */
  workKeptBy(shell: AgentShell): string | undefined {
    if (shell.terminal.hasExited) return undefined;
    const job = shell.terminal.leftRunning;
    if (job !== undefined) return job;
    const inside = shell.confinement.sandboxed ? this.all.filter((tab) => tab.shell === shell) : [];
    const inUse = inside.find(({ terminal }) => terminal !== shell.terminal && !isSpare(terminal));
    return inUse?.terminal.program.name;
  }

  /** Opens a shell with the folder and exported variables of `shell`. */
  open(shell: AgentShell, command: string): BackgroundTab {
    const first = shell.terminal;
    const { cwd, exports } = first.saveShellState();
    const terminal = this.launcher.open({ ...first.spec, cwd, restore: exports, ...shell.beside(first) }, first.size);
    return this.add({ terminal, shell, command });
  }

  /** Keeps a shell that has made way for a new one. */
  adopt(shell: AgentShell): void {
    this.add({ terminal: shell.terminal, shell, command: null });
  }

  /** Leaves the tab open and names its program if one is running, unless the person has confirmed. */
  close(id: string, confirmed: boolean): { running: string } | null {
    const tab = this.tabs.get(id);
    if (!tab) return null;
    const running = tab.terminal.occupant ?? this.workBehind(tab);
    if (!confirmed && running !== undefined) return { running };
    void this.remove(tab);
    return null;
  }

  async closeAll(conversationId: string): Promise<void> {
    await Promise.all(this.of(conversationId).map((tab) => this.remove(tab)));
  }

  private workBehind({ shell, command }: BackgroundTab): string | undefined {
    return command === null ? this.workKeptBy(shell) : undefined;
  }

  private mayGiveWay(tab: BackgroundTab): boolean {
    return isSpare(tab.terminal) && this.workBehind(tab) === undefined;
  }

  /** A finished run of the same command gives way, or else the oldest finished tab if there is no room. */
  private add(tab: BackgroundTab): BackgroundTab {
    const earlier = this.of(tab.shell.workplace.id);
    this.tabs.set(tab.terminal.id, tab);
    const spare = earlier.filter((one) => this.mayGiveWay(one));
    const oldest = earlier.length >= MAX_BACKGROUND_TABS ? spare[0] : undefined;
    const replaced = spare.find((one) => one.command === tab.command) ?? oldest;
    if (replaced) void this.remove(replaced);
    return tab;
  }

  private remove({ terminal }: BackgroundTab): Promise<void> {
    this.tabs.delete(terminal.id);
    return this.launcher.close(terminal);
  }
}
