import { readFileSync } from "node:fs";
import { isAlive } from "../../common/is-alive.ts";
import { Problem } from "../../common/problem.ts";
import { waitFor } from "../../common/waiting.ts";
import { dialectOf, quoted, type ShellDialect, scriptPath } from "../integration/dialects.ts";
import { COMMAND_VARIABLES } from "../integration/launch.ts";
import type { Channel } from "../integration/mailbox.ts";
import { type Mark, MarkScanner, newSecret } from "../integration/marks.ts";
import { LOAD_KEY } from "../prompt/keys.ts";
import type { Pty } from "../pty/pty.ts";
import type { LineAnchor } from "../screen/screen.ts";
import { Shell, type ShellDeps } from "../shell.ts";
import { type InnerShell, plainHostName } from "./inner-shell.ts";

/**
 * Text as a shell's `read` takes it from the terminal: one word with no Enter, ended by Ctrl+G.
 * If the connection drops on the way, the shell that gets it instead runs nothing.
 */
function inertly(text: string): Buffer {
  return Buffer.from(`${Buffer.from(text).toString("hex").replace(/../g, "\\x$&")}\x07`);
}

/** Answers through the terminal itself, for a shell that shares no files with the host. */
class InBand implements Channel {
  readonly secret = newSecret();
  readonly waitsAtEnd = false;
  readonly loadKey = LOAD_KEY;
  readonly canAnswer = true;
  lagMs = 0;
  private command = "";

  constructor(
    private readonly pty: Pty,
    private readonly carrierPid: number | undefined,
  ) {}

  get isOpen(): boolean {
    return this.carrierPid === undefined || isAlive(this.carrierPid);
  }

  offer(command: string): boolean {
    this.command = command;
    return true;
  }

  answer(word: "go" | "put" | "no"): boolean {
    const prefix = Buffer.from(word === "put" ? word : "");
    if (this.isOpen) this.pty.write(Buffer.concat([prefix, inertly(word === "no" ? "" : this.command)]));
    this.command = "";
    return true;
  }

  // This shell never waits at a command's end.
  stopAtGate(): void {}
  openGate(): void {}
}

/** How long the shell waits for the script before it returns to its prompt. */
const READ_SECONDS = 10;

/**
 * The one line that is typed. It means the same in bash and zsh, says which of them it is in, and reads
 * the script with echo off. `nonce` shows on the screen, so it signs the greeting and nothing else.
 */
function setUpLine(nonce: string): string {
  const about = `"\${BASH_VERSION-}" "\${ZSH_VERSION-}" "$(uname -n)"`;
  return [
    " __tandem_tty=$(stty -g)",
    "stty -echo -icanon",
    `printf '\\033]7770;${nonce};greeting;%s;%s;%s\\007' ${about}`,
    `read -r -t ${READ_SECONDS} -d $'\\a' __tandem_code || __tandem_code=`,
    'stty "$__tandem_tty"',
    'eval "$(printf %b "$__tandem_code")"\r',
  ].join("; ");
}

/** The integration for a shell that is already running. It lives in that shell's memory alone. */
function nestedScript({ name, evaluateUnaliased }: ShellDialect, secret: string): string {
  const withoutComments = (file: string): string =>
    readFileSync(scriptPath(file), "utf8").replace(/^\s*#.*\n|^\s+/gm, "");
  const definitions = quoted(withoutComments(`hooks.${name}`) + withoutComments(`nested.${name}`));
  return `${evaluateUnaliased?.(definitions)}; __tandem_start_nested ${secret} ${quoted(COMMAND_VARIABLES.join(" "))}`;
}

const GREETING_TIMEOUT_MS = 6000;
const SCRIPT_TIMEOUT_MS = 12_000;
const MAX_LAG_MS = 1000;
const NEEDS = "Integration needs the prompt of bash 5.1 or newer, or of zsh.";

/**
 * Such as "db1 via bastion". The person may have gone on from where ssh led, so the shell's own
 * word counts too. It can add a name, and never take away the one that ssh was given here.
 */
function describeHost(hostname: string, { destination }: InnerShell, outer: Shell): string | null {
  const shortened = (name: string): string | undefined => name.replace(/^.*@/, "").split(".")[0];
  const isNews = shortened(hostname) !== shortened(destination ?? outer.hostname);
  return [isNews && hostname, destination, outer.host].filter(Boolean).join(" via ") || null;
}

/** A shell inside the terminal's own, here or over ssh, into which the person has had integration follow them. */
export class NestedShell extends Shell {
  private stage: "called" | "greeted" | "following" | "unsupported" = "called";
  private readonly calledAt = performance.now();
  private readonly typedAt: { line: LineAnchor; row: number; column: number };

  constructor(
    deps: ShellDeps,
    private readonly inner: InnerShell,
    private readonly outer: Shell,
    private readonly inBand = new InBand(deps.pty, inner.carrierPid),
  ) {
    // Which shell it is comes with its greeting.
    super(deps, inBand, dialectOf("bash"), outer.cwd, outer);
    const { screen } = deps;
    const { cursorLine } = screen;
    this.host = inner.destination ?? outer.host;
    this.carrierPid = inner.carrierPid;
    this.typedAt = {
      line: screen.anchorLine(cursorLine),
      row: cursorLine - screen.lineStart(cursorLine),
      column: screen.cursorColumn,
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
    this.deps.pty.write(Buffer.from(setUpLine(nonce)));
    try {
      await this.awaitStageAfter("called", GREETING_TIMEOUT_MS);
      await this.awaitStageAfter("greeted", SCRIPT_TIMEOUT_MS);
      if (this.stage === "unsupported") throw new Problem(`That shell cannot have integration. ${NEEDS}`);
    } finally {
      this.typedAt.line.dispose();
      this.prompt.releaseEarlyKeys();
    }
  }

  override onMark(mark: Mark): void {
    if (this.stage === "called") {
      if (mark.kind === "greeting") this.onGreeting(mark.shell, plainHostName(mark.hostname));
    } else if (this.stage === "greeted" && mark.kind === "hello") {
      this.tidyScreen();
      this.enter("following");
    } else if (this.stage === "greeted" && mark.kind === "unsupported") this.enter("unsupported");
    else super.onMark(mark);
  }

  private enter(stage: NestedShell["stage"]): void {
    this.stage = stage;
    this.prompt.emit("change");
  }

  private async awaitStageAfter(stage: NestedShell["stage"], timeoutMs: number): Promise<void> {
    const hasEnded = (): boolean => this.prompt.state.phase === "exited";
    const deadline = { timeoutMs, signal: new AbortController().signal };
    await waitFor(this.prompt, () => this.stage !== stage || hasEnded() || undefined, deadline);
    if (hasEnded()) throw new Problem(`${this.inner.program} ended before integration was on.`);
    if (this.stage === stage) throw new Problem(`No shell answered. ${NEEDS}`);
  }

  private onGreeting(shell: "bash" | "zsh" | undefined, hostname: string): void {
    this.scanner = new MarkScanner(this.inBand.secret);
    this.dialect = shell && dialectOf(shell);
    this.inBand.lagMs = Math.min(performance.now() - this.calledAt, MAX_LAG_MS);
    this.hostname = hostname;
    this.host = describeHost(hostname, this.inner, this.outer);
    if (this.dialect) this.deps.pty.write(inertly(nestedScript(this.dialect, this.inBand.secret)));
    this.enter(shell ? "greeted" : "unsupported");
  }

  /** Puts a short note in the place of the set-up line, if that is still on the screen. */
  private tidyScreen(): void {
    const { screen } = this.deps;
    const { line, row, column } = this.typedAt;
    const top = line.row === undefined ? -1 : line.row + row - screen.topRow;
    const back = top >= 0 ? `\x1b[${top + 1};${column + 1}H\x1b[J` : "";
    screen.write(`${back}\x1b[2m# Tandem's integration is on until this shell exits\x1b[m\r\n`);
  }
}
