import type { ReactNode } from "react";
import { create } from "zustand";
import { openFile } from "../artifacts/open-artifact.ts";
import { type MenuEntry, PointMenu } from "../kit/context-menu.tsx";
import { pathWithin, tildePath } from "../paths.ts";
import { useApp, useFolderInView, usePassing } from "../store.ts";

interface Choice {
  paths: string[];
  line: number | undefined;
  point: { left: number; top: number };
}

/** The rest of the link's line may tell which file is meant, so the menu starts below it. */
const DROP_PX = 16;

const useChoice = create<{ choice?: Choice }>(() => ({}));

export function offerFiles(paths: string[], line: number | undefined, { clientX, clientY }: MouseEvent): void {
  const point = { left: clientX, top: clientY + DROP_PX };
  // After the click, which ends by giving the terminal the keyboard and would so close the menu.
  setTimeout(() => useChoice.setState({ choice: { paths, line, point } }));
}

/** The menu for a link that may mean several files. */
export function FileChoice(): ReactNode {
  const choice = useChoice((state) => state.choice);
  const folder = useFolderInView();
  const home = useApp((app) => app.home);
  if (!choice) return null;
  const { paths, line, point } = choice;
  const entryFor = (path: string): MenuEntry => ({
    label: `${tildePath(pathWithin(path, folder), home)}${line ? `:${line}` : ""}`,
    run: () => openFile(path, line),
  });
  return (
    <PointMenu
      title="Which file?"
      point={point}
      groups={() => [paths.map(entryFor)]}
      startsAtEntry
      onClose={() => useChoice.setState({ choice: undefined })}
      onClosed={() => usePassing.setState({ focusWanted: "terminal" })}
    />
  );
}
