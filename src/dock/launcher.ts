import { EventEmitter } from "node:events";
import type { AgentSetting } from "../protocol/agents.ts";
import type { SettingKey, Settings } from "../protocol/settings.ts";
import type { TerminalColours, TerminalSize } from "../protocol/terminals.ts";
import {
  PipedProgram,
  type ShellSpec,
  Terminal,
  type TerminalPlatform,
  terminalPlatform,
  Watchdog,
} from "../terminal/terminal.ts";

export interface CurrentSettings {
  readonly values: Settings;
  readonly agents?: ReadonlyMap<string, AgentSetting>;
  /** What is wrong in settings.json, if that is why this setting has its value. */
  faultOf?(key: SettingKey): string | undefined;
  /** Saves a value. Only a choice of the person's may lead here. */
  set?(key: SettingKey, value: unknown): void;
}

const DEFAULT_SIZE: TerminalSize = { cols: 120, rows: 30 };

/** Until a window says what its theme has. */
const DEFAULT_COLOURS: TerminalColours = {
  foreground: "#d0d0d0",
  background: "#000000",
  ansi: ["aa", "ff"].flatMap((on) =>
    [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => `#${[1, 2, 4].map((bit) => (bits & bit ? on : "00")).join("")}`),
  ),
};

/** Starts every terminal, and so can find and end them all. "change" names the terminal, unless one came or went. */
export class Launcher extends EventEmitter<{ change: [terminal?: Terminal] }> {
  colours: TerminalColours = DEFAULT_COLOURS;
  private readonly terminals = new Map<string, Terminal>();
  private readonly openedIds = new Set<string>();
  private readonly closing = new Set<Promise<void>>();
  private readonly watchdog = new Watchdog();

  constructor(
    private readonly settings: CurrentSettings,
    private readonly runFolder: string,
    readonly platform: TerminalPlatform = terminalPlatform(),
  ) {
    super();
  }

  open(shell: ShellSpec, size = DEFAULT_SIZE, predecessor?: Terminal): Terminal {
    const scrollback = this.settings.values["terminal.scrollbackLines"];
    const screen = { ...size, scrollback, colours: () => this.colours };
    const terminal = new Terminal({ shell, screen, runFolder: this.runFolder, predecessor, platform: this.platform });
    terminal.setMaxListeners(0).on("change", () => this.emit("change", terminal));
    const session = terminal.pid;
    // Windows has neither sessions nor sh.
    if (this.platform.system !== "win32") {
      this.watchdog.watch(session, shell.role);
      terminal.on("change", () => this.watchdog.refreshSoon(session));
      terminal.once("exit", () => this.watchdog.forget(session));
    }
    this.terminals.set(terminal.id, terminal);
    this.openedIds.add(terminal.id);
    this.emit("change");
    return terminal;
  }

  /** A program without a terminal. The caller ends it, unless the host is killed first. */
  startPiped(launch: ConstructorParameters<typeof PipedProgram>[0]): PipedProgram {
    return new PipedProgram(launch, this.platform.system === "win32" ? undefined : this.watchdog);
  }

  get all(): Terminal[] {
    return [...this.terminals.values()];
  }

  find(id: string): Terminal | undefined {
    return this.terminals.get(id);
  }

  /** In this run of Tandem, whether or not it is still open. */
  hasOpened(id: string): boolean {
    return this.openedIds.has(id);
  }

  /** Has every other terminal that is flooding stand back for a moment, so that a key's echo is not queued behind it. */
  giveWayTo(typedIn: Terminal): void {
    for (const terminal of this.terminals.values()) if (terminal !== typedIn) terminal.giveWay();
  }

  close(terminal: Terminal): Promise<void> {
    this.terminals.delete(terminal.id);
    this.emit("change");
    const closed = terminal.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
    return closed;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.closing, ...this.all.map((terminal) => this.close(terminal))]);
    await this.watchdog.close();
  }
}
