import { z } from "zod";
import { DIRECTIONS, MAX_PANES } from "../common/pane-layout.ts";
import type { AgentControls, AgentOffer, FoundAgent } from "./agents.ts";
import {
  type CommandAttachment,
  type ImageAttachment,
  MAX_COMMANDS_PER_MESSAGE,
  MAX_IMAGES_PER_MESSAGE,
  MAX_MENTIONS,
  type Mentionables,
  type MentionPreview,
} from "./attachments.ts";
import { CHANGE_INPUTS, type ChangeOutputs } from "./changes.ts";
import type {
  Approval,
  ConversationInfo,
  Item,
  SearchHit,
  Snapshot,
  ToolItem,
  TranscriptChange,
  TranscriptPage,
  UserItem,
  WatchInfo,
} from "./conversations.ts";
import type { FileView, FolderContents } from "./files.ts";
import {
  MAX_COLUMNS,
  MAX_DENIAL_CHARS,
  MAX_LINKS_PER_LINE,
  MAX_MESSAGE_CHARS,
  MAX_PAGE_ROWS,
  MAX_ROWS,
  MAX_TAB_NAME_UNITS,
  MAX_WATCHED_PATHS,
} from "./limits.ts";
import { type ModelOffer, type ModelStatus, PROVIDER_IDS } from "./providers.ts";
import type { Reach } from "./reach.ts";
import { SETTING_KEYS, type SettingsState } from "./settings.ts";
import type { CommandLocation, CommandOutput, DockState } from "./terminals.ts";

/** Everything that a window draws, apart from transcripts and terminal contents. */
export interface AppState {
  home: string;
  /** Where a conversation without a folder of its own works. */
  defaultFolder: string;
  settings: SettingsState;
  model: ModelStatus;
  /** Who answers where a conversation has no choice of its own: "provider/model" or "agent/NAME". */
  defaultChoice: string | null;
  /** Installed or not. */
  agents: AgentOffer[];
  /** By conversation, while its agent runs. */
  agentControls: Record<string, AgentControls>;
  /** Why conversations are not being saved. */
  storageProblem: string | null;
  conversations: ConversationInfo[];
  approvals: Approval[];
  watches: WatchInfo[];
  dock: DockState;
}

/** The parts of the state that changed. After the first update, the long list of conversations comes as changes. */
export interface StateUpdate extends Partial<AppState> {
  conversationChanges?: { changed: ConversationInfo[]; deleted: string[] };
}

export interface FolderListing {
  path: string;
  parent: string | null;
  folders: string[];
}

const id = z.string().max(100);
const path = z.string().max(4096);
const image = z.object({ name: path, digest: id });
const mention = path.min(1).regex(/^[^\0]*$/);
const attachedCommand = z.object({
  type: z.literal("command"),
  commandId: id,
  name: path,
  exitCode: z.int().nullable(),
  text: z.string().max(MAX_MESSAGE_CHARS),
  lines: z.int().min(0),
  isPart: z.literal(true).optional(),
  masked: z.int().min(0).optional(),
});
const size = z.object({ cols: z.int().min(2).max(MAX_COLUMNS), rows: z.int().min(1).max(MAX_ROWS) });
const conversation = z.object({ conversationId: id });
const terminal = z.object({ terminalId: id });
const colour = z.string().regex(/^#[0-9a-f]{6}$/i);
const view = z.object({ viewId: z.uint32() });
const provider = z.object({ provider: z.enum(PROVIDER_IDS) });
const model = z.string().trim().min(1).max(200);
const paths = z.array(path).max(MAX_WATCHED_PATHS);
const connection = provider.extend({ key: z.string().max(4096).trim(), url: path.trim() });

/** What a window may ask of the host. The host checks every argument against these. */
export const CALL_INPUTS = {
  answerApproval: z.object({
    approvalId: id,
    approved: z.boolean(),
    /** One of the card's `choices`. */
    choice: id.optional(),
    /** The command as the person edited it. */
    text: z.string().max(MAX_MESSAGE_CHARS).optional(),
    /** Why they deny it. */
    reason: z.string().trim().max(MAX_DENIAL_CHARS).optional(),
  }),
  startAgentShell: conversation.extend({ size: size.optional() }),
  listReach: conversation,
  revokeGrant: z.object({ grantId: id }),
  openTab: conversation.extend({ size: size.optional() }),
  closeTab: terminal.extend({ confirmed: z.boolean() }),
  shareTab: terminal.extend({ level: z.enum(["none", "read", "read-run"]) }),
  /** Types the set-up into the inner shell in one of the person's tabs. */
  integrateTab: terminal,
  moveTab: terminal.extend({ index: z.int().min(0) }),
  /** An empty name brings back the program's. */
  renameTab: terminal.extend({ name: z.string().trim().max(MAX_TAB_NAME_UNITS) }),
  /** Opens a terminal beside a pane, which is a tab's id or "agent". */
  splitTab: conversation.extend({ beside: id, direction: z.enum(DIRECTIONS), size: size.optional() }),
  placePane: z.object({ pane: id, beside: id, direction: z.enum(DIRECTIONS) }),
  separatePane: z.object({ pane: id }),
  /** The parts of the row or column that has a divider before this pane, in proportion. */
  resizePanes: z.object({ pane: id, sizes: z.array(z.number().min(1).max(100_000)).max(MAX_PANES) }),

  attachView: view.extend({ terminalId: id, size }),
  resizeView: view.extend({ size }),
  showView: view.extend({ visible: z.boolean() }),
  detachView: view,
  setColours: z.object({ foreground: colour, background: colour, ansi: z.array(colour).length(16) }),
  locateCommand: terminal.extend({ commandId: id }),
  readCommandOutput: terminal.extend({ commandId: id }),
  clearTerminal: terminal,
  findFiles: terminal.extend({ commandId: id.nullable(), texts: z.array(path).max(MAX_LINKS_PER_LINE) }),
  findNamedFiles: z.object({ folder: path, names: z.array(path).max(MAX_LINKS_PER_LINE) }),
  /** Leaves a command, unrun, at that terminal's prompt. It fails with the reason if the text or the prompt is unfit. */
  putAtPrompt: terminal.extend({ text: z.string().min(1) }),
  openUrl: z.object({ url: z.url({ protocol: /^https?$/ }) }),

  createConversation: z.object({ likeConversationId: id.nullable() }),
  renameConversation: conversation.extend({ title: z.string().trim().min(1).max(200) }),
  deleteConversation: conversation,
  searchConversations: z.object({ query: z.string().max(200) }),
  setFolder: conversation.extend({ path }),
  listFolders: conversation.extend({ path }),
  /** Has the whole transcript sent, with every output, and then its changes. */
  watchTranscript: conversation,
  /** Has the newest page sent, or all back to the row `from`, and then the changes. Large outputs are left out. */
  watchPages: conversation.extend({ from: id.optional() }),
  /** The page ends before the row `before`, and goes back no further than `from`. */
  sendEarlierPage: conversation.extend({
    before: id,
    from: id.optional(),
    rows: z.int().min(1).max(MAX_PAGE_ROWS).optional(),
  }),
  /** A call's row with its output. */
  readToolRow: conversation.extend({ itemId: id }),
  readDraft: conversation,
  saveDraft: conversation.extend({ text: z.string().max(MAX_MESSAGE_CHARS) }),
  sendMessage: conversation
    .extend({
      messageId: id,
      text: z.string().max(MAX_MESSAGE_CHARS),
      snapshotFingerprint: id.optional(),
      images: z.array(image).max(MAX_IMAGES_PER_MESSAGE).optional(),
      /** Of the draft's commands. */
      commandIds: z.array(id).max(MAX_COMMANDS_PER_MESSAGE).optional(),
      /** What follows each `@` that is to be attached. */
      mentions: z
        .array(mention)
        .max(MAX_MENTIONS, `A message can name at most ${MAX_MENTIONS} things with @.`)
        .optional(),
    })
    .refine(
      ({ text, images, commandIds }) => text !== "" || images?.length || commandIds?.length,
      "A message needs a text or an image.",
    ),
  listDraftImages: conversation,
  attachImage: conversation.extend({ name: path, base64: z.string() }),
  detachImage: conversation.extend({ digest: id }),
  readImage: z.object({ digest: id }),
  listDraftCommands: conversation,
  /** Puts one finished command of any terminal, shared or not, in the draft. */
  attachCommand: conversation.extend({ terminalId: id, commandId: id }),
  /** For a message that returns to the box, when its terminal may be gone. */
  putCommandBack: conversation.extend({ attachment: attachedCommand }),
  detachCommand: conversation.extend({ commandId: id }),
  listMentionables: conversation.extend({ knownVersion: id.optional() }),
  previewMention: conversation.extend({ mention }),
  /** Takes a queued message out, and gives it back. */
  unqueueMessage: conversation.extend({ messageId: id }),
  /** Goes on from an earlier message, with another text. */
  editMessage: conversation.extend({ messageId: id, replaces: id, text: z.string().max(MAX_MESSAGE_CHARS) }),
  watchSnapshot: conversation.extend({ terminalId: id.nullable() }),
  resumeTurn: conversation,
  stopTurn: conversation,
  /** Ends the wait of that row's call, and leaves its command running. */
  stopWaiting: z.object({ itemId: id }),
  endWatch: z.object({ watchId: id }),

  listEntries: z.object({ path }),
  viewFile: z.object({ path }),
  openInEditor: conversation.extend({ path, line: z.int().min(1).optional(), size: size.optional() }),
  watchPaths: z.object({ folders: paths, files: paths }),

  ...CHANGE_INPUTS,

  changeSetting: z.object({ key: z.enum(SETTING_KEYS), value: z.unknown() }),
  listModels: connection,
  connectModel: connection.extend({ model, anyway: z.boolean().optional(), conversationId: id.optional() }),
  offerModels: z.object({}),
  /** Without a conversation, only the default changes. */
  pickModel: provider.extend({ model, conversationId: id.optional() }),
  forgetKey: provider,

  findAgents: conversation,
  pickAgent: conversation.extend({ name: model }),
  /** Starts the conversation's agent ahead of a message, so that its modes and commands can be offered. */
  prepareAgent: conversation,
  setAgentOption: conversation.extend({ optionId: path, value: path }),
  applyRemedy: conversation.extend({ remedyId: path, size: size.optional() }),
};

interface CallOutputs extends ChangeOutputs {
  listReach: Reach;
  openTab: { terminalId: string; notice: string | null };
  splitTab: CallOutputs["openTab"];
  /** The program to ask about, if the tab was left open. */
  closeTab: { running: string } | null;
  readCommandOutput: CommandOutput | null;
  /** For each text: its file, or the several that it could mean. */
  findFiles: (string | string[] | null)[];
  /** For each name: its file, seen from that folder. */
  findNamedFiles: (string | null)[];
  locateCommand: CommandLocation;
  createConversation: string;
  readToolRow: ToolItem;
  readDraft: string;
  unqueueMessage: UserItem;
  listDraftImages: ImageAttachment[];
  attachImage: ImageAttachment[];
  detachImage: ImageAttachment[];
  listDraftCommands: CommandAttachment[];
  attachCommand: CommandAttachment[];
  putCommandBack: CommandAttachment[];
  detachCommand: CommandAttachment[];
  /** As base64. */
  readImage: string;
  listMentionables: Mentionables;
  previewMention: MentionPreview;
  listFolders: FolderListing;
  searchConversations: SearchHit[];
  listEntries: FolderContents;
  viewFile: FileView;
  /** The editor's tab, if it runs in a terminal. */
  openInEditor: { terminalId: string } | null;
  listModels: string[];
  offerModels: ModelOffer[];
  findAgents: FoundAgent[];
  /** The tab that it opened, if it needs one. */
  applyRemedy: { terminalId: string } | null;
}

export type CallName = keyof typeof CALL_INPUTS;
export type CallInput<Name extends CallName> = z.output<(typeof CALL_INPUTS)[Name]>;
// biome-ignore lint/suspicious/noConfusingVoidType: it is a function's return type
export type CallOutput<Name extends CallName> = Name extends keyof CallOutputs ? CallOutputs[Name] : void;
export type Reply<Value> = { ok: true; value: Value } | { ok: false; message: string };

export type CallHandlers = {
  [Name in CallName]: (input: CallInput<Name>) => CallOutput<Name> | Promise<CallOutput<Name>>;
};
export type HostCalls = { [Name in CallName]: (input: CallInput<Name>) => Promise<Reply<CallOutput<Name>>> };

/** What the host tells a window, unasked. */
export interface WindowEvents {
  /** The whole state on connecting, then the parts that changed. */
  state(update: StateUpdate): void;
  transcript(conversationId: string, items: Item[]): void;
  transcriptPage(conversationId: string, page: TranscriptPage): void;
  transcriptChanges(conversationId: string, changes: TranscriptChange[]): void;
  /** What would go with the next message. */
  snapshot(snapshot: Snapshot | null): void;
  showConversation(conversationId: string): void;
  pathsChanged(paths: string[]): void;
}
