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
import type { Channel } from "./channel.ts";
import { drain } from "./descriptors.ts";
import { quoted, type ShellSpec } from "./launch.ts";
import { newSecret } from "./marks.ts";
import { makeFifo } from "./posix.ts";

const MAX_EXPORTS_BYTES = 2 * 1024 * 1024;

/**
 * The private folder through which the host and one shell's script talk. The host keeps each
 * file open, so that nothing in the shell can point it at another one.
 */
export class Mailbox implements Channel {
  readonly isOpen = true;
  readonly hasGate = process.platform !== "win32";
  readonly lagMs = 0;
  readonly secret = newSecret();
  readonly path: string;
  private readonly command: number;
  private readonly exports: number;
  private readonly gate: number;
  private readonly sent: number;

  constructor(parent: string, { cwd, restore = "", presets = {}, mailboxParent }: ShellSpec) {
    this.path = mkdtempSync(join(parent, "shell-"));
    writeFileSync(join(this.path, "secret"), `${this.secret}\n`);
    writeFileSync(join(this.path, "folder"), `${cwd}\0`);
    writeFileSync(join(this.path, "restore"), restore);
    // These lines mean the same in all three shells.
    const lines = Object.entries(presets).map(([name, value]) => `export ${name}=${quoted(value)}\n`);
    writeFileSync(join(this.path, "presets"), lines.join(""));
    this.command = openSync(join(this.path, "command"), "w");
    // Inside another shell's mailbox nothing is writable, and nobody needs this shell's variables.
    if (mailboxParent) symlinkSync("/dev/null", join(this.path, "exports"));
    this.exports = openSync(join(this.path, "exports"), "w+");
    this.sent = openSync(join(this.path, "sent"), "w");
    const gate = join(this.path, "gate");
    if (process.platform === "win32") {
      // Windows has no pipe that Git Bash can open by name, so its gate always stands open.
      writeFileSync(gate, "go\n");
      this.gate = openSync(gate, "a+");
    } else {
      makeFifo(gate);
      this.gate = openSync(gate, constants.O_RDWR | constants.O_NONBLOCK);
    }
  }

  /** Called once the script holds the secret. In the environment it would stay readable in /proc. */
  forgetSecret(): void {
    rmSync(join(this.path, "secret"), { force: true });
  }

  offer(command: string): void {
    // An answer is left over when Ctrl+C interrupts the shell's wait for it.
    drain(this.gate);
    writeSync(this.command, `${command}\0`, 0);
  }

  answer(word: "go" | "no"): void {
    if (!this.hasGate) return;
    drain(this.gate);
    writeSync(this.gate, `${word}\n`);
  }

  stopAtGate(): void {
    if (this.hasGate) writeSync(this.sent, "1", 0);
  }

  openGate(): void {
    ftruncateSync(this.sent);
    this.answer("go");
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
