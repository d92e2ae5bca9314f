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
  return { status: "refused", path: "", text: "", message };
}

export const fileRead = defineTool({
  name: "file_read",
  description: `Read a text file in the conversation's folder. A long one comes in pages. \
To list folders or search, use the shell.`,
  input: z.strictObject({
    path,
    first_line: z.int().min(1).default(1).describe("The line at which to start."),
    lines: z.int().min(1).max(1_000_000).default(2000).describe("How many lines, at most."),
    encoding: encoding.describe('Such as "utf-8" or "windows-1250". Only if the detected one is wrong.'),
  }),
  readOnly: true,
  run: (input, access, { conversation, resultLimit }) =>
    access.files.read(
      conversation,
      input.path,
      { firstLine: input.first_line, lines: input.lines },
      input.encoding,
      resultLimit,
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
  run: (input, access, caller) => access.files.write(caller, input.path, input.content, input.encoding),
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
  run: (input, access, caller) =>
    access.files.edit(
      caller,
      input.path,
      { oldText: input.old_text, newText: input.new_text, all: input.replace_all },
      input.encoding,
    ),
  refuse,
});
