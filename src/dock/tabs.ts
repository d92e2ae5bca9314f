import { EventEmitter, setMaxListeners } from "node:events";
import {
  AGENT_PANE,
  type Direction,
  isSplit,
  type Layout,
  layoutWith,
  MAX_PANES,
  movePane,
  panesOf,
  placePane,
  removePane,
  type Split,
  separatePane,
  withSizes,
} from "../common/pane-layout.ts";
import { Problem } from "../common/problem.ts";
import { cutAtGraphemes } from "../common/text.ts";
import { MAX_TAB_NAME_CHARS } from "../protocol/limits.ts";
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

interface Opened {
  terminalId: string;
  /** Names a folder that was passed over. */
  notice: string | null;
}

/** Control and invisible characters. The group has those that hold an emoji together: joiners, and a flag's tags. */
const UNPRINTED =
  /((?<=\p{Extended_Pictographic}(?:\p{Emoji_Modifier}|\ufe0f)?)\u200d(?=\p{Extended_Pictographic})|\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|[\p{Cc}\p{Cf}\p{Cs}\p{Co}]/gu;

/** A shell that ends sooner than this, without a prompt, never started. */
const FAILED_START_MS = 1000;

/** Such as "cargo — api". */
export function labelOf(terminal: Terminal, program: Program = terminal.program): string {
  return `${terminal.name ?? program.name} — ${folderName(program.folder)}`;
}

/** The person's own terminals: their order in the strip, their splits, and which of them an agent may use. */
export class Tabs extends EventEmitter<{ change: [] }> {
  private layouts: Layout[] = [];
  /** In the order of `layouts`. */
  private terminals: Terminal[] = [];
  private readonly numbers = new WeakMap<Terminal, number>();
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

  get splits(): Split[] {
    return this.layouts.filter(isSplit);
  }

  numberOf(terminal: Terminal): number {
    return this.numbers.get(terminal) ?? 0;
  }

  find(id: string): Terminal | undefined {
    return this.terminals.find((terminal) => terminal.id === id);
  }

  /** Whether the shell of a new tab would be one that can take an agent's command. */
  get opensIntegrated(): boolean {
    const { program } = personShell(this.settings.values["terminal.shell"], this.env, this.launcher.platform.system);
    return dialectOf(program) !== undefined;
  }

  open(conversationFolder: string | null, size?: TerminalSize): Opened {
    return this.openIn([conversationFolder], size);
  }

  /**
   * Opens a terminal beside a pane, in that pane's folder. It is not shared. The Agent tab's folder is not taken: an
   * agent chooses it, and the person's prompt may run what it finds there.
   */
  split(beside: string, direction: Direction, conversationFolder: string | null, size?: TerminalSize): Opened {
    this.demandRoomBeside(beside);
    // Inside ssh this is the folder on this machine.
    const opened = this.openIn([this.find(beside)?.discreetProgram.folder, conversationFolder], size);
    this.place(opened.terminalId, beside, direction);
    return opened;
  }

  /** Moves a pane from wherever it is to the side of another. */
  place(pane: string, beside: string, direction: Direction): void {
    this.demandOpen(pane);
    this.demandRoomBeside(beside, pane);
    this.arrange(placePane(this.layouts, pane, beside, direction));
  }

  separate(pane: string): void {
    this.arrange(separatePane(this.layouts, pane));
  }

  resize(pane: string, sizes: number[]): void {
    this.arrange(this.layouts.map((layout) => withSizes(layout, pane, sizes)));
  }

  /** A tab for one program, such as an agent's sign-in. It is as private as any other. */
  openProgram(name: string, launch: Omit<ShellSpec, "role">, size?: TerminalSize): { terminalId: string } {
    const terminal = this.launcher.open({ ...launch, role: "person" }, size);
    this.add(terminal);
    this.rename(terminal.id, name);
    return { terminalId: terminal.id };
  }

  /** Leaves the tab open and names its program if one is running, unless the person has confirmed. */
  close(id: string, confirmed: boolean): { running: string } | null {
    const terminal = this.find(id);
    if (!terminal) return null;
    const running = confirmed ? undefined : terminal.occupant;
    if (running !== undefined) return { running };
    this.arrange(removePane(this.layouts, id));
    this.share(id, "none");
    void this.launcher.close(terminal);
    return null;
  }

  rename(id: string, name: string): void {
    const terminal = this.find(id);
    if (terminal) terminal.name = cutAtGraphemes(name.replace(UNPRINTED, "$1"), MAX_TAB_NAME_CHARS) || undefined;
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
    const target = this.terminals[index] ?? this.terminals.at(-1);
    if (target) this.arrange(movePane(this.layouts, id, target.id));
  }

  private openIn(folders: (string | null | undefined)[], size?: TerminalSize): Opened {
    const { values } = this.settings;
    const { program, found } = personShell(values["terminal.shell"], this.env, this.launcher.platform.system);
    const { folder, notice } = chooseFolder([...folders, values["codeExecution.workspace"]]);
    const terminal = this.launcher.open({ program, cwd: folder, env: this.env, role: "person" }, size);
    if (found) this.watchStart(terminal);
    else this.problems.set(terminal, describeMissingShell(program));
    this.add(terminal);
    return { terminalId: terminal.id, notice };
  }

  private add(terminal: Terminal): void {
    const taken = new Set(this.terminals.map((other) => this.numberOf(other)));
    let number = 1;
    while (taken.has(number)) number++;
    this.numbers.set(terminal, number);
    this.terminals.push(terminal);
    // Its room goes back to the split, and its last words stay in a tab of their own.
    terminal.once("exit", () => this.separate(terminal.id));
    this.arrange([...this.layouts, terminal.id]);
  }

  private arrange(layouts: Layout[]): void {
    const byId = new Map(this.terminals.map((terminal) => [terminal.id, terminal]));
    this.layouts = layouts;
    this.terminals = layouts.flatMap(panesOf).flatMap((pane) => byId.get(pane) ?? []);
    this.emit("change");
  }

  private demandOpen(pane: string): void {
    if (pane !== AGENT_PANE && !this.find(pane)) throw new Problem("That tab has been closed.");
  }

  private demandRoomBeside(beside: string, newcomer?: string): void {
    this.demandOpen(beside);
    const others = panesOf(layoutWith(this.layouts, beside) ?? beside).filter((pane) => pane !== newcomer);
    if (others.length >= MAX_PANES) throw new Problem(`A split holds at most ${MAX_PANES} panes.`);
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
