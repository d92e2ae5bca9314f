/**
 * A path within the recorded folder, with "/" between its parts and one character for each byte of its name.
 * A name need not be UTF-8, and decoding it would make two names one.
 */
export type Key = string;

export const keyOf = (text: string): Key => Buffer.from(text).toString("latin1");
export const bytesOf = (key: Key): Buffer => Buffer.from(key, "latin1");
export const textOf = (key: Key): string => bytesOf(key).toString();
export const childOf = (folder: Key, name: Key): Key => (folder ? `${folder}/${name}` : name);
export const parentOf = (key: Key): Key => key.slice(0, Math.max(0, key.lastIndexOf("/")));
export const nameOf = (key: Key): Key => key.slice(key.lastIndexOf("/") + 1);

/** Nearest first, without the recorded folder itself. */
export function foldersAbove(key: Key): Key[] {
  const parent = parentOf(key);
  return parent ? [parent, ...foldersAbove(parent)] : [];
}

/** The content of a symlink is its target. */
export interface Content {
  kind: "file" | "link";
  /** Git's name for the bytes. */
  oid: string;
  size: number;
  mode: number;
}

/** It is there, or may be, but no checkpoint holds it. That is never the same as being absent. */
export interface LeftOut {
  kind: "left-out";
  why: "ignored" | "large" | "unreadable" | "repository" | "private" | "special";
  /** Changes when a file does. */
  stamp?: string;
}

/** What a checkpoint knows of one path. */
export type State = Content | LeftOut | { kind: "folder"; mode: number } | { kind: "absent" };

export const ABSENT: State = { kind: "absent" };

export interface Change {
  key: Key;
  before: State;
  after: State;
  /** Orders the changes of one path. */
  at: number;
}

export function hasContent(state: State): state is Content {
  return state.kind === "file" || state.kind === "link";
}

export function isSame(a: State, b: State): boolean {
  if (hasContent(a)) return a.kind === b.kind && a.oid === b.oid && a.mode === b.mode;
  if (a.kind === "folder") return b.kind === "folder" && a.mode === b.mode;
  return a.kind === "left-out" ? b.kind === "left-out" && a.stamp === b.stamp : b.kind === "absent";
}

export function isCovered({ before, after }: Pick<Change, "before" | "after">): boolean {
  return before.kind !== "left-out" && after.kind !== "left-out";
}

let lastMoment = 0;

/** The time, but never the same twice. */
export function nextMoment(): number {
  lastMoment = Math.max(Date.now(), lastMoment + 1);
  return lastMoment;
}
