import { EventEmitter, setMaxListeners } from "node:events";
import type { ShareLevel, TerminalSize } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { chooseFolder } from "./folders.ts";
import { occupantOf } from "./labels.ts";
import type { CurrentSettings, Launcher } from "./launcher.ts";
import { describeMissingShell, personShell } from "./shell-choice.ts";

export interface Grant {
  level: ShareLevel;
  /** Aborts when this grant ends, which ends everything that was begun under it. */
  revoked: AbortSignal;
}

/** Which of the person's tabs an agent may use. Only the window changes that. */
export class Sharing extends EventEmitter<{ change: [] }> {
  private readonly grants = new Map<string, Grant & { revoke(): void }>();

  grantFor(terminalId: string): Grant | undefined {
    return this.grants.get(terminalId);
  }

  set(terminalId: string, level: ShareLevel | "none"): void {
    const previous = this.grants.get(terminalId);
    if (previous?.level === level) return;
    this.grants.delete(terminalId);
    if (level !== "none") {
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      this.grants.set(terminalId, { level, revoked: controller.signal, revoke: () => controller.abort() });
    }
    previous?.revoke();
    this.emit("change");
  }
}

/** A shell that ends sooner than this, without a prompt, never started. */
const FAILED_START_MS = 1000;

/** The person's own terminals, in the order of the tab strip. */
export class Tabs extends EventEmitter<{ change: [] }> {
  private readonly terminals: Terminal[] = [];
  private readonly problems = new WeakMap<Terminal, string>();

  constructor(
    private readonly launcher: Launcher,
    private readonly settings: CurrentSettings,
    private readonly env: Record<string, string>,
    private readonly sharing: Sharing,
  ) {
    super();
  }

  get all(): readonly Terminal[] {
    return this.terminals;
  }

  find(id: string): Terminal | undefined {
    return this.terminals.find((terminal) => terminal.id === id);
  }

  open(conversationFolder: string | null, size?: TerminalSize): { terminalId: string; notice: string | null } {
    const { values } = this.settings;
    const { program, found } = personShell(values["terminal.shell"], this.env);
    const { folder, notice } = chooseFolder([conversationFolder, values["codeExecution.workspace"]]);
    const terminal = this.launcher.open({ program, cwd: folder, env: this.env, role: "person" }, size);
    if (found) this.watchStart(terminal);
    else this.problems.set(terminal, describeMissingShell(program));
    this.terminals.push(terminal);
    this.emit("change");
    return { terminalId: terminal.id, notice };
  }

  /** Leaves the tab open and names its program if one is running, unless the person has confirmed. */
  close(id: string, confirmed: boolean): { running: string } | null {
    const terminal = this.find(id);
    if (!terminal) return null;
    const running = confirmed ? undefined : occupantOf(terminal);
    if (running !== undefined) return { running };
    this.terminals.splice(this.terminals.indexOf(terminal), 1);
    this.sharing.set(id, "none");
    void this.launcher.close(terminal);
    this.emit("change");
    return null;
  }

  rename(id: string, name: string): void {
    const terminal = this.find(id);
    if (terminal) terminal.name = name.replace(/\p{C}/gu, "") || undefined;
    this.emit("change");
  }

  problemOf(terminal: Terminal): string | null {
    return this.problems.get(terminal) ?? null;
  }

  share(id: string, level: ShareLevel | "none"): void {
    if (this.find(id)) this.sharing.set(id, level);
  }

  move(id: string, index: number): void {
    const terminal = this.find(id);
    if (!terminal) return;
    this.terminals.splice(this.terminals.indexOf(terminal), 1);
    this.terminals.splice(index, 0, terminal);
    this.emit("change");
  }

  private watchStart(terminal: Terminal): void {
    const deadline = performance.now() + FAILED_START_MS;
    const look = (): void => {
      const { activity } = terminal;
      if (activity.kind === "starting" || activity.kind === "unknown") return;
      terminal.off("change", look);
      if (activity.kind !== "exited" || performance.now() > deadline) return;
      const { program } = terminal.options.shell;
      this.problems.set(terminal, `The shell ${program} ended as it started, with status ${activity.code}.`);
    };
    terminal.on("change", look);
  }
}
