import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { attempt } from "../../common/problem.ts";
import type { TerminalPlatform } from "../platform.ts";
import { LOAD_KEY } from "../prompt/keys.ts";
import { drain, makeFifo } from "../pty/posix.ts";
import { dialectOf, quoted } from "./dialects.ts";
import { pathsOf, type ShellSpec } from "./launch.ts";
import { newSecret } from "./marks.ts";

/** How the host answers one shell's script. */
export interface Channel {
  /** Signs that shell's marks. */
  readonly secret: string;
  /** What has its line editor ask for a command. */
  readonly loadKey: string;
  /** False once the shell is known to be out of reach. */
  readonly isOpen: boolean;
  /** The shell also waits at the gate when a command has ended, so that the host can take back the input that nobody read. */
  readonly waitsAtEnd: boolean;
  /** How long to allow for a key to reach the shell and its effect to come back. */
  readonly lagMs: number;
  /** False if what the host writes would not reach the shell. */
  readonly canAnswer: boolean;
  /** Readies a command for the load key. False if it could not. A shell that can will say if one of `names` is redefined. */
  offer(command: string, names?: string[]): boolean;
  /** Lets the line editor have that command, or not. After "put" it does not run it. False if the word could not be given. */
  answer(word: "go" | "put" | "no"): boolean;
  /** Has the shell wait at the gate after the person's running command, as it does after the agent's. */
  stopAtGate(): void;
  /** `dropsInput` has a shell that reads ahead discard what it holds. */
  openGate(dropsInput?: boolean): void;
}

const MAX_EXPORTS_BYTES = 2 * 1024 * 1024;

/**
 * The private folder through which the host and one shell's script talk. The host keeps each
 * file open, so that nothing in the shell can point it at another one.
 */
export class Mailbox implements Channel {
  readonly isOpen = true;
  readonly loadKey: string;
  readonly waitsAtEnd: boolean;
  readonly lagMs = 0;
  readonly secret = newSecret();
  readonly path: string;
  private readonly isGatePipe: boolean;
  private readonly command: number;
  private readonly exports: number;
  private readonly gate: number;
  private readonly sent: number;
  private readonly names: number;

  constructor(parent: string, spec: ShellSpec, platform: TerminalPlatform) {
    const { program, cwd, env, restore = "", presets = {}, mailboxParent, programsFolder } = spec;
    const hasOwnConsole = dialectOf(program)?.hasOwnConsole === true;
    this.loadKey = hasOwnConsole ? platform.powerShellLoadKey : LOAD_KEY;
    // .NET cannot give up a wait at a pipe.
    this.isGatePipe = platform.hasPipes && !hasOwnConsole;
    // ConPTY cannot give unread input back, so there only a shell that discards it by itself gains by waiting.
    this.waitsAtEnd = platform.hasPipes || hasOwnConsole;
    this.path = mkdtempSync(join(parent, "shell-"));
    writeFileSync(join(this.path, "secret"), `${this.secret}\n`);
    writeFileSync(join(this.path, "folder"), `${pathsOf(program, platform).toShell(cwd)}\0`);
    writeFileSync(join(this.path, "restore"), restore);
    writeFileSync(join(this.path, "activation"), restore ? "" : (env.TANDEM_ACTIVATION ?? ""));
    // These lines mean the same in bash, zsh and fish.
    const lines = Object.entries(presets).map(([name, value]) => `export ${name}=${quoted(value)}\n`);
    if (programsFolder)
      lines.push(`__tandem_put_first ${quoted(programsFolder)}\n${dialectOf(program)?.killByProgram ?? ""}\n`);
    writeFileSync(join(this.path, "presets"), lines.join(""));
    this.command = openSync(join(this.path, "command"), "w");
    // Inside another shell's mailbox nothing is writable, and nobody needs this shell's variables.
    if (mailboxParent) symlinkSync("/dev/null", join(this.path, "exports"));
    this.exports = openSync(join(this.path, "exports"), "w+");
    this.sent = openSync(join(this.path, "sent"), "w");
    this.names = openSync(join(this.path, "names"), "w");
    const gate = join(this.path, "gate");
    if (this.isGatePipe) {
      makeFifo(gate);
      this.gate = openSync(gate, constants.O_RDWR | constants.O_NONBLOCK);
    } else {
      // Windows has no pipe that Git Bash can open by name. The script empties this file, asks, and watches it.
      this.gate = openSync(gate, "w");
    }
  }

  /** Called once the script holds the secret. In the environment it would stay readable in /proc. */
  forgetSecret(): void {
    rmSync(join(this.path, "secret"), { force: true });
  }

  /** A cleaner of temporary files may have removed them, and the shell would then make or find others. */
  get canAnswer(): boolean {
    const isInPlace = (name: string, fd: number): boolean =>
      lstatSync(join(this.path, name), { bigint: true }).ino === fstatSync(fd, { bigint: true }).ino;
    return attempt(() => isInPlace("gate", this.gate) && isInPlace("command", this.command)) ?? false;
  }

  offer(command: string, names: string[] = []): boolean {
    if (!this.canAnswer) return false;
    const list = Buffer.from(names.map((name) => `${name}\n`).join(""));
    ftruncateSync(this.names);
    if (attempt(() => writeSync(this.names, list, 0, list.length, 0)) !== list.length) return false;
    // An answer is left over when Ctrl+C interrupts the shell's wait for it.
    if (this.isGatePipe) drain(this.gate);
    const bytes = Buffer.from(`${command}\0`);
    // After a short write, the shell would read the start of this command and the end of the last.
    for (let done = 0; done < bytes.length; ) {
      const count = attempt(() => writeSync(this.command, bytes, done, bytes.length - done, done));
      if (!count) return false;
      done += count;
    }
    return true;
  }

  answer(word: "go" | "put" | "no" | "drop"): boolean {
    if (this.isGatePipe) drain(this.gate);
    const line = `${word}\n`;
    return attempt(() => writeSync(this.gate, line, this.isGatePipe ? null : 0)) === line.length;
  }

  stopAtGate(): void {
    if (this.waitsAtEnd) writeSync(this.sent, "1", 0);
  }

  openGate(dropsInput = false): void {
    ftruncateSync(this.sent);
    // Any word ends this wait. A "go" that was left unread could let the last command in again.
    if (this.waitsAtEnd) this.answer(dropsInput ? "drop" : "no");
  }

  /** The shell's exported variables at its last prompt, as a script in its own language. */
  readExports(): string {
    const bytes = Buffer.allocUnsafe(MAX_EXPORTS_BYTES);
    return bytes.toString("utf8", 0, readSync(this.exports, bytes, 0, bytes.length, 0));
  }

  dispose(): void {
    for (const fd of [this.command, this.exports, this.gate, this.sent, this.names]) closeSync(fd);
    rmSync(this.path, { recursive: true, force: true });
  }
}
