import { type ClipboardEvent, type MouseEvent, memo, type ReactNode, useEffect, useState } from "react";
import type { TerminalInfo } from "../../protocol/terminals.ts";
import { ContextMenu, RIGHT_BUTTON } from "../kit/context-menu.tsx";
import { FindBar } from "./find-bar.tsx";
import { passesToProgram } from "./terminal-keys.ts";
import { terminalMenu } from "./terminal-menu.ts";
import { usePaste } from "./use-paste.tsx";
import { useTerminalView } from "./use-terminal-view.ts";

interface TerminalPaneProps {
  terminal: TerminalInfo;
  visible: boolean;
  /** Room on the left for the agent's bars. */
  hasMargin: boolean;
}

/** A terminal with what the person can do in it: keys, paste, find and the context menu. */
export const TerminalPane = memo(function TerminalPane({
  terminal: info,
  visible,
  hasMargin,
}: TerminalPaneProps): ReactNode {
  const { view, paneRef } = useTerminalView(info, visible);
  const terminal = view?.terminal;
  const { paste, dialog } = usePaste(terminal);
  const [findRequest, setFindRequest] = useState<{ text: string }>();
  const [commandId, setCommandId] = useState<string>();

  const focus = (): void => terminal?.focus();
  const openFind = (): void => {
    const selection = terminal?.getSelection() ?? "";
    setFindRequest({ text: selection.includes("\n") ? "" : selection });
  };
  const closeFind = (): void => {
    setFindRequest(undefined);
    focus();
  };
  useEffect(() => view?.terminal.attachCustomKeyEventHandler((event) => passesToProgram(event, view, openFind)));

  const onPaste = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.stopPropagation();
    paste(event.clipboardData.getData("text/plain"));
  };
  const onContextMenu = (event: MouseEvent): void => {
    const byMouse = event.button === RIGHT_BUTTON;
    // A program that follows the mouse gets the click, unless Shift is held.
    if (byMouse && !event.shiftKey && terminal?.modes.mouseTrackingMode !== "none") event.preventDefault();
    else setCommandId(byMouse ? view?.commandAt(event.clientY) : undefined);
  };
  return (
    <div className="pane-frame" hidden={!visible}>
      {visible && (
        <ContextMenu groups={() => (view ? terminalMenu(view, { commandId, paste, openFind }) : [])} onClosed={focus}>
          {/* biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/noStaticElementInteractions: the terminal inside has the keyboard */}
          <div
            ref={paneRef}
            className="pane"
            data-margin={hasMargin}
            onClick={focus}
            onPasteCapture={onPaste}
            onContextMenu={onContextMenu}
          />
        </ContextMenu>
      )}
      {terminal && findRequest && <FindBar terminal={terminal} request={findRequest} onClose={closeFind} />}
      {dialog}
    </div>
  );
});
