import { elementScroll, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, LoaderCircle } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { ConversationInfo, Item } from "../../../protocol/conversations.ts";
import { PAGE_ROWS } from "../../../protocol/limits.ts";
import { loadEarlier, useWatchedTranscript } from "../../host/transcript-pages.ts";
import { Button, IconButton } from "../../kit/buttons.tsx";
import { useRichText } from "../../rich-text/lazy.tsx";
import { useFolderInView, useHost, useIsConnected, useTransient } from "../../store.ts";
import { useFoldedRows, useSteadyRows, useUnfoldAction } from "../tool-rows/folds.ts";
import { useFollowEnd } from "./follow-end.ts";
import { editsOver, replacersOf, useShownEdits } from "./history-rows.tsx";
import { TranscriptRow } from "./transcript-row.tsx";
import { Welcome } from "./welcome.tsx";

const USUAL_ROW_PX = 80;
/** A transcript of up to this many rows is drawn whole, so that selecting and the browser's own find reach all of it. */
const DRAWN_WHOLE_ROWS = 60;
/** The page before is fetched once the view is this near to the first row, so that it is there in time. */
const LOAD_AHEAD_ROWS = 20;
/** Folded steps may never fill the view, so beyond this many rows the person has to ask for more. */
const UNASKED_ROWS = 1.5 * PAGE_ROWS;
const THINKING = "thinking";

/** Whether this last row already says what the turn is doing. */
function showsProgress(last: Item | undefined): boolean {
  if (last?.kind === "notice") return last.cause === "retrying";
  if (last?.kind === "action") return last.status === "running";
  return last?.kind === "assistant" || (last?.kind === "tool" && !last.outcome);
}

/** Loads page after page for as long as more `isWanted`. With `from`, they go back no further than that row. */
function useEarlierRows(isWanted: boolean, from?: string): void {
  const before = useHost(({ transcript }) => transcript?.earlier?.before);
  const connected = useIsConnected();
  useEffect(() => {
    if (isWanted && before && connected) void loadEarlier(from);
  }, [isWanted, from, before, connected]);
}

interface ListProps {
  conversation: ConversationInfo;
  /** Not empty. */
  rows: Item[];
  /** By item: the conversation's folder at the time, where that is known. */
  folders: ReadonlyMap<string, string | undefined>;
  /** By replaced row: the edit that replaced it. */
  replacers: ReadonlyMap<string, string>;
}

/** The rows near the view. */
function TranscriptList({ conversation, rows: allRows, folders, replacers }: ListProps): ReactNode {
  const { id, working } = conversation;
  const folder = useFolderInView();
  const folded = useFoldedRows(allRows);
  const { rows } = folded;
  const last = allRows.findLast(({ kind }) => kind !== "news" && kind !== "changes" && kind !== "undo");
  const awaitsModel = working && !showsProgress(last);
  const scroller = useRef<HTMLDivElement>(null);
  const { following, isFollowing, follow } = useFollowEnd(scroller);
  useSteadyRows(scroller, folded, following);
  useUnfoldAction();
  const list = useVirtualizer({
    count: rows.length + Number(awaitsModel),
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? THINKING, [rows]),
    estimateSize: () => USUAL_ROW_PX,
    initialOffset: () => rows.length * USUAL_ROW_PX,
    // Keeps the row in view where it is when a page is put before it.
    anchorTo: "end",
    // Its corrections for measured rows start from an old position, and would pull the view away from the end.
    scrollToFn: (...scroll) => void (isFollowing.current || elementScroll(...scroll)),
    overscan: rows.length <= DRAWN_WHOLE_ROWS ? DRAWN_WHOLE_ROWS : 6,
  });
  const lastSentId = useHost(({ transcript }) => transcript?.sentId);
  useLayoutEffect(() => {
    if (lastSentId) follow(true);
  }, [lastSentId, follow]);

  const wantedId = useTransient((state) => state.itemWanted);
  const hasEarlier = useHost(({ transcript }) => transcript?.earlier !== undefined);
  const wantedIndex = wantedId ? rows.findIndex((item) => item.id === wantedId) : -1;
  // A page that came during the jump would move the row from under it, so that page is loaded first.
  const awaitsLead = hasEarlier && wantedIndex >= 0 && wantedIndex < 3 * LOAD_AHEAD_ROWS;
  const [foundId, setFoundId] = useState<string>();
  useEffect(() => {
    // A search also finds what an edit has replaced.
    const edits = wantedId ? editsOver(wantedId, replacers).filter((edit) => !useShownEdits.getState()[edit]) : [];
    for (const edit of edits) useShownEdits.setState({ [edit]: true });
    if (wantedIndex < 0 || awaitsLead) return;
    follow(false);
    list.scrollToIndex(wantedIndex, { align: "center" });
    setFoundId(wantedId);
    useTransient.setState({ itemWanted: undefined });
  }, [wantedId, wantedIndex, awaitsLead, replacers, list, follow]);

  const drawn = list.getVirtualItems();
  const isNearStart = (list.range?.startIndex ?? rows.length) < LOAD_AHEAD_ROWS;
  const waitsToBeAsked = hasEarlier && following && allRows.length > UNASKED_ROWS;
  useEarlierRows(awaitsLead || (isNearStart && !waitsToBeAsked));
  // Rows lie in the normal flow, so one that grows moves the rest at once, before it has been measured.
  const space = { paddingTop: drawn[0]?.start, paddingBottom: list.getTotalSize() - (drawn.at(-1)?.end ?? 0) };
  return (
    <>
      <div className="transcript-scroll" ref={scroller}>
        <div className="transcript-items" role="log" aria-label="Transcript" aria-busy={working}>
          <div style={space}>
            {drawn.map(({ index, key }) => {
              const item = rows[index];
              return (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  className="transcript-row"
                  data-found={key === foundId}
                  data-replaced={item && replacers.has(item.id)}
                >
                  {item ? (
                    <TranscriptRow
                      item={item}
                      conversationId={id}
                      folder={folders.get(item.id) ?? folder}
                      canResume={item === last && !working}
                      isReplaced={replacers.has(item.id)}
                      isClosing={
                        item === last
                          ? !working
                          : rows[index + 1]?.kind === "user" || rows[index + 1]?.kind === "changes"
                      }
                      group={folded.groups.get(item.id)}
                    />
                  ) : (
                    <div className="thinking row">
                      <LoaderCircle className="spinner" />
                      Thinking…
                    </div>
                  )}
                </div>
              );
            })}
          </div>
        </div>
      </div>
      {isNearStart && waitsToBeAsked && (
        <Button className="button show-earlier" onClick={() => follow(false)}>
          Show earlier steps
        </Button>
      )}
      {!following && (
        <IconButton className="to-end" icon={ArrowDown} label="Go to the end" onClick={() => follow(true)} />
      )}
    </>
  );
}

function isDrawn(item: Item): boolean {
  // A message may be attachments alone.
  if (item.kind === "tool" || item.kind === "user" || "changed" in item) return true;
  return item.kind !== "note" && item.text !== "";
}

/** By item: the conversation's folder at the time, where its links start. */
function foldersOf(items: Item[], folderBefore: string | undefined): Map<string, string | undefined> {
  let folder = folderBefore;
  return new Map(
    items.map((item) => {
      if ("folder" in item) folder = item.folder ?? folder;
      return [item.id, folder];
    }),
  );
}

export function Transcript({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id } = conversation;
  const problem = useWatchedTranscript(id);
  const { items, earlier } =
    useHost(({ transcript }) => (transcript?.conversationId === id ? transcript : undefined)) ?? {};
  const replacers = useMemo(() => replacersOf(items ?? []), [items]);
  const shownEdits = useShownEdits();
  const rows = useMemo(
    () => items?.filter((item) => isDrawn(item) && editsOver(item.id, replacers).every((edit) => shownEdits[edit])),
    [items, replacers, shownEdits],
  );
  const folders = useMemo(() => foldersOf(items ?? [], earlier?.folder), [items, earlier]);
  const wantedId = useTransient((state) => state.itemWanted);
  useEarlierRows(Boolean(wantedId && items?.every((item) => item.id !== wantedId)), wantedId);
  useEarlierRows(rows?.length === 0);
  // Rows drawn without it would have the wrong heights.
  const canDraw = useRichText(Boolean(rows?.length));
  return (
    <div className="transcript">
      {!rows && problem && <p className="welcome problem">{problem}</p>}
      {rows?.length === 0 && !earlier && <Welcome conversation={conversation} />}
      {canDraw && rows?.[0] && (
        <TranscriptList conversation={conversation} rows={rows} folders={folders} replacers={replacers} />
      )}
    </div>
  );
}
