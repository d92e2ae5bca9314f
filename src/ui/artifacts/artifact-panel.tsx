import { ClipboardType, Code, FileDiff, FileText, GitCompareArrows, PanelRight, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FileChange } from "../../protocol/files.ts";
import { ReviewPage } from "../changes/review-page.tsx";
import { useKeys } from "../dock/shortcuts/chords.ts";
import { act } from "../host/connection.ts";
import { isKeyboardInDock, requestFocus } from "../keyboard.ts";
import { IconButton } from "../kit/buttons.tsx";
import { CopyButton } from "../kit/clipboard.tsx";
import { Edge } from "../kit/edge.tsx";
import { lastSegment, pathWithin, tildePath } from "../paths.ts";
import { DiffView, FileView } from "../rich-text/lazy.tsx";
import { tell, useApp, useFolderInView } from "../store.ts";
import { DiffCount } from "./diff-count.tsx";
import { changeArtifacts, closePanel, type OpenFile, openFile, reopenPanel, usePanel } from "./open-artifact.ts";
import { OpenInEditor } from "./open-in-editor.tsx";

const MARKDOWN = /\.(md|markdown)$/i;
const MIN_WIDTH_PX = 260;

function close(): void {
  closePanel();
  if (!isKeyboardInDock()) requestFocus("message");
}

function firstChangedLine({ hunks: [hunk] }: FileChange): number | undefined {
  return hunk && hunk.newStart + hunk.lines.findIndex((line) => !line.startsWith(" "));
}

const TAB_ICONS = { file: <FileText />, diff: <FileDiff />, review: <GitCompareArrows /> };

function ArtifactTab({
  kind,
  path,
  inFront,
}: {
  kind: keyof typeof TAB_ICONS;
  path: string;
  inFront: boolean;
}): ReactNode {
  return (
    <button
      type="button"
      className="artifact-tab"
      aria-pressed={inFront}
      onClick={() => changeArtifacts({ front: kind })}
    >
      {TAB_ICONS[kind]}
      <span className="truncated">{lastSegment(path)}</span>
      {kind === "diff" && <small>diff</small>}
    </button>
  );
}

function PathBar({ path, line, children }: { path: string; line: number | undefined; children: ReactNode }): ReactNode {
  const folder = useFolderInView();
  const home = useApp((app) => app.home);
  return (
    <div className="artifact-path">
      <span className="truncated" title={path}>
        <bdi>{tildePath(pathWithin(path, folder), home)}</bdi>
      </span>
      {children}
      <OpenInEditor path={path} line={line} />
      <CopyButton label="Copy path" text={() => path} />
    </div>
  );
}

/** A selection gets a line break wherever a very long line has been cut for drawing. This is exact. */
async function readText(path: string): Promise<string | undefined> {
  const reply = await act("viewFile", { path });
  if (!reply.ok) return undefined;
  if (reply.value.kind === "text") return reply.value.text;
  tell(reply.value.kind === "image" ? "An image has no text to copy." : reply.value.reason);
  return undefined;
}

function FilePage({ file }: { file: OpenFile }): ReactNode {
  const [toggledAt, setToggledAt] = useState<number>();
  const isToggled = toggledAt === file.openedAt;
  const isMarkdown = MARKDOWN.test(file.path);
  // A line can only be shown in the source.
  const showsSource = (file.line !== undefined) !== isToggled;
  return (
    <>
      <PathBar path={file.path} line={file.line}>
        <CopyButton icon={ClipboardType} label="Copy the file's text" text={() => readText(file.path)} />
        {isMarkdown && (
          <IconButton
            icon={Code}
            label="Show source"
            aria-pressed={showsSource}
            onClick={() => setToggledAt(isToggled ? undefined : file.openedAt)}
          />
        )}
      </PathBar>
      <div className="artifact-body">
        <FileView file={file} rendered={isMarkdown && !showsSource} />
      </div>
    </>
  );
}

function DiffPage({ change }: { change: FileChange }): ReactNode {
  return (
    <>
      <PathBar path={change.path} line={firstChangedLine(change)}>
        <DiffCount change={change} />
        <IconButton icon={FileText} label="Open file" onClick={() => openFile(change.path, firstChangedLine(change))} />
      </PathBar>
      <div className="artifact-body">
        <DiffView change={change} />
      </div>
    </>
  );
}

export function ArtifactPanel({ conversationId }: { conversationId: string }): ReactNode {
  const { file, diff, review, front } = usePanel((panel) => panel.byConversation[conversationId]) ?? {};
  const widthPx = usePanel((panel) => panel.widthPx);
  if (!front) return null;
  return (
    <section className="artifacts" aria-label="Artifact panel" data-front={front} style={{ flexBasis: widthPx }}>
      <Edge
        label="Resize panel"
        side="left"
        sizePx={widthPx}
        minPx={MIN_WIDTH_PX}
        maxPx={() => window.innerWidth}
        onResize={(px) => usePanel.setState({ widthPx: px })}
      />
      <header className="artifact-head">
        {file && <ArtifactTab kind="file" path={file.path} inFront={front === "file"} />}
        {diff && <ArtifactTab kind="diff" path={diff.change.path} inFront={front === "diff"} />}
        {review && <ArtifactTab kind="review" path="Changes" inFront={front === "review"} />}
        <IconButton
          icon={X}
          label="Close panel"
          // After a look at a terminal's link, the next command would otherwise go to the model.
          onMouseDown={(event) => event.preventDefault()}
          onClick={close}
        />
      </header>
      {front === "file" && file && <FilePage key={file.path} file={file} />}
      {front === "diff" && diff && <DiffPage key={diff.itemId} change={diff.change} />}
      {front === "review" && review && (
        <ReviewPage key={review.openedAt} conversationId={conversationId} opened={review.scope} />
      )}
    </section>
  );
}

/** Brings back what the panel last showed. */
export function ReopenPanel({ conversationId }: { conversationId: string }): ReactNode {
  const { file, diff, review, front } = usePanel((panel) => panel.byConversation[conversationId]) ?? {};
  const keys = useKeys("togglePanel");
  if (front || !(file || diff || review)) return null;
  return <IconButton icon={PanelRight} label="Show panel" keys={keys} onClick={reopenPanel} />;
}
