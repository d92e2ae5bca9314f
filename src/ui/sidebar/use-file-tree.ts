import { useEffect, useMemo, useRef, useState } from "react";
import type { Reply } from "../../protocol/calls.ts";
import type { FolderContents } from "../../protocol/files.ts";
import { call } from "../connection.ts";
import { useWatchedPaths } from "../kit/use-watched-paths.ts";
import { joinPath, lastSegment } from "../paths.ts";
import { useHost } from "../store.ts";

export interface TreeRow {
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
export function useFileTree(root: string): { rows: TreeRow[]; setOpen(path: string, open: boolean): void } {
  const [open, setOpenFolders] = useState<ReadonlySet<string>>(new Set());
  const [listings, setListings] = useState<Listings>({});
  const connected = useHost((host) => host.link === "connected");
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
