import { type RefCallback, useCallback, useEffect, useRef, useState } from "react";
import type { TerminalInfo } from "../../protocol/terminals.ts";
import { useFocusRequest } from "../kit/use-focus-request.ts";
import { useHost, usePassing, useSetting } from "../store.ts";
import { letProgramsCopy } from "./program-copy.ts";
import { accelerate } from "./renderer.ts";
import { TerminalView } from "./terminal-view.ts";
import { takeHeldKeys } from "./type-ahead.ts";
import { useTerminalLook } from "./use-terminal-look.ts";

/** A terminal gets its emulator when first shown and keeps it while hidden, with its scroll position and selection. */
export function useTerminalView(
  info: TerminalInfo,
  visible: boolean,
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
  const connected = useHost((host) => host.link === "connected");
  const look = useTerminalLook();
  const renderer = useSetting("terminal.renderer");
  const revealId = usePassing(({ revealWanted }) =>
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
    usePassing.setState({ revealWanted: undefined });
  }, [view, visible, revealId]);
  const takeKeyboard = (): void => {
    view?.terminal.focus();
    const keys = takeHeldKeys();
    if (keys) view?.terminal.input(keys);
  };
  useFocusRequest("terminal", takeKeyboard, visible && view !== undefined);
  return { view, paneRef };
}
