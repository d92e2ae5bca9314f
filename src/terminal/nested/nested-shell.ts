import type { IMarker } from "@xterm/headless";
import { Problem } from "../../common/problem.ts";
import { waitFor } from "../../common/waiting.ts";
import { CommandHistory } from "../command/command-log.ts";
import { type Mark, MarkScanner, newSecret } from "../integration/marks.ts";
import { Layer, type LayerParts } from "../layer.ts";
import { guestScript, setUpLine } from "./guest-script.ts";
import { InBand, inertly } from "./in-band.ts";
import { type InnerShell, plainHostName } from "./inner-shell.ts";

const GREETING_TIMEOUT_MS = 6000;
const SCRIPT_TIMEOUT_MS = 12_000;
const MAX_LAG_MS = 1000;
const NEEDS = "Integration needs the prompt of bash 5.1 or newer, or of zsh.";

/**
 * Such as "db1 via bastion". The person may have gone on from where ssh led, so the shell's own
 * word counts too. It can add a name, and never take away the one that ssh was given here.
 */
function describeHost(hostname: string, { destination }: InnerShell, outer: Layer): string | null {
  const shortened = (name: string): string | undefined => name.replace(/^.*@/, "").split(".")[0];
  const isNews = shortened(hostname) !== shortened(destination ?? outer.hostname);
  return [isNews && hostname, destination, outer.host].filter(Boolean).join(" via ") || null;
}

/** A shell inside the terminal's own, here or over ssh, into which the person has had integration follow them. */
export class Guest extends Layer {
  private stage: "called" | "greeted" | "following" | "unsupported" = "called";
  private readonly calledAt = performance.now();
  private readonly typedAt: { line: IMarker | undefined; row: number; column: number };

  constructor(
    private readonly parts: LayerParts,
    private readonly inner: InnerShell,
    private readonly outer: Layer,
    private readonly inBand = new InBand(parts.pty, inner.carrierPid),
  ) {
    super(parts, inBand, { kind: "bash", cwd: outer.session.cwd, commands: new CommandHistory() });
    const { screen } = parts;
    const { cursorLine, buffer } = screen;
    this.host = inner.destination ?? outer.host;
    this.carrierPid = inner.carrierPid;
    this.typedAt = {
      line: screen.markLine(cursorLine),
      row: cursorLine - screen.lineStart(cursorLine),
      column: buffer.cursorX,
    };
  }

  get isBeingSetUp(): boolean {
    return this.stage === "called" || this.stage === "greeted";
  }

  /** Types the set-up line. Resolves once the shell's marks come, and throws a `Problem` if they do not. */
  async setUp(): Promise<void> {
    const nonce = newSecret();
    this.scanner = new MarkScanner(nonce);
    this.prompt.holdEarlyKeys(GREETING_TIMEOUT_MS + SCRIPT_TIMEOUT_MS);
    this.parts.pty.write(Buffer.from(setUpLine(nonce)));
    try {
      await this.awaitStageAfter("called", GREETING_TIMEOUT_MS);
      await this.awaitStageAfter("greeted", SCRIPT_TIMEOUT_MS);
      if (this.stage === "unsupported") throw new Problem(`That shell cannot have integration. ${NEEDS}`);
    } finally {
      this.typedAt.line?.dispose();
      this.prompt.releaseEarlyKeys();
    }
  }

  onMark(mark: Mark): void {
    if (this.stage === "called") {
      if (mark.kind === "greeting") this.onGreeting(mark.shell, plainHostName(mark.hostname));
    } else if (this.stage === "greeted" && mark.kind === "hello") {
      this.tidyScreen();
      this.enter("following");
    } else if (this.stage === "greeted" && mark.kind === "unsupported") this.enter("unsupported");
    else this.session.onMark(mark);
  }

  private enter(stage: Guest["stage"]): void {
    this.stage = stage;
    this.prompt.emit("change");
  }

  private async awaitStageAfter(stage: Guest["stage"], timeoutMs: number): Promise<void> {
    const hasEnded = (): boolean => this.prompt.state.phase === "exited";
    const deadline = { timeoutMs, signal: new AbortController().signal };
    await waitFor(this.prompt, () => this.stage !== stage || hasEnded() || undefined, deadline);
    if (hasEnded()) throw new Problem(`${this.inner.program} ended before integration was on.`);
    if (this.stage === stage) throw new Problem(`No shell answered. ${NEEDS}`);
  }

  private onGreeting(shell: "bash" | "zsh" | undefined, hostname: string): void {
    this.scanner = new MarkScanner(this.inBand.secret);
    this.kind = shell;
    this.inBand.lagMs = Math.min(performance.now() - this.calledAt, MAX_LAG_MS);
    this.hostname = hostname;
    this.host = describeHost(hostname, this.inner, this.outer);
    if (shell) this.parts.pty.write(inertly(guestScript(shell, this.inBand.secret)));
    this.enter(shell ? "greeted" : "unsupported");
  }

  /** Puts a short note in the place of the set-up line, if that is still on the screen. */
  private tidyScreen(): void {
    const { screen } = this.parts;
    const { line, row, column } = this.typedAt;
    const top = line && !line.isDisposed ? line.line + row - screen.buffer.baseY : -1;
    const back = top >= 0 ? `\x1b[${top + 1};${column + 1}H\x1b[J` : "";
    screen.write(`${back}\x1b[2m# Tandem's integration is on until this shell exits\x1b[m\r\n`);
  }
}
