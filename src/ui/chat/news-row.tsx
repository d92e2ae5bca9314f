import { Bell, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { Item, NewsItem } from "../../protocol/conversations.ts";
import { allTerminals } from "../../protocol/terminals.ts";
import { CopyButton } from "../kit/copy-button.tsx";
import { IconButton } from "../kit/icon-button.tsx";
import { useHost } from "../store.ts";
import { Pills } from "./tool-ending.tsx";
import { exitStatus } from "./tool-summary.ts";
import { useShowInTerminal } from "./use-show-in-terminal.ts";

const PLACES = { own: "Command", background: "Background command", shared: "Command in your tab" };
const EVENTS = { ended: "ended", waiting: "is waiting for input", "hidden-input": "is at a password prompt" };
const PAST_EVENTS = { ended: "ended", waiting: "asked for input", "hidden-input": "asked for a password" };

function commandIdOf(item: Item): string | undefined {
  return item.kind === "news" ? item.commandId : item.kind === "tool" ? item.progress?.commandId : undefined;
}

/** A question is over once its command goes on or ends, or a later row says more of that command. */
function useIsOpenQuestion({ id, event, terminalId, commandId }: NewsItem): boolean {
  return useHost(({ app, transcript }) => {
    if (event === "ended" || !app) return false;
    const terminal = allTerminals(app.dock).find((one) => one.id === terminalId);
    if (terminal?.activity.kind !== "running" || !terminal.isAsking) return false;
    if (terminal.hiddenInput !== (event === "hidden-input")) return false;
    return transcript?.items.findLast((item) => commandIdOf(item) === commandId)?.id === id;
  });
}

/** What became of a command while the agent was idle. */
export function NewsRow({ item }: { item: NewsItem }): ReactNode {
  const isOpen = useIsOpenQuestion(item);
  const status = isOpen ? ({ text: "needs an answer", tone: "waiting" } as const) : exitStatus(item.exitCode);
  const { show, note } = useShowInTerminal({ ...item, tabName: item.place === "own" ? undefined : item.terminal });
  return (
    <div className="tool news" role="status">
      <div className="tool-head">
        <span className="news-title">
          <Bell />
          <span className="tool-title">
            {PLACES[item.place]} {(isOpen ? EVENTS : PAST_EVENTS)[item.event]}
          </span>
          <code>{item.command}</code>
        </span>
        <Pills masked={item.masked} status={status} />
        <CopyButton label="Copy what the agent gets" text={() => item.text} />
        <IconButton icon={SquareTerminal} label="Show in terminal" onClick={show} />
      </div>
      {item.tail && (
        <div className="tool-output">
          <pre>{item.tail}</pre>
        </div>
      )}
      {note && <p className="tool-note">{note}</p>}
    </div>
  );
}
