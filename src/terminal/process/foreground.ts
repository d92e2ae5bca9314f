import { isInteractiveShell } from "../integration/dialects.ts";
import type { Layer } from "../layer.ts";
import { hasPinentry, hasSilentRead, isHiddenInput } from "../prompt/hidden-input.ts";
import type { Pty } from "../pty/pty.ts";
import type { Screen } from "../screen/screen.ts";
import {
  describeProcess,
  isReadingTerminal,
  isSurelyNotReading,
  mayAwaitInput,
  type ProcessInfo,
  processTree,
  showsWaits,
} from "./processes.ts";

const AT_PROMPT = new Set(["drawing", "prompt", "continuing", "asking", "loading"]);

/** What the system shows of the program that has the terminal. Every answer is fresh. */
export class Foreground {
  private shell: ProcessInfo | undefined;
  private startedMuted = false;
  private wasHidden = false;

  constructor(
    private readonly pty: Pty,
    private readonly screen: Screen,
    /** The innermost shell with marks. */
    private readonly layer: () => Layer,
  ) {}

  get shellPid(): number | undefined {
    return this.shell?.pid;
  }

  get shellArgv(): string[] | undefined {
    return this.shell?.argv;
  }

  /** Call when the shell first speaks. In a sandbox it is not the pty's first process, but the first there with its name. */
  noteShell(program: string): void {
    const tree = processTree(this.pty.pid);
    this.shell ??= tree.find(({ argv }) => argv[0] === program) ?? tree[0];
  }

  noteCommandStart(): void {
    this.wasHidden = false;
    const mode = this.pty.lineMode();
    this.startedMuted = mode?.canonical === true && !mode.echo;
  }

  get process(): ProcessInfo | undefined {
    const group = this.pty.foregroundGroup();
    // The first program of a pipeline leads the group, and may be the first to end.
    return group === undefined ? undefined : (describeProcess(group) ?? this.members[0]);
  }

  /** False also where the platform cannot tell. */
  get isShell(): boolean {
    return this.pty.foregroundGroup() === (this.shell?.pid ?? this.pty.pid);
  }

  /** All that runs in this terminal, on nested ones too, each after its parent. */
  get everyProcess(): ProcessInfo[] {
    return this.layer().prompt.state.phase === "exited" ? [] : processTree(this.pty.pid);
  }

  get everyPid(): number[] {
    return this.everyProcess.map(({ pid }) => pid);
  }

  get isAtHiddenInput(): boolean {
    this.wasHidden = this.findHiddenInput();
    return this.wasHidden;
  }

  private findHiddenInput(): boolean {
    const { pty } = this;
    const { prompt, host } = this.layer();
    const { phase } = prompt.state;
    const mode = pty.lineMode();
    if (!mode || mode.echo) return false;
    // A prompt hook or a key binding may ask for a password. The shell's own line editor never does.
    // Another machine's marks do not vouch for this one's terminal, and its hooks cannot be seen.
    if (AT_PROMPT.has(phase) && (host === null || (!mode.canonical && phase !== "drawing")))
      return mode.canonical ? this.awaitsInput || !showsWaits() : this.members.length > 1 && hasPinentry(pty.tty);
    if (mode.canonical && this.isMerelyMuted) return false;
    if (host !== null && phase === "running" && this.opensWithSilentRead) return true;
    const busyShellPid =
      phase === "running" && this.process?.argv.join() === this.shell?.argv.join() ? this.shell?.pid : undefined;
    return isHiddenInput({
      mode,
      tty: pty.tty,
      rootPid: pty.pid,
      beforeCursor: this.screen.lineBeforeCursor(),
      busyShellPid,
      wasHidden: this.wasHidden,
    });
  }

  /** Whether the program shows every sign of waiting for a key. */
  get awaitsInput(): boolean {
    // ssh reads all the time, whatever the command behind it does.
    if (this.layer().host !== null && !this.showsPrompt) return this.opensWithSilentRead;
    const waits = this.pty.lineMode()?.canonical === false ? mayAwaitInput : isReadingTerminal;
    return this.members.some(({ pid }) => waits(pid));
  }

  /** Whether the program is known to be blocked on a line of input. */
  get isReadingLine(): boolean {
    return this.pty.lineMode()?.canonical === true && this.awaitsInput;
  }

  /** The cursor stands after some text. The system hides what a setuid program such as sudo waits for. */
  get showsPrompt(): boolean {
    return this.screen.aroundCursor().before.trim() !== "";
  }

  /** The name of a program that stands where the integrated shell stood, and sends no marks. */
  get usurper(): string | undefined {
    const { process, shell } = this;
    if (process?.pid === this.layer().carrierPid) return undefined;
    if (!process || !shell || process.argv.join() === shell.argv.join()) return undefined;
    return (process.pid === shell.pid || isInteractiveShell(process)) && this.awaitsInput ? process.name : undefined;
  }

  /** Another machine's terminal mode cannot be seen. There, a `read -s` counts until its command has printed a line. */
  private get opensWithSilentRead(): boolean {
    const { screen } = this;
    const run = this.layer().session.latestRun;
    if (!run?.output.isOpen) return false;
    return hasSilentRead(run.text) && run.output.first === screen.lineStart(screen.cursorLine);
  }

  /** An earlier command left echo off, and this one neither asks nor reads. */
  private get isMerelyMuted(): boolean {
    if (!this.startedMuted || this.showsPrompt) return false;
    const { members } = this;
    return members.length > 0 && members.every(({ pid }) => isSurelyNotReading(pid)) && !hasPinentry(this.pty.tty);
  }

  /** The processes of the job that has the terminal. */
  get members(): ProcessInfo[] {
    const foreground = this.pty.foregroundGroup();
    return processTree(this.pty.pid).filter(({ group }) => group === foreground);
  }
}
