import { z } from "zod";
import type { FileResult } from "../protocol/files.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import { defineTool } from "./tool.ts";

const text = z
  .string()
  .max(MAX_FILE_BYTES)
  .refine((value) => !value.includes("\0"), "must not contain a NUL byte");
const path = text.min(1).max(4096).describe("Absolute, or relative to the conversation's folder (not the shell's).");
const encoding = z.string().max(100).optional();

function refuse(message: string): FileResult {
  return { status: "refused", reason: "failed", path: "", text: "", message };
}

export const fileRead = defineTool({
  name: "file_read",
  description: `Read a text file in the conversation's folder, or see a PNG, JPEG, GIF or WebP image there. \
A long text comes in pages. The number and tab before each line are no part of the file.`,
  input: z.strictObject({
    path,
    first_line: z.int().min(1).default(1).describe("The line at which to start."),
    lines: z.int().min(1).max(1_000_000).default(2000).describe("How many lines, at most."),
    encoding: encoding.describe('Such as "utf-8" or "windows-1250". Only if the detected one is wrong.'),
  }),
  readOnly: true,
  run: (input, access, caller) =>
    access.notes.around(caller, input.path, (resultLimit) =>
      access.files.read(
        caller.conversation,
        input.path,
        { firstLine: input.first_line, lines: input.lines },
        input.encoding,
        resultLimit,
      ),
    ),
  refuse,
});

export const fileWrite = defineTool({
  name: "file_write",
  description: `Create a text file in the conversation's folder, with any missing folders, or replace all of one. \
To change part of a file, use file_edit.`,
  input: z.strictObject({
    path,
    content: text.describe("The whole file."),
    encoding: encoding.describe("To write it in. By default a file keeps its own, and a new one is UTF-8."),
  }),
  readOnly: false,
  run: async (input, access, caller) =>
    access.notes.addTo(caller, await access.files.write(caller, input.path, input.content, input.encoding)),
  refuse,
});

export const fileEdit = defineTool({
  name: "file_edit",
  description: `Replace exact text in a file in the conversation's folder. Read the file first. \
Its encoding and line endings are kept, and the person sees the diff.`,
  input: z.strictObject({
    path,
    old_text: text.min(1).describe("The text as it is now, with enough around it to occur only once."),
    new_text: text.describe("What takes its place."),
    replace_all: z.boolean().default(false).describe("Replace every occurrence."),
    encoding: encoding.describe("The one that the file is in, if that is in doubt."),
  }),
  readOnly: false,
  run: async (input, access, caller) =>
    access.notes.addTo(
      caller,
      await access.files.edit(
        caller,
        input.path,
        { oldText: input.old_text, newText: input.new_text, all: input.replace_all },
        input.encoding,
      ),
    ),
  refuse,
});

const expression = text.max(2000);

export const fileSearch = defineTool({
  name: "file_search",
  description: `Search the files in the conversation's folder, without the shell. With a pattern it gives the matching \
lines as path:line:text. Without one it lists files. What .gitignore rules out is left out, unless path names it.`,
  input: z.strictObject({
    pattern: expression
      .optional()
      .describe(
        "A regular expression for one line, as in ripgrep: no lookaround or backreferences. (?i) ignores case.",
      ),
    glob: expression.optional().describe('Only these files, such as "*.ts", "src/**/*.{js,css}" or "!*.md".'),
    path: text.max(4096).optional().describe("The folder or file to search, if not all of the conversation's folder."),
  }),
  readOnly: true,
  run: (input, access, caller) => access.search.search(caller, input),
  refuse: (message) => ({ ...refuse(message), truncated: false }),
});
