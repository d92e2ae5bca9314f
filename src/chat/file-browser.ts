import { constants } from "node:fs";
import { type FileHandle, open, readdir, realpath, stat } from "node:fs/promises";
import { extname, isAbsolute, join, sep } from "node:path";
import { messageOf, Problem } from "../common/problem.ts";
import { decodeText, describeEncoding } from "../encodings/text-encoding.ts";
import { megabytes, megabytesOver } from "../protocol/attachments.ts";
import type { FileView, FolderContents } from "../protocol/files.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";

const MAX_IMAGE_BYTES = 16 * 1024 * 1024;
const MAX_ENTRIES = 20_000;
const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".avif": "image/avif",
  ".bmp": "image/bmp",
  ".ico": "image/x-icon",
  ".svg": "image/svg+xml",
};
const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

function explain(error: unknown, path: string): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR") return `${path} does not exist.`;
  return code === "EACCES" ? `You do not have permission to read ${path}.` : messageOf(error);
}

async function viewOpened(file: FileHandle, path: string): Promise<FileView> {
  const stats = await file.stat();
  const unshown = (reason: string): FileView => ({ kind: "unshown", reason });
  if (!stats.isFile()) return unshown(`This is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
  const mediaType = IMAGE_TYPES[extname(path).toLowerCase()];
  const limit = mediaType ? MAX_IMAGE_BYTES : MAX_FILE_BYTES;
  if (stats.size > limit)
    return unshown(
      `This file is too large to show: ${megabytesOver(stats.size, limit)}, and the limit is ${megabytes(limit)}.`,
    );
  const bytes = await file.readFile();
  if (mediaType) return { kind: "image", mediaType, base64: bytes.toString("base64") };
  const decoded = await decodeText(bytes);
  if (!decoded) return unshown("This is a binary file, so it cannot be shown.");
  const note = describeEncoding(decoded);
  return { kind: "text", text: decoded.text, ...(note && { note }) };
}

/** Shows the person their own files. No agent reaches this. */
export class FileBrowser {
  /** `secretPlaces` hold keys, which never reach a window. */
  constructor(private readonly secretPlaces: string[]) {}

  /** One level only, so that the size of the tree below does not matter. */
  async list(folder: string): Promise<FolderContents> {
    const found = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      throw new Problem(explain(error, folder));
    });
    const shown = found.filter(({ name }) => name !== ".git");
    const entries = await Promise.all(
      shown.slice(0, MAX_ENTRIES).map(async (entry) => {
        const target = entry.isSymbolicLink() ? await stat(join(folder, entry.name)).catch(() => entry) : entry;
        return { name: entry.name, isFolder: target.isDirectory() };
      }),
    );
    entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || NAME_ORDER.compare(a.name, b.name));
    return { entries, omitted: shown.length - entries.length };
  }

  async view(path: string): Promise<FileView> {
    if (!isAbsolute(path)) throw new Problem(`${path} is not an absolute path.`);
    try {
      const real = await realpath(path);
      const places = await Promise.all(this.secretPlaces.map((place) => realpath(place).catch(() => place)));
      if (places.some((place) => (real + sep).startsWith(place + sep)))
        return { kind: "unshown", reason: "This file can hold Tandem's keys, so it is not shown." };
      // Opening a pipe would otherwise wait for a writer.
      const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK);
      return await viewOpened(file, path).finally(() => file.close());
    } catch (error) {
      return { kind: "unshown", reason: explain(error, path) };
    }
  }
}
