import {
  closeSync,
  constants,
  ftruncateSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { drain, makeFifo } from "../pty/posix.ts";
import { dialectOf, quoted } from "./dialects.ts";
import type { ShellSpec } from "./launch.ts";
import { newSecret } from "./marks.ts";

/** How the host answers one shell's script. */
export interface Channel {
  /** Signs that shell's marks. */
  readonly secret: string;
  /** False once the shell is known to be out of reach. */
  readonly isOpen: boolean;
  /** The shell also waits at the gate when a command has ended, so that the host can take back the input that nobody read. */
  readonly waitsAtEnd: boolean;
  /** How long to allow for a key to reach the shell and its effect to come back. */
  readonly lagMs: number;
  /** Readies a command for the load key. */
  offer(command: string): void;
  /** Lets the line editor have that command, or not. */
  answer(word: "go" | "no"): void;
  /** Has the shell wait at the gate after the person's running command, as it does after the agent's. */
  stopAtGate(): void;
  openGate(): void;
}

const MAX_EXPORTS_BYTES = 2 * 1024 * 1024;

/**
 * The private folder through which the host and one shell's script talk. The host keeps each
 * file open, so that nothing in the shell can point it at another one.
 */
export class Mailbox implements Channel {
  readonly isOpen = true;
  private readonly isGatePipe = process.platform !== "win32";
  /** ConPTY cannot give unread input back, so on Windows nothing is gained by waiting at a command's end. */
  readonly waitsAtEnd = this.isGatePipe;
  readonly lagMs = 0;
  readonly secret = newSecret();
  readonly path: string;
  private readonly command: number;
  private readonly exports: number;
  private readonly gate: number;
  private readonly sent: number;

  constructor(parent: string, spec: ShellSpec) {
    const { cwd, env, restore = "", presets = {}, mailboxParent, programsFolder } = spec;
    this.path = mkdtempSync(join(parent, "shell-"));
    writeFileSync(join(this.path, "secret"), `${this.secret}\n`);
    writeFileSync(join(this.path, "folder"), `${cwd}\0`);
    writeFileSync(join(this.path, "restore"), restore);
    writeFileSync(join(this.path, "activation"), restore ? "" : (env.TANDEM_ACTIVATION ?? ""));
    // These lines mean the same in all three shells.
    const lines = Object.entries(presets).map(([name, value]) => `export ${name}=${quoted(value)}\n`);
    if (programsFolder)
      lines.push(`__tandem_put_first ${quoted(programsFolder)}\n${dialectOf(spec.program)?.killByProgram ?? ""}\n`);
    writeFileSync(join(this.path, "presets"), lines.join(""));
    this.command = openSync(join(this.path, "command"), "w");
    // Inside another shell's mailbox nothing is writable, and nobody needs this shell's variables.
    if (mailboxParent) symlinkSync("/dev/null", join(this.path, "exports"));
    this.exports = openSync(join(this.path, "exports"), "w+");
    this.sent = openSync(join(this.path, "sent"), "w");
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

  offer(command: string): void {
    // An answer is left over when Ctrl+C interrupts the shell's wait for it.
    if (this.isGatePipe) drain(this.gate);
    const bytes = Buffer.from(`${command}\0`);
    // After a short write, the shell would read the start of this command and the end of the last.
    for (let done = 0; done < bytes.length; ) done += writeSync(this.command, bytes, done, bytes.length - done, done);
  }

  answer(word: "go" | "no"): void {
    if (this.isGatePipe) drain(this.gate);
    writeSync(this.gate, `${word}\n`, this.isGatePipe ? null : 0);
  }

  stopAtGate(): void {
    if (this.waitsAtEnd) writeSync(this.sent, "1", 0);
  }

  openGate(): void {
    ftruncateSync(this.sent);
    // Any word ends this wait. A "go" that was left unread could let the last command in again.
    if (this.waitsAtEnd) this.answer("no");
  }

  /** The shell's exported variables at its last prompt, as a script in its own language. */
  readExports(): string {
    const bytes = Buffer.allocUnsafe(MAX_EXPORTS_BYTES);
    return bytes.toString("utf8", 0, readSync(this.exports, bytes, 0, bytes.length, 0));
  }

  dispose(): void {
    for (const fd of [this.command, this.exports, this.gate, this.sent]) closeSync(fd);
    rmSync(this.path, { recursive: true, force: true });
  }
}
