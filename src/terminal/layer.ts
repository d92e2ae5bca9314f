import { hostname } from "node:os";
import type { CommandHistory } from "./command/command-log.ts";
import type { Bars } from "./command/command-ranges.ts";
import type { Channel } from "./integration/channel.ts";
import type { ShellKind } from "./integration/dialects.ts";
import { MarkScanner } from "./integration/marks.ts";
import { InputLedger } from "./prompt/input-queue.ts";
import type { ProgramLine } from "./prompt/program-line.ts";
import { Prompt } from "./prompt/prompt.ts";
import type { Pty } from "./pty/pty.ts";
import type { Screen } from "./screen/screen.ts";
import { ShellSession } from "./shell.ts";

/** What the shells of one terminal share. */
export interface LayerParts {
  pty: Pty;
  screen: Screen;
  bars: Bars;
  programLine: ProgramLine;
}

interface LayerOptions {
  /** Undefined for a shell without integration. */
  kind: ShellKind | undefined;
  cwd: string;
  commands: CommandHistory;
}

/** One shell in a terminal. Each has its own secret, prompt and commands, so no shell's marks speak for another. */
export class Layer {
  readonly input: InputLedger;
  readonly prompt: Prompt;
  readonly session: ShellSession;
  kind: ShellKind | undefined;
  scanner: MarkScanner;
  /** The machine that it runs on, if that is not this one. */
  host: string | null = null;
  /** What that machine calls itself. */
  hostname = hostname();
  /** For an inner shell, the process here without which it is gone: itself, or the ssh that leads to it. */
  carrierPid: number | undefined;

  constructor(
    parts: LayerParts,
    readonly channel: Channel,
    { kind, cwd, commands }: LayerOptions,
  ) {
    this.kind = kind;
    this.scanner = new MarkScanner(channel.secret);
    this.input = new InputLedger(parts.pty);
    this.prompt = new Prompt({ ...parts, input: this.input, channel }, kind !== undefined);
    this.session = new ShellSession({ ...parts, input: this.input, channel, prompt: this.prompt }, commands, cwd);
  }
}
