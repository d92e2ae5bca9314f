import { Bell, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { NewsItem } from "../../protocol/command-news.ts";
import { CopyButton } from "../kit/copy-button.tsx";
import { IconButton } from "../kit/icon-button.tsx";
import { maskNote, type Tone } from "./tool-summary.ts";
import { useShowInTerminal } from "./use-show-in-terminal.ts";

const PLACES = { own: "Command", background: "Background command", shared: "Command in your tab" };
const EVENTS = { ended: "ended", waiting: "is waiting for input", "hidden-input": "is at a password prompt" };

function outcomeOf({ event, exitCode }: NewsItem): { text: string; tone: Tone } {
  if (event !== "ended") return { text: "needs an answer", tone: "waiting" };
  return { text: `exit ${exitCode}`, tone: exitCode === 0 ? "good" : "bad" };
}

/** What became of a command while the agent was idle. */
export function NewsRow({ item }: { item: NewsItem }): ReactNode {
  const { text, tone } = outcomeOf(item);
  const { show, note } = useShowInTerminal({ ...item, tabName: item.place === "own" ? undefined : item.terminal });
  return (
    <div className="tool news" role="status">
      <div className="tool-head">
        <span className="news-title">
          <Bell />
          <span className="tool-title">
            {PLACES[item.place]} {EVENTS[item.event]}
          </span>
          <code>{item.command}</code>
        </span>
        {item.masked && <span className="pill">{maskNote(item.masked)}</span>}
        <span className="pill" data-tone={tone}>
          {text}
        </span>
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
