import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { ChangeScope } from "../../protocol/changes.ts";
import type { FileChange } from "../../protocol/files.ts";
import { conversationInView } from "../store.ts";

export interface OpenFile {
  path: string;
  line?: number;
  /** The end of a range that starts at `line`. */
  lastLine?: number;
  /** What follows the `#` of a link to Markdown. */
  section?: string;
  /** Tells one click from the next, so that each goes to its line. */
  openedAt: number;
}

/** A file and a diff can be open at once, so that the agent's edit does not take away what the person was reading. */
interface Artifacts {
  file?: OpenFile;
  diff?: { itemId: string; change: FileChange };
  review?: { scope: ChangeScope; openedAt: number };
  /** Absent while the panel is closed. */
  front?: "file" | "diff" | "review";
  /** The panel has opened by itself, and the person has done nothing with it since. */
  isUnasked?: boolean;
}

interface Panel {
  byConversation: Record<string, Artifacts>;
  widthPx: number;
}

export const usePanel = create<Panel>()(
  persist((): Panel => ({ byConversation: {}, widthPx: 440 }), {
    name: "artifacts",
    storage: createJSONStorage(() => sessionStorage),
    // Diffs are large, and the storage is small.
    partialize: ({ byConversation, widthPx }) => ({
      widthPx,
      byConversation: Object.fromEntries(
        Object.entries(byConversation).map(([id, { file, front }]) => [id, { file, front: file && front && "file" }]),
      ),
    }),
  }),
);

export function artifactsInView(): Artifacts {
  return usePanel.getState().byConversation[conversationInView()?.id ?? ""] ?? {};
}

export function isPanelOpen(): boolean {
  return artifactsInView().front !== undefined;
}

export function changeArtifacts(changes: Artifacts): void {
  const id = conversationInView()?.id;
  if (!id) return;
  usePanel.setState(({ byConversation: all }) => ({
    byConversation: { ...all, [id]: { ...all[id], isUnasked: false, ...changes } },
  }));
}

export function closePanel(): void {
  changeArtifacts({ front: undefined });
}

/** Brings back what the panel last showed. */
export function reopenPanel(): void {
  const { file, diff, review } = artifactsInView();
  changeArtifacts({ front: file ? "file" : diff ? "diff" : review && "review" });
}

/** Shows a file in the artifact panel. `path` is absolute, and may lie anywhere: the person asked for it. */
export function openFile(path: string, line?: number, part?: Pick<OpenFile, "lastLine" | "section">): void {
  changeArtifacts({ file: { path, line, ...part, openedAt: Date.now() }, front: "file" });
}

export function openDiff(itemId: string, change: FileChange): void {
  changeArtifacts({ diff: { itemId, change }, front: "diff" });
}

export function openReview(scope: ChangeScope): void {
  changeArtifacts({ review: { scope, openedAt: Date.now() }, front: "review" });
}

/** An edit that the agent has just made. It stays behind a review, and behind a file that has the person's pointer or keyboard. */
export function offerDiff(itemId: string, change: FileChange): void {
  if (
    document.querySelector(
      ".artifacts[data-front=review], .artifacts[data-front=file] .artifact-body:is(:hover, :focus-within)",
    )
  )
    changeArtifacts({ diff: { itemId, change } });
  else
    changeArtifacts({
      diff: { itemId, change },
      front: "diff",
      isUnasked: !isPanelOpen() || artifactsInView().isUnasked,
    });
}
