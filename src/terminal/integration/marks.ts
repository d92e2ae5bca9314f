import { randomBytes } from "node:crypto";
import { StringDecoder } from "node:string_decoder";

export type Mark =
  /** The script has read the secret. */
  | { kind: "hello" }
  /** A shell inside another has run the set-up line, and waits for the script. It describes itself. */
  | { kind: "greeting"; shell: "bash" | "zsh" | undefined; hostname: string }
  /** The shell is too old for the integration, or its line editor is off. */
  | { kind: "unsupported" }
  /** A prompt is about to be drawn. */
  | { kind: "prompt"; status: number | undefined; cwd: string }
  /** The line editor is up. `draftChars` is how much it holds before the cursor, if the shell knows. */
  | { kind: "ready"; draftChars: number | undefined }
  /** The line editor wants another line. In zsh the load key cancels an agent's command there. */
  | { kind: "continuation"; cancelledByLoadKey: boolean }
  /** The load key found the line empty; the shell waits at the gate. */
  | { kind: "ask"; cwd: string }
  /** Before "ask", if the host has named words: the first that has got a new meaning since start-up, or none. */
  | { kind: "redefined"; name: string }
  /** At this prompt, Escape is a whole key. */
  | { kind: "modal" }
  /** The load key found text in the line. */
  | { kind: "busy" }
  /** The load key found a gate at which the shell cannot wait. */
  | { kind: "stuck" }
  /** PowerShell starts and stops reading a password. */
  | { kind: "hidden" | "shown" }
  | { kind: "start"; command: string }
  /** What follows, up to the next start, is the shell's own. */
  | { kind: "pause"; status: number | undefined }
  /** bash has just printed this line of Tandem's, as it does under `set -v`. */
  | { kind: "echoed"; line: string }
  /** bash is about to print this line as it exits. */
  | { kind: "farewell"; line: string }
  /** zsh has just printed its sign for a partial line, padded to a row's width, with no pause before it. */
  | { kind: "padded" }
  /** The shell would not run the agent's command, and its line is empty again. */
  | { kind: "rejected"; message: string }
  /** A command that the agent started or sent input to is over; the shell waits at the gate. */
  | { kind: "end"; status: number | undefined; cwd: string }
  /** The shell is exiting. */
  | { kind: "leave"; cwd: string };

const MAX_MARK_CHARS = 32 * 1024;

export function newSecret(): string {
  return randomBytes(16).toString("hex");
}

function unescapeText(text: string): string {
  return text.replace(/(?:%[0-9A-F]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function splitField(text: string): [string, string] {
  const end = text.indexOf(";");
  return end < 0 ? [text, ""] : [text.slice(0, end), text.slice(end + 1)];
}

/** On Windows an exit code can be negative. */
function toNumber(text: string): number | undefined {
  return /^-?\d+$/.test(text) ? Number(text) : undefined;
}

function parseMark(body: string): Mark | undefined {
  const [kind, rest] = splitField(body);
  switch (kind) {
    case "hello":
    case "unsupported":
    case "modal":
    case "busy":
    case "stuck":
    case "hidden":
    case "shown":
    case "padded":
      return { kind };
    case "greeting": {
      const [bash, zsh, hostname = ""] = rest.split(";");
      return { kind, shell: zsh ? "zsh" : bash ? "bash" : undefined, hostname };
    }
    case "prompt":
    case "end": {
      const [status, cwd] = splitField(rest);
      return { kind, status: toNumber(status), cwd: unescapeText(cwd) };
    }
    case "ask":
    case "leave":
      return { kind, cwd: unescapeText(rest) };
    case "continuation":
      return { kind, cancelledByLoadKey: rest === "key" };
    case "ready":
      return { kind, draftChars: toNumber(rest) };
    case "pause":
      return { kind, status: toNumber(rest) };
    case "start":
      return { kind, command: unescapeText(rest) };
    case "echoed":
    case "farewell":
      return { kind, line: unescapeText(rest) };
    case "redefined":
      return { kind, name: unescapeText(rest) };
    case "rejected":
      return { kind, message: unescapeText(rest) };
    default:
      return undefined;
  }
}

/**
 * Splits a terminal's bytes into text and the marks that carry its secret. This comes before
 * the emulator, where a program's unfinished escape sequence would swallow a mark.
 */
export class MarkScanner {
  private readonly decoder = new StringDecoder("utf8");
  private readonly opening: string;
  private held = "";

  constructor(secret: string) {
    this.opening = `\x1b]7770;${secret};`;
  }

  /** Takes bytes, or the text that an outer shell's scanner has left. */
  scan(output: Buffer | string): (string | Mark)[] {
    const text = this.held + (typeof output === "string" ? output : this.decoder.write(output));
    const pieces: (string | Mark)[] = [];
    // Ctrl+C can discard the rest of a mark. One that runs into other output is dropped.
    const terminator = /[\x07\x1b\n]/g;
    let from = 0;
    for (;;) {
      const found = text.indexOf(this.opening, from);
      const start = found < 0 ? this.partialOpening(text, from) : found;
      if (start > from) pieces.push(text.slice(from, start));
      const bodyStart = start + this.opening.length;
      terminator.lastIndex = bodyStart;
      const end = found < 0 ? undefined : terminator.exec(text)?.index;
      if (end === undefined) {
        this.held = text.length - start > MAX_MARK_CHARS ? "" : text.slice(start);
        return pieces;
      }
      const whole = text[end] === "\x07";
      const mark = whole ? parseMark(text.slice(bodyStart, end)) : undefined;
      if (mark) pieces.push(mark);
      from = whole ? end + 1 : end;
    }
  }

  /** Where the text ends in what may become a mark. Holding that back delays nothing visible. */
  private partialOpening(text: string, from: number): number {
    const tailStart = Math.max(from, text.length - this.opening.length);
    const escapeAt = text.slice(tailStart).lastIndexOf("\x1b");
    const start = tailStart + escapeAt;
    return escapeAt >= 0 && this.opening.startsWith(text.slice(start)) ? start : text.length;
  }
}
