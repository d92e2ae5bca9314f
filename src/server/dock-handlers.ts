import { Problem } from "../common/problem.ts";
import type { CallHandlers } from "../protocol/calls.ts";
import type { DOCK_CALL_INPUTS } from "../protocol/dock-calls.ts";
import type { Parts } from "./parts.ts";

export function dockHandlers({
  settings,
  dock,
  access,
  conversations,
}: Parts): CallHandlers<keyof typeof DOCK_CALL_INPUTS> {
  return {
    answerApproval: ({ approvalId, approved }) => access.approvals.answer(approvalId, approved),
    startAgentShell: async ({ conversationId, size }) => {
      if (!settings.values["codeExecution.enabled"])
        throw new Problem(settings.faultOf("codeExecution.enabled") ?? "Code execution is turned off in Settings.");
      await dock.shells.ensure(conversations.get(conversationId), size);
    },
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
  };
}
