import { Bot, Eye, SquareArrowOutUpRight, Terminal } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { ACTIONS } from "../../../protocol/shortcuts.ts";
import { IconButton } from "../../kit/buttons.tsx";
import { ContextMenu } from "../../kit/context-menu.tsx";
import { showTerminal } from "../dock-actions.ts";
import { type DockTab, nameOf } from "../layout.ts";
import { useKeys } from "../shortcuts/chords.ts";
import { HiddenInputLock, SHARING, TabLabel } from "../tabs/tab.tsx";
import { separate, splitMenu } from "./split-actions.ts";

/** Says which tab a pane of a split is, and whether the agent can read it. Its tab may have scrolled out of the strip. */
export function PaneCaption({ tab }: { tab: DockTab }): ReactNode {
  const { terminal } = tab;
  const keys = useKeys("separatePane");
  const shared = tab.kind === "person" ? tab.terminal.shared : undefined;
  const choose = (event: MouseEvent): void => {
    event.preventDefault();
    if (!(event.target as Element).closest("button")) showTerminal(tab.id);
  };
  return (
    <ContextMenu groups={() => splitMenu(tab.id)}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the pane's tab, and keys of its own */}
      <div className="pane-caption" data-waiting={Boolean(terminal?.waitingCommand)} onMouseDown={choose}>
        {tab.kind === "agent" ? <Bot className="agent-sign" /> : <Terminal />}
        <TabLabel label={nameOf(tab)} number={tab.number} />
        {tab.kind === "person" && tab.terminal.host !== null && <span className="pill">{tab.terminal.host}</span>}
        {terminal?.hiddenInput && <HiddenInputLock />}
        {shared && shared !== "none" && (
          <span className="pane-sharing">
            <Eye />
            <span>{SHARING[shared]}</span>
          </span>
        )}
        <IconButton
          icon={SquareArrowOutUpRight}
          label={ACTIONS.separatePane.label}
          keys={keys}
          onClick={() => separate(tab)}
        />
      </div>
    </ContextMenu>
  );
}
