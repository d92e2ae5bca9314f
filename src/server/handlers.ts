import { putAtPrompt } from "../access/access.ts";
import { listFolders, resolveFolder } from "../chat/folder-choice.ts";
import { Problem } from "../common/problem.ts";
import { listReach } from "../dock/agent-shells/reach-list.ts";
import { openInEditor } from "../dock/editor.ts";
import { findFiles, findNamedFiles } from "../dock/file-links.ts";
import type { CallHandlers } from "../protocol/calls.ts";
import type { Deps } from "./deps.ts";
import type { PathWatch } from "./path-watch.ts";
import type { SnapshotOffer } from "./snapshot-offer.ts";
import type { Views } from "./terminal-stream.ts";
import type { TranscriptStream } from "./transcript-stream.ts";

/** What each of a window's calls does. These are the person's powers: no agent reaches them. */
export function createHandlers(
  deps: Deps,
  views: Views,
  offer: SnapshotOffer,
  pathWatch: PathWatch,
  transcripts: TranscriptStream,
): CallHandlers {
  const { settings, dock, access, conversations, models, agents, choices, turns, files, folderChanges } = deps;
  const { attachments } = deps;
  const resolve = (conversationId: string, path: string): string =>
    resolveFolder(dock.shells.folderFor(conversations.get(conversationId)), path);
  return {
    answerApproval: ({ approvalId, approved, ...details }) => access.approvals.answer(approvalId, approved, details),
    startAgentShell: async ({ conversationId, size }) => {
      if (!settings.values["codeExecution.enabled"])
        throw new Problem(settings.faultOf("codeExecution.enabled") ?? "Code execution is turned off in Settings.");
      await dock.shells.ensure(conversations.get(conversationId), size);
    },
    listReach: ({ conversationId }) => listReach(dock.shells, conversations.get(conversationId)),
    revokeGrant: ({ grantId }) => dock.shells.grants.revoke(grantId),
    openTab: ({ conversationId, size }) => dock.tabs.open(conversations.get(conversationId).folder, size),
    closeTab: ({ terminalId, confirmed }) =>
      dock.shells.background.close(terminalId, confirmed) ?? dock.tabs.close(terminalId, confirmed),
    integrateTab: async ({ terminalId }) => {
      const terminal = dock.tabs.find(terminalId);
      if (!terminal) throw new Problem("That tab has been closed.");
      await terminal.integrateInnerShell();
    },
    shareTab: ({ terminalId, level }) => dock.tabs.share(terminalId, level),
    moveTab: ({ terminalId, index }) => dock.tabs.move(terminalId, index),
    renameTab: ({ terminalId, name }) => dock.tabs.rename(terminalId, name),
    splitTab: ({ conversationId, beside, direction, size }) =>
      dock.tabs.split(beside, direction, conversations.get(conversationId).folder, size),
    placePane: ({ pane, beside, direction }) => dock.tabs.place(pane, beside, direction),
    separatePane: ({ pane }) => dock.tabs.separate(pane),
    resizePanes: ({ pane, sizes }) => dock.tabs.resize(pane, sizes),

    attachView: ({ viewId, terminalId, size }) => views.attach(viewId, dock.launcher.find(terminalId), size),
    resizeView: ({ viewId, size }) => views.resize(viewId, size),
    showView: ({ viewId, visible }) => views.show(viewId, visible),
    detachView: ({ viewId }) => views.detach(viewId),
    setColours: (colours) => {
      dock.launcher.colours = colours;
    },
    locateCommand: ({ terminalId, commandId }) => dock.launcher.find(terminalId)?.locate(commandId) ?? "restarted",
    readCommandOutput: ({ terminalId, commandId }) => dock.launcher.find(terminalId)?.printedOutput(commandId) ?? null,
    clearTerminal: ({ terminalId }) => dock.launcher.find(terminalId)?.clear(),
    findFiles: ({ terminalId, commandId, texts }) => {
      const terminal = dock.launcher.find(terminalId);
      return terminal ? findFiles(terminal, commandId, texts) : [];
    },
    findNamedFiles: ({ folder, names }) => findNamedFiles(folder, names),
    putAtPrompt: ({ terminalId, text }) => putAtPrompt(dock.launcher.find(terminalId), text),
    openUrl: async ({ url }) => {
      const { default: open } = await import("open");
      await open(new URL(url).href);
    },

    createConversation: ({ likeConversationId: id }) =>
      conversations.create(id ? conversations.get(id).folder : null).id,
    renameConversation: ({ conversationId, title }) =>
      conversations.update(conversationId, { title, titledBy: "person" }),
    deleteConversation: async ({ conversationId }) => {
      await turns.stop(conversationId);
      conversations.delete(conversationId);
      access.files.seen.forget(conversationId);
      await Promise.all([
        dock.shells.close(conversationId),
        agents.end(conversationId),
        deps.changes.forget(conversationId),
      ]);
      dock.shells.grants.forgetConversation(conversationId);
    },
    searchConversations: ({ query }) => conversations.search(query),
    setFolder: ({ conversationId, path }) => folderChanges.change(conversationId, resolve(conversationId, path)),
    listFolders: ({ conversationId, path }) => listFolders(resolve(conversationId, path)),
    ...transcripts.handlers,
    readToolRow: ({ conversationId, itemId }) => conversations.toolRow(conversationId, itemId),
    readDraft: ({ conversationId }) => conversations.draft(conversationId),
    saveDraft: ({ conversationId, text }) => {
      conversations.saveDraft(conversationId, text);
      if (text && conversations.has(conversationId)) deps.changes.noteTyping(conversations.get(conversationId));
    },
    sendMessage: (message) => {
      const { conversationId, messageId, text, snapshotFingerprint } = message;
      return attachments.send(message, (attached) =>
        turns.send(conversationId, messageId, text, offer.take(conversationId, snapshotFingerprint), attached),
      );
    },
    listDraftImages: ({ conversationId }) => attachments.draftImages(conversationId),
    attachImage: (input) => attachments.addImage(input),
    detachImage: ({ conversationId, digest }) => attachments.removeImage(conversationId, digest),
    readImage: ({ digest }) => attachments.readImage(digest).toString("base64"),
    listDraftCommands: ({ conversationId }) => attachments.draftCommands(conversationId),
    attachCommand: ({ conversationId, terminalId, commandId }) =>
      attachments.addCommand(conversationId, access.quoteCommand(dock.launcher.find(terminalId), commandId)),
    putCommandBack: ({ conversationId, attachment }) => attachments.addCommand(conversationId, attachment),
    detachCommand: ({ conversationId, commandId }) => attachments.removeCommand(conversationId, commandId),
    listMentionables: ({ conversationId, knownVersion }) =>
      attachments.mentions.list(conversations.get(conversationId), knownVersion),
    previewMention: ({ conversationId, mention }) =>
      attachments.mentions.read(conversations.get(conversationId), mention, true),
    unqueueMessage: ({ conversationId, messageId }) => turns.inbox.unqueue(conversationId, messageId),
    editMessage: ({ conversationId, ...edit }) =>
      // An agent's own history holds what is replaced, so the next one starts afresh.
      turns.edit(conversationId, edit, () => void agents.end(conversationId)),
    watchSnapshot: ({ conversationId, terminalId }) => offer.watch(conversationId, terminalId),
    resumeTurn: ({ conversationId }) => turns.resume(conversationId),
    stopTurn: ({ conversationId }) => turns.stop(conversationId),
    stopWaiting: ({ itemId }) => access.waits.stop(itemId),
    endWatch: ({ watchId }) => access.watches.dismiss(watchId),

    listEntries: ({ path }) => files.list(path),
    viewFile: ({ path }) => files.view(path),
    openInEditor: ({ conversationId, ...file }) => openInEditor(dock, conversations.get(conversationId), file),
    watchPaths: (paths) => pathWatch.watch(paths),

    reviewChanges: (request) => deps.undos.review(request),
    viewChange: (request) => deps.undos.view(request),
    previewUndo: (request) => deps.undos.preview(request),
    undoChanges: (request) => deps.undos.undo(request),

    changeSetting: ({ key, value }) => settings.set(key, value),
    listModels: (input) => models.list(input),
    connectModel: (input) => choices.connectModel(input),
    offerModels: () => models.offers(),
    pickModel: (input) => choices.pickModel(input),
    forgetKey: ({ provider }) => models.forgetKey(provider),

    findAgents: ({ conversationId }) => agents.programs.find(conversations.get(conversationId)),
    pickAgent: ({ conversationId, name }) => choices.pickAgent(conversationId, name),
    prepareAgent: ({ conversationId }) => choices.prepare(conversationId),
    setAgentOption: ({ conversationId, optionId, value }) => choices.setOption(conversationId, optionId, value),
    applyRemedy: ({ conversationId, remedyId, size }) => choices.applyRemedy(conversationId, remedyId, size),
  };
}
