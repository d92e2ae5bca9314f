import {
  type ClipboardEvent,
  type MouseEvent,
  memo,
  type ReactNode,
  type RefCallback,
  useCallback,
  useEffect,
  useRef,
  useState,
} from "react";
import type { TerminalInfo } from "../../../protocol/terminals.ts";
import { useActions } from "../../actions/registry.ts";
import { useFocusRequest } from "../../keyboard.ts";
import { ContextMenu, RIGHT_BUTTON } from "../../kit/context-menu.tsx";
import { useIsConnected, useSetting, useTransient } from "../../store.ts";
import { FindBar } from "../find/find-bar.tsx";
import { takeHeldKeys } from "../type-ahead.ts";
import { letProgramsCopy, usePaste } from "./clipboard.tsx";
import { passesToProgram, terminalActions, terminalMenu } from "./keys-and-menu.ts";
import { accelerate, useTerminalLook } from "./look.ts";
import { TerminalView } from "./terminal-view.ts";

/** A terminal gets its emulator when first shown and keeps it while hidden, with its scroll position and selection. */
function useTerminalView(
  info: TerminalInfo,
  visible: boolean,
  selected: boolean,
): { view: TerminalView | undefined; paneRef: RefCallback<HTMLElement> } {
  const { id, scrollback } = info;
  const isPersons = "shared" in info;
  const [view, setView] = useState<TerminalView>();
  const element = useRef<HTMLElement>(null);
  const paneRef = useCallback(
    (pane: HTMLElement | null) => {
      element.current = pane;
      return pane ? view?.mount(pane) : undefined;
    },
    [view],
  );
  const connected = useIsConnected();
  const look = useTerminalLook();
  const renderer = useSetting("terminal.renderer");
  const revealId = useTransient(({ revealWanted }) =>
    revealWanted?.terminalId === id ? revealWanted.commandId : undefined,
  );

  useEffect(() => {
    if (visible && !view && element.current) setView(new TerminalView(element.current, id, { ...look, scrollback }));
  }, [visible, view, id, look, scrollback]);
  useEffect(() => {
    if (!view || !visible) return;
    // The two renderers have cells of different widths.
    const stop = accelerate(view.terminal, renderer, () => view.fit());
    view.fit();
    return stop;
  }, [view, visible, renderer]);
  useEffect(() => () => view?.dispose(), [view]);
  useEffect(() => view?.setLook(look), [view, look]);
  useEffect(() => {
    // The agent's programs are in a sandbox, and the clipboard would be a way out of it.
    if (isPersons && view) letProgramsCopy(view.terminal);
  }, [view, isPersons]);
  useEffect(() => {
    if (connected) view?.attach();
  }, [view, connected]);
  useEffect(() => {
    if (connected) view?.setVisible(visible);
  }, [view, connected, visible]);
  useEffect(() => {
    if (!view || !visible || !revealId) return;
    view.gutter.reveal(revealId);
    useTransient.setState({ revealWanted: undefined });
  }, [view, visible, revealId]);
  const takeKeyboard = (): void => {
    view?.terminal.focus();
    const keys = takeHeldKeys();
    if (keys) view?.terminal.input(keys);
  };
  useFocusRequest("terminal", takeKeyboard, selected && view !== undefined);
  return { view, paneRef };
}

interface TerminalPaneProps {
  terminal: TerminalInfo;
  visible: boolean;
  /** Of the panes in view, the one that the keyboard goes to. */
  selected: boolean;
  /** Room on the left for the agent's bars. */
  hasMargin: boolean;
}

/** A terminal with what the person can do in it: keys, paste, find and the context menu. */
export const TerminalPane = memo(function TerminalPane({
  terminal: info,
  visible,
  selected,
  hasMargin,
}: TerminalPaneProps): ReactNode {
  const { view, paneRef } = useTerminalView(info, visible, selected);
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

  useActions(view && selected ? terminalActions(view, openFind) : {});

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
