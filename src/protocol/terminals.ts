import type { Split } from "../common/pane-layout.ts";

export type Owner = "agent" | "person";

export type ShareLevel = "read" | "read-run";

export type Activity =
  | { kind: "starting" }
  | { kind: "idle" }
  | { kind: "typing" }
  | { kind: "running"; owner: Owner; command: string }
  /** A shell without marks: Tandem cannot tell what it is doing. */
  | { kind: "unknown" }
  | { kind: "exited"; code: number };

export interface TerminalSize {
  cols: number;
  rows: number;
}

/** The lines of one command, counted from the cursor's line so that both emulators agree. */
export interface Bar {
  commandId: string;
  owner: Owner;
  exitCode: number | null;
  /** Null once the first line has left the scrollback. */
  first: number | null;
  /** Null while the command runs. */
  last: number | null;
}

/** What the host answers when a program asks for the terminal's colours, each as `#rrggbb`. */
export interface TerminalColours {
  foreground: string;
  background: string;
  /** The first sixteen of the palette. */
  ansi: string[];
}

export interface TerminalInfo {
  id: string;
  label: string;
  title: string;
  cwd: string;
  scrollback: number;
  activity: Activity;
  /** The commands that are running: one for each shell, since a nested shell is itself a command. */
  commandIds: string[];
  /** Closing it would end a program. */
  occupied: boolean;
  /** That program's name. */
  occupant: string | null;
  isFullScreen: boolean;
  hiddenInput: boolean;
  /** The system does not show when a program hides its input, so a password prompt can be missed. */
  mayMissHiddenInput: boolean;
  /** An agent's command could not be handed to its shell, so nothing was typed. */
  isGateStuck: boolean;
  /** The agent's command that is waiting for this terminal's prompt. */
  waitingCommand: string | null;
  /** A command that the agent left running waits for input. */
  isAsking: boolean;
  /** Goes up each time that an agent reads it. */
  readCount: number;
}

export interface TabInfo extends TerminalInfo {
  shared: ShareLevel | "none";
  /** The lowest that was free when it opened. It tells apart tabs with one label. */
  number: number;
  hasAgentCommands: boolean;
  /** What the person has renamed it to. */
  name: string | null;
  /** Why its shell did not start. */
  problem: string | null;
  /** The other machine that integration has followed the person to. */
  host: string | null;
  /** The ssh or nested shell that integration could follow them into. */
  innerShell: string | null;
}

/** A tab of the agent's own, for a server or a watcher. */
export interface BackgroundTabInfo extends TerminalInfo {
  conversationId: string;
  /** Null for an earlier shell of the Agent tab, kept for the sake of its jobs. */
  command: string | null;
  /** Of that command, once it has ended. */
  exitCode: number | null;
  confinement: Confinement;
  /** It was started before the folder or the settings changed. */
  outOfDate: boolean;
}

export type Confinement =
  | { sandboxed: false; reason: string }
  /** `project` is the writable folder; null for one that is never made writable, such as home. */
  | {
      sandboxed: true;
      network: boolean;
      project: string | null;
      caveat: string | null;
      /** A guard on git's files could not be set. The caveat says which. */
      lacksGuards?: boolean;
      /** Its writes in the home's hidden folders go to the project's private layer. */
      hasLayer?: boolean;
    };

export interface AgentShellInfo extends TerminalInfo {
  conversationId: string;
  /** Of the shell that is running, whatever the settings now say. */
  confinement: Confinement;
  /** Why the person's last command there may have failed, if the sandbox looks to be the cause. */
  blocked: string | null;
  /** The agent's next command gets a new shell. */
  outOfDate: boolean;
}

export interface DockState {
  tabs: TabInfo[];
  agentShells: AgentShellInfo[];
  backgroundTabs: BackgroundTabInfo[];
  /** The tabs that are shown together. They are next to each other in `tabs`. */
  splits: Split[];
}

export function allTerminals({ tabs, agentShells, backgroundTabs }: DockState): TerminalInfo[] {
  return [...tabs, ...agentShells, ...backgroundTabs];
}

/** Where "Show in terminal" leads. */
export type CommandLocation = "found" | "covered" | "scrolled-away" | "restarted";

export interface CommandOutput {
  text: string;
  /** False if its start has left the scrollback. */
  isWhole: boolean;
}
