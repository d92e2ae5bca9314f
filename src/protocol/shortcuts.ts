export interface Action {
  /** Its name in the command palette and in Settings. */
  label: string;
  /** The defaults. "Mod" is Cmd on macOS and Ctrl elsewhere. */
  keys: string[];
  /**
   * Where its keys work. With "window" that is everywhere too, but a terminal keeps each default key that a program
   * can be sent. With "terminal" it is only there.
   */
  scope: "everywhere" | "window" | "terminal";
  /** Holding the keys down does it again. */
  repeats?: boolean;
  /** A key that does the same in one place, and cannot be rebound. */
  fixedKey?: string;
  /** Other words that the palette finds it by. */
  aliases?: string;
}

const TERMINAL_ACTIONS = {
  toggle: { label: "Toggle dock", keys: ["Mod+J", "Ctrl+`"], scope: "everywhere", aliases: "show hide terminal" },
  newTerminal: { label: "New terminal", keys: ["Ctrl+Shift+`"], scope: "everywhere", aliases: "tab shell" },
  nextTab: { label: "Next tab", keys: ["Ctrl+PageDown", "Mod+Shift+]"], scope: "everywhere", repeats: true },
  previousTab: { label: "Previous tab", keys: ["Ctrl+PageUp", "Mod+Shift+["], scope: "everywhere", repeats: true },
  focusTabs: { label: "Go to the tab strip", keys: ["Mod+Shift+\\"], scope: "everywhere" },
  find: { label: "Find", keys: ["Mod+F", "Mod+Shift+F"], scope: "terminal", aliases: "search" },
  previousCommand: { label: "Previous command", keys: ["Mod+Up"], scope: "terminal" },
  nextCommand: { label: "Next command", keys: ["Mod+Down"], scope: "terminal" },
  copyOutput: { label: "Copy command output", keys: ["Mod+Shift+O"], scope: "terminal" },
  sendSelection: { label: "Send selection to chat", keys: ["Mod+Shift+L"], scope: "terminal" },
  askAgent: { label: "Ask the agent about the failed command", keys: ["Mod+Shift+E"], scope: "terminal" },
  selectAll: { label: "Select all", keys: ["Mod+Shift+A"], scope: "terminal" },
  clear: { label: "Clear", keys: ["Mod+Shift+K"], scope: "terminal" },
} satisfies Record<string, Action>;

const CHAT_ACTIONS = {
  unfoldSteps: { label: "Unfold or fold all steps", keys: [], scope: "window", aliases: "expand collapse output" },
} satisfies Record<string, Action>;

export type ShortcutAction = keyof typeof TERMINAL_ACTIONS | keyof typeof CHAT_ACTIONS;

/** All that the person can do by name. The palette, the shortcuts and their settings are made from it. */
export const ACTIONS: Record<ShortcutAction, Action> = { ...TERMINAL_ACTIONS, ...CHAT_ACTIONS };
export const SHORTCUT_ACTIONS = Object.keys(ACTIONS) as ShortcutAction[];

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
