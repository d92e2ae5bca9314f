import { ChevronRight, File } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from "react";
import type { Reply } from "../../protocol/calls.ts";
import type { FolderContents } from "../../protocol/files.ts";
import { offerActions } from "../actions/registry.ts";
import { openFile } from "../artifacts/open-artifact.ts";
import { openInEditor } from "../artifacts/open-in-editor.tsx";
import { keysFor } from "../dock/shortcuts/chords.ts";
import { call } from "../host/connection.ts";
import { useWatchedPaths } from "../host/queries.ts";
import { ContextMenu, type MenuEntry } from "../kit/context-menu.tsx";
import { useVirtualRows } from "../kit/virtual-rows.ts";
import { joinPath, lastSegment, tildePath } from "../paths.ts";
import { useApp, useFolderInView, useHost, useIsConnected, usePersisted } from "../store.ts";

interface TreeRow {
  /** A remark says why entries are missing. */
  kind: "folder" | "file" | "remark";
  path: string;
  name: string;
  depth: number;
  open?: boolean;
}

type Listings = Record<string, Reply<FolderContents> | undefined>;

function rowsIn(folder: string, depth: number, listings: Listings, open: ReadonlySet<string>): TreeRow[] {
  const listing = listings[folder];
  const remark = (name: string): TreeRow[] => [{ kind: "remark", path: `${folder}\0`, name, depth }];
  if (!listing) return [];
  // The whole path would fill the row, and hide the reason.
  if (!listing.ok) return remark(listing.message.replace(folder, lastSegment(folder)));
  const { entries, omitted } = listing.value;
  const rows = entries.flatMap(({ name, isFolder }): TreeRow[] => {
    const path = joinPath(folder, name);
    if (!isFolder) return [{ kind: "file", path, name, depth }];
    const row: TreeRow = { kind: "folder", path, name, depth, open: open.has(path) };
    return row.open ? [row, ...rowsIn(path, depth + 1, listings, open)] : [row];
  });
  if (omitted > 0) return [...rows, ...remark(`${omitted.toLocaleString("en")} more are not listed`)];
  return rows.length > 0 ? rows : remark("Empty folder");
}

/** The rows of a folder's tree. Only open folders are read and watched. */
function useFileTree(root: string): { rows: TreeRow[]; setOpen(path: string, open: boolean): void } {
  const [open, setOpenFolders] = useState<ReadonlySet<string>>(new Set());
  const [listings, setListings] = useState<Listings>({});
  const connected = useIsConnected();
  const revisions = useHost((host) => host.pathRevisions);
  const rows = useMemo(() => rowsIn(root, 0, listings, open), [root, listings, open]);
  const shown = useMemo(() => [root, ...rows.filter((row) => row.open).map(({ path }) => path)], [root, rows]);
  useWatchedPaths("folders", shown);

  const readAt = useRef(new Map<string, number>());
  useEffect(() => {
    const known = readAt.current;
    // A folder out of view was not watched meanwhile, so it is read again when it comes back.
    readAt.current = new Map(connected ? shown.map((path) => [path, revisions[path] ?? 0]) : []);
    for (const [path, revision] of readAt.current) {
      if (known.get(path) !== revision)
        void call("listEntries", { path }).then((reply) => setListings((all) => ({ ...all, [path]: reply })));
    }
  }, [shown, revisions, connected]);

  const setOpen = (path: string, wanted: boolean): void =>
    setOpenFolders((all) => new Set(wanted ? [...all, path] : [...all].filter((other) => other !== path)));
  return { rows, setOpen };
}

const ROW_HEIGHT_PX = 24;
const INDENT_PX = 12;

function FileTree({ root }: { root: string }): ReactNode {
  const { rows, setOpen } = useFileTree(root);
  const [chosenPath, setChosenPath] = useState<string>();
  const chosen = rows.findIndex(({ path }) => path === chosenPath);
  const id = useId();
  const { scroller, list, drawn, space } = useVirtualRows(rows.length, ROW_HEIGHT_PX);

  const activate = ({ kind, path, open }: TreeRow): void => {
    setChosenPath(path);
    if (kind === "folder") setOpen(path, !open);
    if (kind === "file") openFile(path);
  };
  const chosenFile = rows[chosen]?.kind === "file" ? chosenPath : undefined;
  useEffect(() => {
    if (!chosenFile) return;
    const handlers = { openInEditor: () => openInEditor(chosenFile) };
    return offerActions(() => (document.activeElement === scroller.current ? handlers : {}), "focused");
  }, [chosenFile, scroller]);
  const menu = (): MenuEntry[][] => [
    [
      { label: "Open", keys: "Enter", disabled: !chosenFile, run: () => chosenFile && openFile(chosenFile) },
      {
        label: "Open in editor",
        keys: keysFor("openInEditor"),
        disabled: !chosenFile,
        run: () => chosenFile && openInEditor(chosenFile),
      },
    ],
  ];
  const goTo = (index: number): void => {
    if (!rows[index]) return;
    setChosenPath(rows[index].path);
    list.scrollToIndex(index);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[chosen];
    const parent = (): number => rows.findLastIndex(({ depth }, index) => index < chosen && depth < (row?.depth ?? 0));
    const action = {
      ArrowDown: () => goTo(chosen + 1),
      ArrowUp: () => goTo(chosen - 1),
      Home: () => goTo(0),
      End: () => goTo(rows.length - 1),
      ArrowRight: () => row?.kind === "folder" && (row.open ? goTo(chosen + 1) : activate(row)),
      ArrowLeft: () => (row?.open ? activate(row) : goTo(parent())),
      Enter: () => row && activate(row),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  return (
    <ContextMenu groups={menu}>
      <div
        ref={scroller}
        className="file-tree"
        role="tree"
        aria-label="Files"
        aria-activedescendant={drawn.includes(chosen) ? `${id}-${chosen}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={space}>
          {drawn.map((index) => {
            const row = rows[index] as TreeRow;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the keyboard
              <div
                key={row.path}
                id={`${id}-${index}`}
                role="treeitem"
                aria-level={row.depth + 1}
                aria-expanded={row.open}
                aria-selected={index === chosen}
                data-kind={row.kind}
                title={row.name}
                style={{ paddingLeft: 8 + row.depth * INDENT_PX }}
                onClick={() => activate(row)}
                onContextMenu={() => setChosenPath(row.path)}
              >
                {row.kind === "folder" && <ChevronRight />}
                {row.kind === "file" && <File />}
                <span className="truncated">{row.name}</span>
              </div>
            );
          })}
        </div>
      </div>
    </ContextMenu>
  );
}

/** The folder of the conversation in view. */
export function Explorer(): ReactNode {
  const folder = useFolderInView();
  const home = useApp((app) => app.home);
  const open = usePersisted((state) => state.explorerOpen);
  return (
    <section className="explorer" aria-label="File explorer" data-open={open}>
      <button
        type="button"
        className="quiet-button explorer-head"
        aria-expanded={open}
        onClick={() => usePersisted.setState({ explorerOpen: !open })}
      >
        <ChevronRight />
        <strong>Files</strong>
        <span>{lastSegment(tildePath(folder, home))}</span>
      </button>
      {open && <FileTree key={folder} root={folder} />}
    </section>
  );
}
