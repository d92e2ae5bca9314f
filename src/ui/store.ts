import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { AppState } from "../protocol/calls.ts";
import type { ConversationInfo, Item, Snapshot } from "../protocol/conversations.ts";
import type { SettingKey, Settings } from "../protocol/settings.ts";

export type Link = "connecting" | "connected" | "reconnecting" | "refused";
export type SettingsPage = "Terminal" | "Code Execution" | "Models" | "Appearance";

interface HostMirror {
  link: Link;
  app: AppState | undefined;
  snapshot?: Snapshot | null;
  transcript: { conversationId: string; items: Item[] } | undefined;
  /** Goes up each time that a watched file or folder changes. */
  pathRevisions: Record<string, number>;
}

/** What this window has chosen to show. It outlasts a reload. */
interface Layout {
  conversationId: string | undefined;
  dockOpen: boolean;
  dockMaximised: boolean;
  /** Whether the dock had the keyboard later than the rest of the window. */
  keyboardInDock: boolean;
  explorerOpen: boolean;
  /** The person's tab in view, or null for the Agent tab. */
  tabId: string | null;
  drafts: Record<string, string>;
  /** The conversations whose next message goes without a snapshot. */
  withoutSnapshot: Record<string, boolean>;
}

interface Passing {
  theme: "light" | "dark";
  settingsPage: SettingsPage | undefined;
  choosingFolder: boolean;
  toast: { text: string; opensSettings?: SettingsPage } | undefined;
  /** Where the keyboard should go, until that part has taken it. */
  focusWanted: "terminal" | "message" | undefined;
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

export const useLayout = create<Layout>()(
  persist(
    (): Layout => ({
      conversationId: undefined,
      dockOpen: false,
      dockMaximised: false,
      keyboardInDock: false,
      explorerOpen: true,
      tabId: null,
      drafts: {},
      withoutSnapshot: {},
    }),
    {
      name: "layout",
      storage: createJSONStorage(() => sessionStorage),
    },
  ),
);

export const usePassing = create<Passing>(() => ({
  theme: "light",
  settingsPage: undefined,
  choosingFolder: false,
  toast: undefined,
  focusWanted: useLayout.getState().dockOpen && useLayout.getState().keyboardInDock ? "terminal" : "message",
  revealWanted: undefined,
}));

/** For components, which are drawn only once the host's state has arrived. */
export function useApp<T>(select: (app: AppState) => T): T {
  return useHost(({ app }) => select(app as AppState));
}

export function useSetting<Key extends SettingKey>(key: Key): Settings[Key] {
  return useApp((app) => app.settings.values[key]);
}

export function conversationInView(
  app = useHost.getState().app,
  id = useLayout.getState().conversationId,
): ConversationInfo | undefined {
  return app?.conversations.find((conversation) => conversation.id === id) ?? app?.conversations[0];
}

export function useFolderInView(): string {
  const id = useLayout((layout) => layout.conversationId);
  return useApp((app) => conversationInView(app, id)?.folder ?? app.defaultFolder);
}

export function showConversation(conversationId: string, itemWanted?: string): void {
  useLayout.setState({ conversationId });
  usePassing.setState({ focusWanted: "message", itemWanted });
}

export function openSettings(settingsPage: SettingsPage): void {
  usePassing.setState({ settingsPage, toast: undefined });
}
