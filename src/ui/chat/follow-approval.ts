import type { Approval } from "../../protocol/conversations.ts";
import { conversationOf, goToTerminal, showTerminal, terminalInView } from "../dock/dock-actions.ts";
import { isKeyboardInDock } from "../keyboard.ts";
import { conversationInView, useHost, useLayout } from "../store.ts";

/** Gives the keyboard to the tab that gets what was approved, since the next thing typed may be its password. */
export function followApproval({ terminalId, conversationId, itemId }: Approval): void {
  if (terminalId) goToTerminal(terminalId);
  else {
    useLayout.setState({ conversationId });
    showTerminal();
  }
  if (terminalId && !conversationOf(terminalId)) return;
  // A background tab is opened only now. The card's row will name it.
  const startedIn = terminalInView()?.id;
  const stop = useHost.subscribe(({ transcript }) => {
    if (conversationInView()?.id !== conversationId) return stop();
    const item = transcript?.items.findLast(({ id }) => id === itemId);
    if (item?.kind !== "tool") return;
    const runsIn = item.progress?.terminalId;
    const isOpen = runsIn !== undefined && conversationOf(runsIn) !== undefined;
    if (isOpen || item.outcome) stop();
    if (isOpen && isKeyboardInDock() && terminalInView()?.id === startedIn) goToTerminal(runsIn);
  });
}
