import type { PromptState } from "../prompt/prompt-state.ts";
import { ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN, type Screen } from "../screen/screen.ts";
import { Output } from "./output.ts";

interface TapSource {
  promptState(): PromptState;
  hasJobs(): boolean;
}

/** What programs print in a terminal, across its commands. A shell with marks has its prompts and typed lines left out. */
export class Tap {
  readonly output: Output;
  private hasSkipped = false;
  /** Looked up once at each prompt, since a job that prints its last words is gone by the time that they come. */
  private hasJobs: boolean | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly source: TapSource,
    private readonly onOutput: (chars: number) => void,
  ) {
    this.output = new Output(screen.size.cols);
    if (screen.isAlternate) this.output.write(ENTER_FULL_SCREEN);
    this.isFromProgram();
    screen.on("output", this.write).on("resize", this.resize);
  }

  close(): void {
    this.screen.off("output", this.write).off("resize", this.resize);
  }

  /** At a prompt with nothing typed, what comes may be a background job's. */
  private isFromProgram(): boolean {
    const state = this.source.promptState();
    const isRunning = state.phase === "running" || state.phase === "plain";
    if (state.phase !== "prompt") this.hasJobs = undefined;
    if (state.phase === "prompt" || state.phase === "drawing") this.hasJobs ??= this.source.hasJobs();
    return isRunning || (this.hasJobs === true && state.phase === "prompt" && !state.draft);
  }

  private readonly resize = (): void => this.output.resize(this.screen.size.cols);

  private readonly write = (text: string): void => {
    const { output } = this;
    if (!this.isFromProgram()) {
      this.hasSkipped = true;
      return;
    }
    if (this.hasSkipped) {
      output.interruptSequence();
      if (!this.screen.isAlternate) output.write(LEAVE_FULL_SCREEN);
      if (/[^\n]$/.test(output.live.slice(-1))) output.write("\n");
    }
    this.hasSkipped = false;
    output.write(text);
    this.onOutput(text.length);
  };
}
