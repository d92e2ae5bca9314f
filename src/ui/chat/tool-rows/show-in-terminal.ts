import { useState } from "react";
import type { CommandProgress } from "../../../protocol/results.ts";
import { allTerminals, type CommandLocation } from "../../../protocol/terminals.ts";
import { showTerminal } from "../../dock/dock-actions.ts";
import { act } from "../../host/connection.ts";
import { useHost, useTransient } from "../../store.ts";

const NOT_SHOWN: Record<Exclude<CommandLocation, "found">, string> = {
  "scrolled-away": "That run has left the terminal's scrollback.",
  restarted: "The shell has restarted or been closed since that run.",
  covered: "A full-screen program is covering that run.",
};

type Run = Omit<CommandProgress, "tail">;

function latestRunOf({ command, tabName, terminalId }: Run): Run | undefined {
  const runs = useHost.getState().transcript?.items.flatMap((item) => (item.kind === "tool" && item.progress) || []);
  return runs?.findLast((run) => run.command === command && (tabName ? run.terminalId === terminalId : !run.tabName));
}

/** The first click goes to the latest run of the row's command; from an earlier run's row, the next goes to that run. */
export function useShowInTerminal(
  own: Run | undefined,
  meantTerminalId?: string,
): { show(): void; note: string | undefined; offersThisRun: boolean } {
  const [note, setNote] = useState<string>();
  const [offersThisRun, setOffersThisRun] = useState(false);
  const [coveredIn, setCoveredIn] = useState<string>();
  const isUncovered = useHost(
    ({ app }) =>
      coveredIn !== undefined &&
      !(app && allTerminals(app.dock).some(({ id, isFullScreen }) => id === coveredIn && isFullScreen)),
  );
  if (isUncovered) {
    setCoveredIn(undefined);
    setNote(undefined);
  }
  const show = async (): Promise<void> => {
    const run = own && !offersThisRun ? (latestRunOf(own) ?? own) : own;
    showTerminal(run?.terminalId ?? meantTerminalId);
    if (!run) return setNote("Nothing was typed for this call.");
    const { terminalId, commandId } = run;
    const reply = await act("locateCommand", { terminalId, commandId });
    if (!reply.ok) return;
    const isLaterRun = commandId !== own?.commandId;
    const { value } = reply;
    setOffersThisRun(isLaterRun && value === "found");
    setCoveredIn(value === "covered" ? terminalId : undefined);
    if (value !== "found") return setNote(NOT_SHOWN[value]);
    useTransient.setState({ revealWanted: { terminalId, commandId } });
    setNote(isLaterRun ? "Showing the latest run of this command." : undefined);
  };
  return { show, note, offersThisRun };
}
