import { BellRing, X } from "lucide-react";
import type { ReactNode } from "react";
import { spellOut } from "../../common/text.ts";
import type { WatchInfo } from "../../protocol/conversations.ts";
import { showTerminal } from "../dock/dock-actions.ts";
import { TabButton } from "../dock/tabs/tab.tsx";
import { act } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { useApp } from "../store.ts";

const END_LABEL = "Stop watching";

function endWatch({ id }: WatchInfo): void {
  void act("endWatch", { watchId: id });
}

function WatchChip({ watch }: { watch: WatchInfo }): ReactNode {
  const { terminalId, until, command } = watch;
  const isAgentTab = useApp(({ dock }) => dock.agentShells.some(({ id }) => id === terminalId));
  const label = useApp(
    ({ dock }) =>
      dock.tabs.find(({ id }) => id === terminalId)?.label ??
      dock.backgroundTabs.find(({ id }) => id === terminalId)?.command,
  );
  const code = <code>{spellOut(until ?? command ?? "")}</code>;
  return (
    <li className="chip">
      <button type="button" className="quiet-button" onClick={() => showTerminal(isAgentTab ? null : terminalId)}>
        <BellRing />
        {until === undefined ? (
          <span>Wakes the agent when {code} ends</span>
        ) : (
          <span>
            Wakes the agent when {label ?? "its shell"} prints {code}
          </span>
        )}
      </button>
      <IconButton icon={X} label={END_LABEL} onClick={() => endWatch(watch)} />
    </li>
  );
}

/** What will start a turn in this conversation by itself. */
export function WatchChips({ conversationId }: { conversationId: string }): ReactNode {
  const watches = useApp((app) => app.watches).filter((watch) => watch.conversationId === conversationId);
  if (watches.length === 0) return null;
  return (
    <ul className="watches" aria-label="Watches">
      {watches.map((watch) => (
        <WatchChip key={watch.id} watch={watch} />
      ))}
    </ul>
  );
}

/** The bell on a watched tab. A click ends every watch there, whichever conversation it is for. */
export function WatchBell({ terminalId }: { terminalId: string }): ReactNode {
  const watches = useApp((app) => app.watches).filter((watch) => watch.terminalId === terminalId);
  if (watches.length === 0) return null;
  const causes = watches.map(({ until, command }) =>
    until === undefined ? `“${command}” ends` : `it prints “${until}”`,
  );
  return (
    <TabButton
      className="watch-bell"
      icon={BellRing}
      label={END_LABEL}
      tip={`${END_LABEL}. The agent is woken when ${spellOut(causes.join(", or "))}.`}
      onPress={() => watches.forEach(endWatch)}
    />
  );
}
