/** Each action with its default keys. "Mod" is Cmd on macOS and Ctrl elsewhere. */
export const DEFAULT_SHORTCUTS = {
  toggle: ["Mod+J", "Ctrl+`"],
  newTerminal: ["Ctrl+Shift+`"],
  nextTab: ["Ctrl+PageDown", "Mod+Shift+]"],
  previousTab: ["Ctrl+PageUp", "Mod+Shift+["],
  focusTabs: ["Mod+Shift+\\"],
  find: ["Mod+F", "Mod+Shift+F"],
  previousCommand: ["Mod+Up"],
  nextCommand: ["Mod+Down"],
  copyOutput: ["Mod+Shift+O"],
  sendSelection: ["Mod+Shift+L"],
  askAgent: ["Mod+Shift+E"],
  selectAll: ["Mod+Shift+A"],
  clear: ["Mod+Shift+K"],
};

export type ShortcutAction = keyof typeof DEFAULT_SHORTCUTS;
export const SHORTCUT_ACTIONS = Object.keys(DEFAULT_SHORTCUTS) as ShortcutAction[];

export const SHORTCUT_LABELS: Record<ShortcutAction, string> = {
  toggle: "Toggle dock",
  newTerminal: "New terminal",
  nextTab: "Next tab",
  previousTab: "Previous tab",
  focusTabs: "Go to the tab strip",
  find: "Find",
  previousCommand: "Previous command",
  nextCommand: "Next command",
  copyOutput: "Copy command output",
  sendSelection: "Send selection to chat",
  askAgent: "Ask the agent about the failed command",
  selectAll: "Select all",
  clear: "Clear",
};

const MODIFIERS = ["Mod", "Ctrl", "Cmd", "Alt", "Shift"];
const SYNONYMS = new Map(Object.entries({ control: "ctrl", meta: "cmd", command: "cmd", option: "alt" }));
const FUNCTION_KEYS = Array.from({ length: 12 }, (_, index) => `F${index + 1}`);
const WORD_KEYS = ["Space", "Enter", "Tab", "Backspace", "Insert", "Delete", "Home", "End", "PageUp", "PageDown"];

/** By physical key, each named for what a US keyboard has there. */
export const KEY_NAMES = new Map<string, string>([
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => [`Key${letter}`, letter] as const),
  ...[..."0123456789"].map((digit) => [`Digit${digit}`, digit] as const),
  ...["Up", "Down", "Left", "Right"].map((way) => [`Arrow${way}`, way] as const),
  ...[...WORD_KEYS, ...FUNCTION_KEYS].map((name) => [name, name] as const),
  ...Object.entries({ Backquote: "`", Minus: "-", Equal: "=", BracketLeft: "[", BracketRight: "]", Backslash: "\\" }),
  ...Object.entries({ Semicolon: ";", Quote: "'", Comma: ",", Period: ".", Slash: "/" }),
]);

/** The one spelling of a chord such as "shift + ctrl + j". Undefined if it is none, or would take a key that types. */
export function normaliseChord(text: string): string | undefined {
  const words = text.split("+").map((word) => word.trim().toLowerCase());
  const last = words.pop();
  const key = [...KEY_NAMES].find((names) => names.some((name) => name.toLowerCase() === last))?.[1];
  const held = new Set(words.map((word) => SYNONYMS.get(word) ?? word));
  const modifiers = MODIFIERS.filter((name) => held.has(name.toLowerCase()));
  if (!key || modifiers.length < held.size) return undefined;
  const types = modifiers.every((name) => name === "Shift") && !FUNCTION_KEYS.includes(key);
  return types ? undefined : [...modifiers, key].join("+");
}
