import { ABSENT, type Change, childOf, hasContent, isSame, type Key, type State } from "./state.ts";

/** One path of a checkpoint. Two checkpoints share the nodes of all that is the same in both. */
export interface Node {
  state: State;
  /** While this stays the same, a file is not read again, and a folder is the same folder. */
  stamp: string;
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

/** What differs below two nodes of one path, a folder before what it holds. */
export function* differences(old: Node | undefined, now: Node | undefined, at: number, folder = ""): Iterable<Change> {
  for (const name of new Set([...(old?.children?.keys() ?? []), ...(now?.children?.keys() ?? [])])) {
    const [was, is] = [old?.children?.get(name), now?.children?.get(name)];
    if (was === is) continue;
    const key = childOf(folder, name);
    const [before, after] = [was?.state ?? stateBelow(old), is?.state ?? stateBelow(now)];
    if (!isSame(before, after)) yield { key, before, after, at };
    if (was?.children || is?.children)
      yield* differences(was ?? { state: before, stamp: "" }, is ?? { state: after, stamp: "" }, at, key);
  }
}

export function addOids(node: Node, oids: Set<string>): void {
  if (hasContent(node.state)) oids.add(node.state.oid);
  for (const child of node.children?.values() ?? []) addOids(child, oids);
}
