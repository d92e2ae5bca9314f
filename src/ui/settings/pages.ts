import type { SettingKey } from "../../protocol/settings.ts";
import type { SettingsPage } from "../store.ts";

export interface SettingEntry {
  key: SettingKey;
  label: string;
  help: string;
  placeholder?: string;
  /** The label of each value. */
  choices?: Record<string, string>;
}

export const PAGES: Record<SettingsPage, SettingEntry[]> = {
  Terminal: [
    {
      key: "terminal.fontFamily",
      label: "Font Family",
      help: "A font installed on this computer.",
      placeholder: "JetBrains Mono",
    },
    { key: "terminal.fontSize", label: "Font Size", help: "In pixels." },
    { key: "terminal.shell", label: "Shell", help: "For your new terminals.", placeholder: "Your login shell" },
    { key: "terminal.scrollbackLines", label: "Scrollback Lines", help: "For new terminals." },
    { key: "terminal.dockHeight", label: "Dock Height", help: "In pixels. Dragging the dock's top edge sets it too." },
    {
      key: "terminal.whenSharing",
      label: "When sharing a terminal",
      help: "What a click on a tab's eye does.",
      choices: { ask: "Ask", read: "Read only", "read-run": "Read + run" },
    },
    {
      key: "terminal.attachContext",
      label: "Attach terminal context automatically",
      help: "A message takes a snapshot of the terminal in view, if the agent may read it.",
    },
    {
      key: "terminal.maskSecrets",
      label: "Mask secrets",
      help: "Keys, tokens and passwords that Tandem recognises are kept from the model.",
    },
    {
      key: "terminal.screenReader",
      label: "Screen Reader Mode",
      help: "Lets a screen reader browse the terminal's rows, and announces new output.",
    },
    {
      key: "terminal.renderer",
      label: "Renderer",
      help: "Automatic uses WebGL where there is a graphics card.",
      choices: { auto: "Automatic", webgl: "WebGL", dom: "DOM" },
    },
  ],
  "Code Execution": [
    { key: "codeExecution.enabled", label: "Enable Code Execution", help: "Lets the agent run commands in its shell." },
    {
      key: "codeExecution.approvalMode",
      label: "Approval Mode",
      help: "For the agent's shell. A command in a tab of yours always asks.",
      choices: { ask: "Always ask", "auto-sandboxed": "Auto-approve sandboxed", "auto-all": "Auto-approve all" },
    },
    {
      key: "codeExecution.rules.allow",
      label: "Allowed Commands",
      help: "These run in the agent's shell without asking. Give their leading words, such as npm test, one on each line.",
      placeholder: "None",
    },
    {
      key: "codeExecution.rules.deny",
      label: "Denied Commands",
      help: "Refused there in every mode, such as git reset --hard. A guard against accidents, not a sandbox.",
      placeholder: "None",
    },
    {
      key: "codeExecution.sandbox",
      label: "Sandbox",
      help: "The agent's shell can write only its project, and cannot read your credentials.",
    },
    {
      key: "codeExecution.networkIsolation",
      label: "Network Isolation",
      help: "Cuts the sandbox off from the network, this computer's included.",
    },
    {
      key: "codeExecution.readablePaths",
      label: "Extra Readable Paths",
      help: "Hidden paths to show in the sandbox, such as ~/.aws. One on each line.",
      placeholder: "None",
    },
    {
      key: "codeExecution.writablePaths",
      label: "Extra Writable Paths",
      help: "Folders that the sandbox and the file tools may also write. One on each line.",
      placeholder: "None",
    },
    {
      key: "codeExecution.workspace",
      label: "Workspace Directory",
      help: "For a conversation with no folder of its own.",
      placeholder: "~",
    },
    { key: "codeExecution.shell", label: "Agent's Shell", help: "bash 5.1 or newer, or zsh.", placeholder: "bash" },
    {
      key: "codeExecution.wakeAgent",
      label: "Wake the Agent",
      help: "Starts a turn when its command ends, or a terminal that it watches prints a pattern.",
    },
    {
      key: "codeExecution.terminalAccess",
      label: "Enable Terminal Access",
      help: "Lets the agent read your tmux panes outside Tandem. It never types in them.",
    },
  ],
  Models: [
    {
      key: "models.contextTokens",
      label: "Context Size",
      help: "The most tokens that the model takes. With 0, Tandem works it out.",
    },
    {
      key: "models.maxSteps",
      label: "Step Limit",
      help: "After this many replies in one turn, the agent waits for you.",
    },
  ],
  Appearance: [
    {
      key: "appearance.theme",
      label: "Theme",
      help: "For the window and its terminals.",
      choices: { system: "Follow the system", light: "Light", dark: "Dark" },
    },
    {
      key: "appearance.unfoldSteps",
      label: "Unfold All Steps",
      help: "Keeps each step of the agent's on a row of its own, and each command's output open.",
    },
    {
      key: "appearance.notifications",
      label: "Notifications",
      help: "When the agent needs you or has finished, and the window is not in front.",
    },
  ],
  Keyboard: [],
  Editor: [
    {
      key: "editor.command",
      label: "Editor Command",
      help: "What “Open in editor” starts, such as code, zed or nvim. If empty: VISUAL, an editor on your PATH, or EDITOR.",
      placeholder: "Automatic",
    },
  ],
};
