import { findFiles } from "../dock/file-links.ts";
import type { CallHandlers } from "../protocol/calls.ts";
import type { VIEW_CALL_INPUTS } from "../protocol/view-calls.ts";
import type { Parts } from "./parts.ts";
import type { Views } from "./views.ts";

export function viewHandlers({ dock }: Parts, views: Views): CallHandlers<keyof typeof VIEW_CALL_INPUTS> {
  return {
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
    openUrl: async ({ url }) => {
      const { default: open } = await import("open");
      await open(new URL(url).href);
    },
  };
}
