import { z } from "zod";
import { conversation, id, path } from "./call-fields.ts";
import type { Approval, ConversationInfo, Item, SearchHit, Snapshot, TranscriptChange } from "./conversations.ts";
import { DOCK_CALL_INPUTS, type DockCallOutputs } from "./dock-calls.ts";
import type { FileView, FolderContents } from "./files.ts";
import { MAX_MESSAGE_CHARS, MAX_WATCHED_PATHS } from "./limits.ts";
import { type ModelOffer, type ModelStatus, PROVIDER_IDS } from "./providers.ts";
import { SETTING_KEYS, type SettingsState } from "./settings.ts";
import type { DockState } from "./terminals.ts";
import { VIEW_CALL_INPUTS, type ViewCallOutputs } from "./view-calls.ts";

/** Everything that a window draws, apart from transcripts and terminal contents. */
export interface AppState {
  home: string;
  /** Where a conversation without a folder of its own works. */
  defaultFolder: string;
  settings: SettingsState;
  model: ModelStatus;
  /** Why conversations are not being saved. */
  storageProblem: string | null;
  conversations: ConversationInfo[];
  approvals: Approval[];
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

const provider = z.object({ provider: z.enum(PROVIDER_IDS) });
const model = z.string().trim().min(1).max(200);
const paths = z.array(path).max(MAX_WATCHED_PATHS);
const connection = provider.extend({ key: z.string().max(4096).trim(), url: path.trim() });

/** What a window may ask of the host. The host checks every argument against these. */
export const CALL_INPUTS = {
  ...DOCK_CALL_INPUTS,
  ...VIEW_CALL_INPUTS,
  createConversation: z.object({ likeConversationId: id.nullable() }),
  renameConversation: conversation.extend({ title: z.string().trim().min(1).max(200) }),
  deleteConversation: conversation,
  searchConversations: z.object({ query: z.string().max(200) }),
  setFolder: conversation.extend({ path }),
  listFolders: conversation.extend({ path }),
  watchTranscript: conversation,
  readDraft: conversation,
  saveDraft: conversation.extend({ text: z.string().max(MAX_MESSAGE_CHARS) }),
  sendMessage: conversation.extend({
    messageId: id,
    text: z.string().min(1).max(MAX_MESSAGE_CHARS),
    snapshotFingerprint: id.optional(),
  }),
  watchSnapshot: conversation.extend({ terminalId: id.nullable() }),
  resumeTurn: conversation,
  stopTurn: conversation,

  listEntries: z.object({ path }),
  viewFile: z.object({ path }),
  watchPaths: z.object({ folders: paths, files: paths }),

  changeSetting: z.object({ key: z.enum(SETTING_KEYS), value: z.unknown() }),
  listModels: connection,
  connectModel: connection.extend({ model, anyway: z.boolean().optional() }),
  offerModels: z.object({}),
  pickModel: provider.extend({ model }),
  forgetKey: provider,
};

interface CallOutputs extends DockCallOutputs, ViewCallOutputs {
  createConversation: string;
  readDraft: string;
  listFolders: FolderListing;
  searchConversations: SearchHit[];
  listEntries: FolderContents;
  viewFile: FileView;
  listModels: string[];
  offerModels: ModelOffer[];
}

export type CallName = keyof typeof CALL_INPUTS;
export type CallInput<Name extends CallName> = z.output<(typeof CALL_INPUTS)[Name]>;
// biome-ignore lint/suspicious/noConfusingVoidType: it is a function's return type
export type CallOutput<Name extends CallName> = Name extends keyof CallOutputs ? CallOutputs[Name] : void;
export type Reply<Value> = { ok: true; value: Value } | { ok: false; message: string };

export type CallHandlers<Names extends CallName = CallName> = {
  [Name in Names]: (input: CallInput<Name>) => CallOutput<Name> | Promise<CallOutput<Name>>;
};
export type HostCalls = { [Name in CallName]: (input: CallInput<Name>) => Promise<Reply<CallOutput<Name>>> };

/** What the host tells a window, unasked. */
export interface WindowEvents {
  /** The whole state on connecting, then the parts that changed. */
  state(update: StateUpdate): void;
  transcript(conversationId: string, items: Item[]): void;
  transcriptChanges(conversationId: string, changes: TranscriptChange[]): void;
  /** What would go with the next message. */
  snapshot(snapshot: Snapshot | null): void;
  showConversation(conversationId: string): void;
  pathsChanged(paths: string[]): void;
}
