import { Bell, ChevronRight, FilePen, FileText, LoaderCircle, ShieldOff, SquareTerminal } from "lucide-react";
import { type ReactNode, type RefObject, useLayoutEffect, useRef, useState } from "react";
import { spellOut } from "../../../common/text.ts";
import type { Item, NewsItem, ToolItem } from "../../../protocol/conversations.ts";
import { allTerminals } from "../../../protocol/terminals.ts";
import { DiffCount } from "../../artifacts/diff-count.tsx";
import { openDiff, openFile } from "../../artifacts/open-artifact.ts";
import { ChangeNotes, FoldedChanges, RowChanges, UndoStepButton } from "../../changes/change-rows.tsx";
import { act } from "../../host/connection.ts";
import { useWholeRow, wholeRow } from "../../host/whole-row.ts";
import { IconButton } from "../../kit/buttons.tsx";
import { CopyButton } from "../../kit/clipboard.tsx";
import { Tip } from "../../kit/tip.tsx";
import { pathWithin } from "../../paths.ts";
import { useApp, useHost } from "../../store.ts";
import { ApprovalCard } from "../approvals/approval-card.tsx";
import { RulingMark, RulingNote } from "../approvals/ruling.tsx";
import { ReadImage } from "../attachments/chips.tsx";
import { useStepFold } from "./folds.ts";
import { ComingOutput, Output } from "./output.tsx";
import { useShowInTerminal } from "./show-in-terminal.ts";
import { stateOf } from "./steps.ts";
import {
  argument,
  countOf,
  exitStatus,
  formatDuration,
  maskNote,
  summarise,
  type ToolSummary,
  wasEdited,
} from "./tool-summary.ts";

function Pills({ masked, status }: { masked: number | undefined } & Pick<ToolSummary, "status">): ReactNode {
  return (
    <>
      {masked && <span className="pill">{maskNote(masked)}</span>}
      {status && (
        <span className="pill" data-tone={status.tone}>
          {status.text}
        </span>
      )}
    </>
  );
}

/** The end of a tool row's head: what was masked, how the call ended, and the text that the agent got. */
function ToolResult({ item, status }: { item: ToolItem } & Pick<ToolSummary, "status">): ReactNode {
  const { outcome } = item;
  if (!outcome) return null;
  const masked = "masked" in outcome.result ? outcome.result.masked : undefined;
  return (
    <>
      <Pills masked={masked} status={status} />
      <CopyButton label="Copy what the agent got" text={async () => (await wholeRow(item))?.outcome?.text} />
    </>
  );
}

const FILE_VERBS = new Map([
  ["file_read", "Read"],
  ["file_write", "Write"],
  ["file_edit", "Edit"],
]);

/** A click shows the diff, or the file where the agent read it, in the artifact panel. */
function FileRow({ item, folder }: { item: ToolItem; folder: string }): ReactNode {
  const { id, name, outcome } = item;
  const { status, message } = summarise(item);
  const result = outcome && "path" in outcome.result && outcome.result.status === "ok" ? outcome.result : undefined;
  const show = (): void => {
    if (result?.change) openDiff(id, result.change);
    else if (result) openFile(result.path, result.first_line === 1 ? undefined : result.first_line);
  };
  return (
    <div className="tool step">
      <div className="tool-head">
        <button type="button" className="tool-toggle" disabled={!result} onClick={show}>
          {name === "file_read" ? <FileText /> : <FilePen />}
          <span className="tool-title">{FILE_VERBS.get(name)}</span>
          <code>{pathWithin(result?.path ?? argument(item, "path"), folder)}</code>
        </button>
        {!outcome && <LoaderCircle className="spinner" aria-label="In progress" />}
        <RulingMark ruling={item.ruling} />
        {result?.lines !== undefined && <span className="tool-duration">{countOf(result.lines, "line")}</span>}
        {result?.change && <DiffCount change={result.change} />}
        <UndoStepButton item={item} />
        <ToolResult item={item} status={status} />
      </div>
      <RulingNote ruling={item.ruling} />
      {result?.image && <ReadImage attachment={{ type: "image", name: result.path, image: result.image }} />}
      {message && <p className="tool-note hint">{message}</p>}
      <ChangeNotes notes={item.changed?.notes} />
    </div>
  );
}

/** Whether the element is too narrow for this text of its own. With no text, nothing is measured. */
function useIsClipped(element: RefObject<HTMLElement | null>, text: string): boolean {
  const [isClipped, setIsClipped] = useState(false);
  useLayoutEffect(() => {
    const { current } = element;
    if (!current || !text) return;
    const measure = (): void => setIsClipped(current.scrollWidth > current.clientWidth);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(current);
    return () => observer.disconnect();
  }, [element, text]);
  return isClipped && text !== "";
}

/** The head always has room for a command of this length. */
const SHORT_COMMAND_CHARS = 6;

const ENDED_SINCE = { text: "has ended", tone: "plain" } as const;

/** The call left its command running, and that has ended or has gone with its terminal. */
function useHasEndedSince({ outcome, progress }: ToolItem): boolean {
  const wasLeft = outcome?.result.status === "running" || outcome?.result.status === "hidden_input";
  return useApp(
    ({ dock }) =>
      wasLeft && !!progress && !allTerminals(dock).some(({ commandIds }) => commandIds.includes(progress.commandId)),
  );
}

const UNSANDBOXED = "Not sandboxed";

function UnsandboxedMark(): ReactNode {
  return (
    <Tip text={UNSANDBOXED}>
      <span className="ruling unsandboxed" role="img" aria-label={UNSANDBOXED}>
        <ShieldOff />
      </span>
    </Tip>
  );
}

export function ToolRow({ item, folder }: { item: ToolItem; folder: string }): ReactNode {
  const { title, code, status: statusThen, message, isShellRow } = summarise(item);
  const status = useHasEndedSince(item) ? ENDED_SINCE : statusThen;
  const state = stateOf(item);
  // A command that has not ended may be asking something, and nothing else says how far an interrupted one got.
  const needsEyes = state !== "done" && status !== ENDED_SINCE && status?.tone !== "good";
  const [open, setOpen] = useStepFold(item.id, { isCommand: isShellRow, needsEyes });
  const { row, problem } = useWholeRow(item, open);
  const { output } = summarise(row);
  const approval = useApp((app) => app.approvals.find(({ itemId }) => itemId === item.id));
  const { outcome, durationMs } = item;
  const meantTerminalId = outcome && "terminal" in outcome.result ? outcome.result.terminal : undefined;
  const { show, note, offersThisRun } = useShowInTerminal(item.progress, meantTerminalId);
  const inHead = useRef<HTMLElement>(null);
  const isClipped = useIsClipped(inHead, open && !approval && code.length > SHORT_COMMAND_CHARS ? code : "");
  if (approval) return <ApprovalCard approval={approval} />;
  if (FILE_VERBS.has(item.name)) return <FileRow item={item} folder={folder} />;

  return (
    <div className="tool step" data-shell={isShellRow}>
      <div className="tool-head">
        <button type="button" className="tool-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          {title && <span className="tool-title">{title}</span>}
          {code && <code ref={inHead}>{code}</code>}
        </button>
        {!open && <FoldedChanges item={item} />}
        {!outcome && item.progress && (
          <button
            type="button"
            className="quiet-button stop-waiting"
            onClick={() => act("stopWaiting", { itemId: item.id })}
          >
            Stop waiting
          </button>
        )}
        {!outcome && <LoaderCircle className="spinner" aria-label="In progress" />}
        <RulingMark ruling={item.ruling} />
        {item.progress?.isUnsandboxed && <UnsandboxedMark />}
        {durationMs !== undefined && <span className="tool-duration">{formatDuration(durationMs)}</span>}
        {wasEdited(item) && <span className="pill">edited by you</span>}
        <ToolResult item={item} status={status} />
        {isShellRow && <IconButton icon={SquareTerminal} label="Show in terminal" onClick={show} />}
      </div>
      {open && (code.includes("\n") || isClipped) && <pre className="tool-command">{code}</pre>}
      {open && output && <Output text={output} colours={row.colours} hasFailed={state === "failed"} />}
      {open && row.withheld && !problem && <ComingOutput lines={row.withheld.lines} />}
      {open && problem && <p className="tool-note problem">{problem}</p>}
      {message && <p className="tool-note hint">{message}</p>}
      <RulingNote ruling={item.ruling} isOpen={open} />
      <RowChanges item={item} isFolded={!open} />
      {note && (
        <p className="tool-note hint" role="status">
          {note}
          {offersThisRun && (
            <button type="button" className="link-button" onClick={show}>
              Go to this run
            </button>
          )}
        </p>
      )}
    </div>
  );
}

const PLACES = { own: "Command", background: "Background command", shared: "Command in your tab" };
const EVENTS = { ended: "ended", waiting: "is waiting for input", "hidden-input": "is at a password prompt" };
const PAST_EVENTS = { ended: "ended", waiting: "asked for input", "hidden-input": "asked for a password" };

function headingOf(item: NewsItem, isOpen: boolean): { title: string; code: string } {
  const { event, tabName, until = "" } = item;
  if (event === "matched") return { title: `${tabName} printed`, code: spellOut(until) };
  if (event === "too-slow") return { title: "Watch given up: too slow to match", code: spellOut(until) };
  const whose = item.isPersons ? "Your command" : PLACES[item.place];
  return { title: `${whose} ${(isOpen ? EVENTS : PAST_EVENTS)[event]}`, code: item.command };
}

function commandIdOf(item: Item): string | undefined {
  return item.kind === "news" ? item.commandId : item.kind === "tool" ? item.progress?.commandId : undefined;
}

/** A question is over once its command goes on or ends, or a later row says more of that command. */
function useIsOpenQuestion({ id, event, terminalId, commandId }: NewsItem): boolean {
  return useHost(({ app, transcript }) => {
    if ((event !== "waiting" && event !== "hidden-input") || !app) return false;
    const terminal = allTerminals(app.dock).find((one) => one.id === terminalId);
    if (terminal?.activity.kind !== "running" || !terminal.isAsking) return false;
    if (terminal.hiddenInput !== (event === "hidden-input")) return false;
    return transcript?.items.findLast((item) => commandIdOf(item) === commandId)?.id === id;
  });
}

/** What became of a command while no call followed it, or what a watch has found. */
export function NewsRow({ item }: { item: NewsItem }): ReactNode {
  const isOpen = useIsOpenQuestion(item);
  const { title, code } = headingOf(item, isOpen);
  const status = isOpen ? ({ text: "needs an answer", tone: "waiting" } as const) : exitStatus(item.exitCode);
  const { show, note } = useShowInTerminal({ ...item, tabName: item.place === "own" ? undefined : item.terminal });
  const hasFailed = stateOf(item) === "failed";
  const needsEyes = isOpen || hasFailed || item.event === "matched";
  const [isUnfolded, setUnfolded] = useStepFold(item.id, { isCommand: true, needsEyes });
  return (
    <div className="tool step news" role="status">
      <div className="tool-head">
        <button
          type="button"
          className="tool-toggle"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          <ChevronRight />
          <Bell />
          <span className="tool-title">{title}</span>
          <code>{code}</code>
        </button>
        {item.woke && (
          <span className="pill" data-tone="agent">
            woke the agent
          </span>
        )}
        <Pills masked={item.masked} status={status} />
        <CopyButton label="Copy what the agent gets" text={() => item.text} />
        <IconButton icon={SquareTerminal} label="Show in terminal" onClick={show} />
      </div>
      {isUnfolded && item.tail && <Output text={item.tail} colours={item.colours} hasFailed={hasFailed} />}
      {note && <p className="tool-note hint">{note}</p>}
    </div>
  );
}
