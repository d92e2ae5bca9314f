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
  splitRight: { label: "Split right", keys: ["Ctrl+Shift+5"], scope: "everywhere", aliases: "terminal pane" },
  splitDown: { label: "Split down", keys: ["Ctrl+Shift+'"], scope: "everywhere", aliases: "terminal pane" },
  agentBeside: { label: "Show or hide the Agent tab beside", keys: ["Ctrl+Shift+7"], scope: "everywhere" },
  separatePane: { label: "Move pane to its own tab", keys: ["Ctrl+Shift+1"], scope: "terminal", aliases: "unsplit" },
  focusPaneLeft: { label: "Go to the pane on the left", keys: ["Mod+Alt+Left", "Alt+Left"], scope: "terminal" },
  focusPaneRight: { label: "Go to the pane on the right", keys: ["Mod+Alt+Right", "Alt+Right"], scope: "terminal" },
  focusPaneUp: { label: "Go to the pane above", keys: ["Mod+Alt+Up", "Alt+Up"], scope: "terminal" },
  focusPaneDown: { label: "Go to the pane below", keys: ["Mod+Alt+Down", "Alt+Down"], scope: "terminal" },
  resizePaneLeft: { label: "Resize pane left", keys: ["Mod+Shift+Left"], scope: "terminal", repeats: true },
  resizePaneRight: { label: "Resize pane right", keys: ["Mod+Shift+Right"], scope: "terminal", repeats: true },
  resizePaneUp: { label: "Resize pane up", keys: ["Mod+Shift+Up"], scope: "terminal", repeats: true },
  resizePaneDown: { label: "Resize pane down", keys: ["Mod+Shift+Down"], scope: "terminal", repeats: true },
  find: { label: "Find", keys: ["Mod+F", "Mod+Shift+F"], scope: "terminal", aliases: "search" },
  previousCommand: { label: "Previous command", keys: ["Mod+Up"], scope: "terminal" },
  nextCommand: { label: "Next command", keys: ["Mod+Down"], scope: "terminal" },
  copyOutput: { label: "Copy command output", keys: ["Mod+Shift+O"], scope: "terminal" },
  sendSelection: { label: "Send selection to chat", keys: ["Mod+Shift+L"], scope: "terminal" },
  askAgent: { label: "Ask the agent about the failed command", keys: ["Mod+Shift+E"], scope: "terminal" },
  selectAll: { label: "Select all", keys: ["Mod+Shift+A"], scope: "terminal" },
  clear: { label: "Clear", keys: ["Mod+Shift+K"], scope: "terminal" },
  focusTerminal: { label: "Go to the terminal", keys: [], scope: "window", aliases: "focus" },
  agentTab: { label: "Go to the Agent tab", keys: [], scope: "window", aliases: "focus shell" },
  maximiseDock: { label: "Maximise or restore dock", keys: [], scope: "window", aliases: "maximize" },
  toggleSharing: { label: "Share or unshare the tab", keys: ["Mod+Shift+S"], scope: "window", aliases: "stop sharing" },
  changeSharing: { label: "Change how the tab is shared", keys: [], scope: "window", aliases: "read run level" },
  renameTab: { label: "Rename the tab", keys: [], scope: "window" },
  closeTab: { label: "Close the tab", keys: [], scope: "window", aliases: "kill" },
  integrateTab: { label: "Turn on integration", keys: [], scope: "window", aliases: "ssh" },
  showReach: { label: "Show what the agent can reach", keys: [], scope: "window", aliases: "sandbox" },
} satisfies Record<string, Action>;

const CHAT_ACTIONS = {
  stopTurn: {
    label: "Stop the turn",
    keys: ["Mod+."],
    scope: "window",
    fixedKey: "Escape",
    aliases: "cancel interrupt",
  },
  goToCard: { label: "Go to the card", keys: ["Mod+Shift+Y"], scope: "window", aliases: "approval answer next" },
  approveCard: { label: "Approve the card", keys: ["Mod+Shift+Enter"], scope: "window", aliases: "allow answer" },
  denyCard: { label: "Deny the card", keys: ["Mod+Shift+X"], scope: "window", aliases: "reject answer" },
  recallMessage: { label: "Recall the last message", keys: [], scope: "window", fixedKey: "Up", aliases: "history" },
  newConversation: { label: "New conversation", keys: ["Mod+N", "Mod+Alt+N"], scope: "window" },
  goToConversation: { label: "Go to a conversation", keys: ["Mod+K"], scope: "window", aliases: "switch open" },
  nextConversation: { label: "Next conversation", keys: ["Alt+PageDown"], scope: "window", repeats: true },
  previousConversation: { label: "Previous conversation", keys: ["Alt+PageUp"], scope: "window", repeats: true },
  searchConversations: { label: "Search all conversations", keys: [], scope: "window", aliases: "find" },
  renameConversation: { label: "Rename the conversation", keys: [], scope: "window", aliases: "title" },
  deleteConversation: { label: "Delete the conversation", keys: [], scope: "window", aliases: "remove" },
  changeModel: { label: "Change model", keys: ["Mod+Alt+M"], scope: "window", aliases: "agent provider" },
  changeFolder: { label: "Change folder", keys: ["Mod+O"], scope: "window", aliases: "cd directory project" },
  reviewChanges: { label: "Review changes", keys: [], scope: "window", aliases: "diff" },
  undoTurn: { label: "Undo the turn", keys: [], scope: "window", aliases: "revert changes" },
  scrollUp: { label: "Scroll up", keys: [], scope: "window", repeats: true, fixedKey: "PageUp", aliases: "transcript" },
  scrollDown: {
    label: "Scroll down",
    keys: [],
    scope: "window",
    repeats: true,
    fixedKey: "PageDown",
    aliases: "transcript",
  },
  scrollToStart: { label: "Scroll to the start", keys: ["Mod+Alt+Home"], scope: "window", aliases: "transcript top" },
  scrollToEnd: { label: "Scroll to the end", keys: ["Mod+Alt+End"], scope: "window", aliases: "transcript bottom" },
  unfoldSteps: { label: "Unfold or fold all steps", keys: [], scope: "window", aliases: "expand collapse output" },
} satisfies Record<string, Action>;

const WINDOW_ACTIONS = {
  palette: { label: "Command palette", keys: ["Mod+Shift+P", "F1"], scope: "window" },
  openFile: { label: "Open a file", keys: ["Mod+P"], scope: "window", aliases: "go to quick" },
  openInEditor: { label: "Open in editor", keys: ["Mod+Alt+O"], scope: "window", aliases: "file external" },
  toggleSidebar: { label: "Toggle sidebar", keys: ["Mod+B"], scope: "window", aliases: "show hide" },
  toggleExplorer: { label: "Toggle file explorer", keys: ["Mod+Alt+E"], scope: "window", aliases: "show hide tree" },
  togglePanel: { label: "Toggle panel", keys: ["Mod+Alt+B"], scope: "window", aliases: "show hide close artifact" },
  focusMessage: { label: "Go to the message box", keys: ["Mod+Shift+M"], scope: "window", aliases: "focus" },
  nextRegion: { label: "Go to the next region", keys: ["F6"], scope: "window", aliases: "focus" },
  previousRegion: { label: "Go to the previous region", keys: ["Shift+F6"], scope: "window", aliases: "focus" },
  settings: { label: "Settings", keys: ["Mod+,"], scope: "window", aliases: "open preferences" },
  shortcuts: { label: "Keyboard shortcuts", keys: [], scope: "window", aliases: "rebind keys settings" },
  lightTheme: { label: "Light theme", keys: [], scope: "window" },
  darkTheme: { label: "Dark theme", keys: [], scope: "window" },
  systemTheme: { label: "Follow the system's theme", keys: [], scope: "window" },
} satisfies Record<string, Action>;

export type ShortcutAction = keyof typeof TERMINAL_ACTIONS | keyof typeof CHAT_ACTIONS | keyof typeof WINDOW_ACTIONS;

/** All that the person can do by name. The palette, the shortcuts and their settings are made from it. */
export const ACTIONS: Record<ShortcutAction, Action> = { ...TERMINAL_ACTIONS, ...CHAT_ACTIONS, ...WINDOW_ACTIONS };
export const SHORTCUT_ACTIONS = Object.keys(ACTIONS) as ShortcutAction[];

export const ACTION_GROUPS = {
  Chat: Object.keys(CHAT_ACTIONS) as ShortcutAction[],
  Window: Object.keys(WINDOW_ACTIONS) as ShortcutAction[],
  Terminal: Object.keys(TERMINAL_ACTIONS) as ShortcutAction[],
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
