import { listFolders, resolveFolder } from "../chat/folder-choice.ts";
import type { CallHandlers } from "../protocol/calls.ts";
import { dockHandlers } from "./dock-handlers.ts";
import type { Parts } from "./parts.ts";
import type { PathWatch } from "./path-watch.ts";
import type { SnapshotOffer } from "./snapshot-offer.ts";
import { viewHandlers } from "./view-handlers.ts";
import type { Views } from "./views.ts";

/** What each of a window's calls does. These are the person's powers: no agent reaches them. */
export function createHandlers(
  parts: Parts,
  views: Views,
  offer: SnapshotOffer,
  pathWatch: PathWatch,
  watchTranscript: (conversationId: string) => void,
): CallHandlers {
  const { settings, dock, access, conversations, models, turns, files, folderChanges } = parts;
  const resolve = (conversationId: string, path: string): string =>
    resolveFolder(dock.shells.folderFor(conversations.get(conversationId)), path);
  return {
    ...dockHandlers(parts),
    ...viewHandlers(parts, views),
    createConversation: ({ likeConversationId: id }) =>
      conversations.create(id ? conversations.get(id).folder : null).id,
    renameConversation: ({ conversationId, title }) => conversations.update(conversationId, { title }),
    deleteConversation: async ({ conversationId }) => {
      await turns.stop(conversationId);
      conversations.delete(conversationId);
      access.files.seen.forget(conversationId);
      await dock.shells.close(conversationId);
    },
    searchConversations: ({ query }) => conversations.search(query),
    setFolder: ({ conversationId, path }) => folderChanges.change(conversationId, resolve(conversationId, path)),
    listFolders: ({ conversationId, path }) => listFolders(resolve(conversationId, path)),
    watchTranscript: ({ conversationId }) => watchTranscript(conversationId),
    readDraft: ({ conversationId }) => conversations.draft(conversationId),
    saveDraft: ({ conversationId, text }) => conversations.saveDraft(conversationId, text),
    sendMessage: ({ conversationId, messageId, text, snapshotFingerprint }) =>
      turns.send(conversationId, messageId, text, offer.take(conversationId, snapshotFingerprint)),
    watchSnapshot: ({ conversationId, terminalId }) => offer.watch(conversationId, terminalId),
    resumeTurn: ({ conversationId }) => turns.resume(conversationId),
    stopTurn: ({ conversationId }) => turns.stop(conversationId),

    listEntries: ({ path }) => files.list(path),
    viewFile: ({ path }) => files.view(path),
    watchPaths: (paths) => pathWatch.watch(paths),

    changeSetting: ({ key, value }) => settings.set(key, value),
    listModels: (input) => models.list(input),
    connectModel: (input) => models.connect(input),
    offerModels: () => models.offers(),
    pickModel: (input) => models.pick(input),
    forgetKey: ({ provider }) => models.forgetKey(provider),
  };
}
