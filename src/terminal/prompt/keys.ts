/** Bound by the shell scripts. No keyboard sends it. */
export const LOAD_KEY = "\x1b[7770~";
/**
 * PowerShell is given keys and not bytes, so it needs one that has a name: F20, or Ctrl+Alt+Shift+F12 for ConPTY, which
 * knows none above F12. Elsewhere .NET could take the semicolon for part of the cursor's position, which it often asks for.
 */
export const POWERSHELL_LOAD_KEYS = { posix: "\x1b[34~", windows: "\x1b[24;8~" };

/**
 * What the last key of some input leaves behind in a line editor:
 * - "report": nothing; it is a focus or mouse report, not typing.
 * - "kill": Ctrl+U, which empties the line.
 * - "edit": a whole key that may have emptied the line, or left it empty.
 * - "text": text, an Enter on its way, or the first key of a sequence (Ctrl+V, Escape, vi's `d`),
 *   any of which would join with the load key.
 */
export type KeyEffect = "report" | "kill" | "edit" | "text";

const REPORTS = /^(?:\x1b\[[IO]|\x1b\[<[\d;]+[mM])+$/;
const EDITING_KEY = /(?:[\x01-\x09\x0b\x0c\x0e\x10\x14\x17\x19\x1a\x1f\x7f]|\x1b[[O][\d;]*[A-Z~]|\x1b[bdf])$/;

export function keyEffect(input: string, escapeStandsAlone: boolean): KeyEffect {
  if (REPORTS.test(input)) return "report";
  if (input.endsWith("\x15")) return "kill";
  if (escapeStandsAlone && input === "\x1b") return "edit";
  return EDITING_KEY.test(input.slice(-16)) ? "edit" : "text";
}

const ARROWS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D", home: "H", end: "F" };
const NAMED_KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  escape: "\x1b",
  space: " ",
  backspace: "\x7f",
  delete: "\x1b[3~",
  pageup: "\x1b[5~",
  pagedown: "\x1b[6~",
};

/** The bytes for a key's name. Full-screen programs ask for another form of the arrows. */
export function keyBytes(name: string, applicationCursor: boolean): string {
  const key = name.toLowerCase();
  if (key.startsWith("ctrl+")) return String.fromCharCode(key.charCodeAt(5) & 0x1f);
  const bytes = ARROWS[key] ? `\x1b${applicationCursor ? "O" : "["}${ARROWS[key]}` : NAMED_KEYS[key];
  if (bytes === undefined) throw new Error(`Unknown key ${name}`);
  return bytes;
}
