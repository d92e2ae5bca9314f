// Tandem is not sandboxed, and a program that is could swap a folder for a symlink between a look at a path and its use.

import { closeSync, constants, fstatSync, openSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { Problem } from "../common/problem.ts";
import { realPath } from "../sandbox/sandbox.ts";
import { bytesOf, type Key, keyOf, nameOf, parentOf, textOf } from "./state.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const IS_LINUX = process.platform === "linux";

/** Makes a path from a name in one folder. */
export type InFolder = (name: Key) => Buffer;

/** The files of one folder, whose path is a real one. No symlink is followed. */
export class Disk {
  private readonly rootKey: Key;

  constructor(readonly root: string) {
    this.rootKey = keyOf(root);
  }

  pathOf(key: Key): Buffer {
    return bytesOf(key ? `${this.rootKey}/${key}` : this.rootKey);
  }

  /** Of the file that a write to this path would reach. */
  keyFor(path: string): Key {
    return keyOf(relative(this.root, realPath(resolve(this.root, path))).replaceAll(sep, "/"));
  }

  /** For ignore files and messages. It is not exact for a name that is not UTF-8. */
  readablePathOf(key: Key): string {
    return key ? `${this.root}/${textOf(key)}` : this.root;
  }

  /** On Linux the paths go through an open descriptor, and cannot be redirected. Elsewhere the folder is only checked. */
  inFolder<T>(folder: Key, use: (at: InFolder) => T): T {
    const path = this.pathOf(folder);
    const descriptor = IS_LINUX ? openSync(path, O_RDONLY | O_DIRECTORY) : undefined;
    try {
      const pinned = IS_LINUX ? `/proc/self/fd/${descriptor}` : path.toString("latin1");
      const real = IS_LINUX ? readlinkSync(pinned, "latin1") : realpathSync.native(path, "latin1");
      const [found, wanted] = [real, path.toString("latin1")].map((one) => one.replaceAll("\\", "/"));
      if (found !== wanted) throw new Problem("a folder on its way is now a symlink");
      return use((name) => bytesOf(`${pinned}/${name}`));
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  read(key: Key, kind: "file" | "link", maxBytes: number): Buffer {
    return this.inFolder(parentOf(key), (at) => readContent(at(nameOf(key)), kind, maxBytes));
  }
}

export function readContent(path: Buffer, kind: "file" | "link", maxBytes: number): Buffer {
  if (kind === "link") return readlinkSync(path, "buffer");
  // Opening a pipe would otherwise wait for a writer.
  const descriptor = openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > maxBytes) throw new Problem("it has just been changed");
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The file calls here are synchronous, which is several times faster. The terminals must not wait longer than this. */
const SLICE_MS = 6;

/** For a long loop: `if (pace.isDue) await pace.rest()`. */
export class Pace {
  private since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await new Promise(setImmediate);
    this.since = performance.now();
  }
}
