import { readFileSync } from "node:fs";
import { AGENT_TERMINAL } from "../../access/caller.ts";
import type { CommandResult } from "../../protocol/results.ts";
import { dialectOf, type Terminal } from "../../terminal/terminal.ts";
import type { Stage } from "./stage.ts";
import { until, WAIT_SECONDS } from "./trials.ts";

/** One terminal, from the agent's side through the tools, and from the person's through the keyboard. */
export class Seat {
  private constructor(
    readonly stage: Stage,
    readonly id: string,
    private readonly find: () => Terminal | undefined,
  ) {}

  /** A new tab of the person's, shared as "Read + run". */
  static inTab(stage: Stage): Seat {
    const { tabs } = stage.dock;
    const { terminalId } = tabs.open(stage.workplace.folder);
    tabs.share(terminalId, "read-run");
    return new Seat(stage, terminalId, () => tabs.find(terminalId));
  }

  /** A new shell of the agent's. */
  static async inAgentTab(stage: Stage): Promise<Seat> {
    const { dock, workplace } = stage;
    await dock.shells.close(workplace.id);
    await dock.shells.ensure(workplace);
    return new Seat(stage, AGENT_TERMINAL, () => dock.shells.all.get(workplace.id)?.terminal);
  }

  get terminal(): Terminal {
    return this.find() as Terminal;
  }

  get dialect(): string {
    return dialectOf(this.terminal.spec.program)?.name ?? "";
  }

  /** The command that has actor.ts play a part. */
  acting(part: string): string {
    return `${this.dialect === "powershell" ? "& $env:TRIAL_NODE" : '"$TRIAL_NODE"'} actor.mjs ${part}`;
  }

  call<Result = CommandResult>(tool: string, input: object = {}): Promise<Result> {
    return this.stage.call<Result>(tool, { terminal: this.id, ...input });
  }

  run(command: string, seconds = WAIT_SECONDS): Promise<CommandResult> {
    return this.call("terminal_run", { command, wait_seconds: seconds });
  }

  wait(): Promise<CommandResult> {
    return this.call("terminal_wait", { wait_seconds: WAIT_SECONDS });
  }

  type(keys: string): void {
    this.terminal.type(Buffer.from(keys));
  }

  async typeAtPrompt(keys: string): Promise<void> {
    await this.untilIdle();
    this.type(keys);
  }

  async untilIdle(): Promise<void> {
    const obstacle = await this.terminal.awaitFreePrompt(this.stage);
    if (obstacle)
      await until(this.stage, () => this.terminal.activity.kind === "idle", "The prompt did not come back.");
  }

  untilLastLine(line: string): Promise<void> {
    const isShown = (): boolean => this.terminal.lines().at(-1)?.trim() === line;
    return until(this.stage, isShown, `"${line}" did not appear.`);
  }

  /** What a command has been told to write. */
  async untilWritten(file: string): Promise<string> {
    const { stage } = this;
    await until(stage, () => stage.has(file), "A command that was typed did not run.");
    return readFileSync(stage.path(file), "utf8").trim();
  }
}
