import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { AppState } from "../protocol/calls.ts";
import type { ConversationInfo, EarlierRows, Item, Snapshot } from "../protocol/conversations.ts";
import type { SettingKey, Settings } from "../protocol/settings.ts";

type Link = "connecting" | "connected" | "reconnecting" | "refused";
export type FocusTarget = "terminal" | "message";
export type SettingsPage = "Terminal" | "Code Execution" | "Models" | "Appearance" | "Keyboard" | "Editor";

/** The newest rows of the transcript in view, and as many before them as have been wanted. */
export interface LoadedTranscript {
  conversationId: string;
  items: Item[];
  /** Absent once the first row is loaded. */
  earlier?: EarlierRows;
  /** The last message that has come since it was opened. */
  sentId?: string;
  /** How often a row that is not loaded has since reported changes to files. */
  earlierChanges?: number;
}

/** What the host has said. */
interface HostMirror {
  link: Link;
  app: AppState | undefined;
  snapshot?: Snapshot | null;
  transcript: LoadedTranscript | undefined;
  /** Goes up each time that a watched file or folder changes. */
  pathRevisions: Record<string, number>;
}

/** What this window has chosen to show. It outlasts a reload. */
interface Persisted {
  conversationId: string | undefined;
  dockOpen: boolean;
  dockMaximised: boolean;
  /** Whether the dock had the keyboard later than the rest of the window. */
  keyboardInDock: boolean;
  sidebarOpen: boolean;
  explorerOpen: boolean;
  /** The tab last chosen, or null for the Agent tab. dock/layout.ts says which is in view. */
  tabId: string | null;
  drafts: Record<string, string>;
  /** The conversations whose next message goes without a snapshot. */
  withoutSnapshot: Record<string, boolean>;
}

/** What a reload forgets. */
interface Transient {
  theme: "light" | "dark";
  settingsPage: SettingsPage | undefined;
  choosingFolder: boolean;
  toast: { text: string; opensSettings?: SettingsPage } | undefined;
  /** Where the keyboard should go, until that part has taken it. */
  focusWanted: FocusTarget | undefined;
  /** The transcript row to bring into view. */
  itemWanted?: string;
  revealWanted: { terminalId: string; commandId: string } | undefined;
}

export const useHost = create<HostMirror>(() => ({
  link: "connecting",
  app: undefined,
  transcript: undefined,
  pathRevisions: {},
}));

export const usePersisted = create<Persisted>()(
  persist(
    (): Persisted => ({
      conversationId: undefined,
      dockOpen: false,
      dockMaximised: false,
      keyboardInDock: false,
      sidebarOpen: true,
      explorerOpen: true,
      tabId: null,
      drafts: {},
      withoutSnapshot: {},
    }),
    { name: "layout", storage: createJSONStorage(() => sessionStorage) },
  ),
);

export const useTransient = create<Transient>(() => ({
  theme: "light",
  settingsPage: undefined,
  choosingFolder: false,
  toast: undefined,
  focusWanted: usePersisted.getState().dockOpen && usePersisted.getState().keyboardInDock ? "terminal" : "message",
  revealWanted: undefined,
}));

/** For components, which are drawn only once the host's state has arrived. */
export function useApp<T>(select: (app: AppState) => T): T {
  return useHost(({ app }) => select(app as AppState));
}

export function useIsConnected(): boolean {
  return useHost((host) => host.link === "connected");
}

export function useSetting<Key extends SettingKey>(key: Key): Settings[Key] {
  return useApp((app) => app.settings.values[key]);
}

export function conversationInView(
  app = useHost.getState().app,
  id = usePersisted.getState().conversationId,
): ConversationInfo | undefined {
  return app?.conversations.find((conversation) => conversation.id === id) ?? app?.conversations[0];
}

export function useFolderInView(): string {
  const id = usePersisted((state) => state.conversationId);
  return useApp((app) => conversationInView(app, id)?.folder ?? app.defaultFolder);
}

export function showConversation(conversationId: string, itemWanted?: string): void {
  usePersisted.setState({ conversationId });
  useTransient.setState({ focusWanted: "message", itemWanted });
}

export function openSettings(settingsPage: SettingsPage): void {
  useTransient.setState({ settingsPage, toast: undefined });
}

export function chooseFolder(): void {
  useTransient.setState({ choosingFolder: true });
}

/** Shows a toast, with a button for that page of the settings if one is named. */
export function tell(text: string, opensSettings?: SettingsPage): void {
  useTransient.setState({ toast: { text, opensSettings } });
}
