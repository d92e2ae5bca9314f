import { ABSENT, type Change, childOf, hasContent, isSame, type Key, type State } from "./state.ts";

/** One path of a checkpoint. Two checkpoints share the nodes of all that is the same in both. */
export interface Node {
  state: State;
  /** While this stays the same, a file is not read again, and a folder is the same folder. */
  stamp: string;
  /** Stays the same when it is renamed. */
  identity?: string;
  children?: Map<Key, Node>;
  /** Of a folder: its ignore rules, and the covered files at any depth. */
  rules?: string;
  files?: number;
  bytes?: number;
}

/** All below something left out is left out too. */
function stateBelow(node: Node | undefined): State {
  return node?.state.kind === "left-out" ? { kind: "left-out", why: node.state.why } : ABSENT;
}

export function stateAt(root: Node, key: Key): State {
  let node = root;
  for (const name of key.split("/")) {
    const child = node.children?.get(name);
    if (!child) return stateBelow(node);
    node = child;
  }
  return node.state;
}

/** What differs between two checkpoints, a folder before what it holds. */
export function differences(old: Node, now: Node, at: number): Change[] {
  // What was left out and has been moved is not new. No undo could put it back, so none may delete it.
  const leftOut = new Map<string | undefined, Node>();
  function* below(oldFolder: Node, nowFolder: Node, folder: Key): Iterable<Change> {
    for (const name of new Set([...(oldFolder.children?.keys() ?? []), ...(nowFolder.children?.keys() ?? [])])) {
      const is = nowFolder.children?.get(name);
      const was =
        oldFolder.children?.get(name) ?? (is?.state.kind === "left-out" ? undefined : leftOut.get(is?.identity));
      if (was === is) continue;
      if (was?.state.kind === "left-out" && was.identity && was.identity !== is?.identity)
        leftOut.set(was.identity, was);
      const key = childOf(folder, name);
      const [before, after] = [was?.state ?? stateBelow(oldFolder), is?.state ?? stateBelow(nowFolder)];
      if (!isSame(before, after)) yield { key, before, after, at };
      if (was?.children || is?.children)
        yield* below(was ?? { state: before, stamp: "" }, is ?? { state: after, stamp: "" }, key);
    }
  }
  const changes = [...below(old, now, "")];
  // Its new place may have been passed before its old one.
  return leftOut.size > 0 ? [...below(old, now, "")] : changes;
}

export function addOids(node: Node, oids: Set<string>): void {
  if (hasContent(node.state)) oids.add(node.state.oid);
  for (const child of node.children?.values() ?? []) addOids(child, oids);
}
