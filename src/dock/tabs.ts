import { EventEmitter, setMaxListeners } from "node:events";
import type { ShareLevel, TerminalSize } from "../protocol/terminals.ts";
import { dialectOf, type Program, type ShellSpec, type Terminal } from "../terminal/terminal.ts";
import { chooseFolder, folderName } from "./folders.ts";
import type { CurrentSettings, Launcher } from "./launcher.ts";
import { describeMissingShell, personShell } from "./shell-choice.ts";

/** The person's leave for an agent to use one tab. It lasts through a change of level, and so do reads, waits and watches. */
export interface Grant {
  readonly level: ShareLevel;
  /** Aborts when this grant ends, which ends everything that was begun under it. */
  readonly revoked: AbortSignal;
  /** Aborts also when the level changes, and is then replaced: what waited to be typed stays refused. */
  readonly typingRevoked: AbortSignal;
}

class Sharing implements Grant {
  private readonly reading = new AbortController();
  private typing = new AbortController();
  readonly revoked = this.reading.signal;

  constructor(public level: ShareLevel) {
    setMaxListeners(0, this.revoked);
  }

  get typingRevoked(): AbortSignal {
    return this.typing.signal;
  }

  changeTo(level: ShareLevel): void {
    const earlier = this.typing;
    this.level = level;
    this.typing = new AbortController();
    earlier.abort();
  }

  revoke(): void {
    this.reading.abort();
    this.typing.abort();
  }
}

/** A shell that ends sooner than this, without a prompt, never started. */
const FAILED_START_MS = 1000;

/** Such as "cargo — api". */
export function labelOf(terminal: Terminal, program: Program = terminal.program): string {
  return `${terminal.name ?? program.name} — ${folderName(program.folder)}`;
}

/** The person's own terminals: their layout, which is their order in the strip, and which of them an agent may use. */
export class Tabs extends EventEmitter<{ change: [] }> {
  private readonly terminals: Terminal[] = [];
  private readonly grants = new Map<string, Sharing>();
  private readonly problems = new WeakMap<Terminal, string>();

  constructor(
    private readonly launcher: Launcher,
    private readonly settings: CurrentSettings,
    private readonly env: Record<string, string>,
  ) {
    super();
  }

  get all(): readonly Terminal[] {
    return this.terminals;
  }

  find(id: string): Terminal | undefined {
    return this.terminals.find((terminal) => terminal.id === id);
  }

  /** Whether the shell of a new tab would be one that can take an agent's command. */
  get opensIntegrated(): boolean {
    const { program } = personShell(this.settings.values["terminal.shell"], this.env, this.launcher.platform.system);
    return dialectOf(program) !== undefined;
  }

  open(conversationFolder: string | null, size?: TerminalSize): { terminalId: string; notice: string | null } {
    const { values } = this.settings;
    const { program, found } = personShell(values["terminal.shell"], this.env, this.launcher.platform.system);
    const { folder, notice } = chooseFolder([conversationFolder, values["codeExecution.workspace"]]);
    const terminal = this.launcher.open({ program, cwd: folder, env: this.env, role: "person" }, size);
    if (found) this.watchStart(terminal);
    else this.problems.set(terminal, describeMissingShell(program));
    this.terminals.push(terminal);
    this.emit("change");
    return { terminalId: terminal.id, notice };
  }

  /** A tab for one program, such as an agent's sign-in. It is as private as any other. */
  openProgram(name: string, launch: Omit<ShellSpec, "role">, size?: TerminalSize): { terminalId: string } {
    const terminal = this.launcher.open({ ...launch, role: "person" }, size);
    this.terminals.push(terminal);
    this.rename(terminal.id, name);
    return { terminalId: terminal.id };
  }

  /** Leaves the tab open and names its program if one is running, unless the person has confirmed. */
  close(id: string, confirmed: boolean): { running: string } | null {
    const terminal = this.find(id);
    if (!terminal) return null;
    const running = confirmed ? undefined : terminal.occupant;
    if (running !== undefined) return { running };
    this.terminals.splice(this.terminals.indexOf(terminal), 1);
    this.share(id, "none");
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

  grantFor(id: string): Grant | undefined {
    return this.grants.get(id);
  }

  /** Only the window may call this. */
  share(id: string, level: ShareLevel | "none"): void {
    const previous = this.grants.get(id);
    if (previous?.level === level) return;
    if (level === "none") {
      this.grants.delete(id);
      previous?.revoke();
    } else if (previous) previous.changeTo(level);
    else if (this.find(id)) this.grants.set(id, new Sharing(level));
    this.emit("change");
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
      const { program } = terminal.spec;
      this.problems.set(terminal, `The shell ${program} ended as it started, with status ${activity.code}.`);
    };
    terminal.on("change", look);
  }
}
