import { z } from "zod";
import type { PathResult } from "../protocol/reach.ts";
import { defineTool } from "./tool.ts";

export const sandboxRequest = defineTool({
  name: "sandbox_request",
  description: `Ask the person to open one file or folder outside the project to your shell and file tools, and wait for their answer. \
Ask for the least that will do, then run the blocked command again. The home folder, Tandem's data and git's hooks and config are never opened.`,
  input: z.strictObject({
    path: z
      .string()
      .min(1)
      .max(4096)
      .refine((path) => !path.includes("\0"), "cannot hold a NUL")
      .describe("It must exist. Absolute, from ~, or from the conversation's folder."),
    access: z.enum(["read", "write"]),
    reason: z.string().trim().min(1).max(500).describe("One sentence for the person, on why you need it."),
  }),
  readOnly: false,
  run: (input, access, caller) => access.requestPath(caller, input),
  refuse: (message): PathResult => ({ status: "refused", message }),
});
