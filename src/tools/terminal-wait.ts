import { z } from "zod";
import { messageOf } from "../common/problem.ts";
import { DEFAULT_WAIT_SECONDS } from "../protocol/limits.ts";
import { refuseAsCommand, terminalId, waitSeconds } from "./arguments.ts";
import { defineTool } from "./tool.ts";

const pattern = z
  .string()
  .min(1)
  .max(1000)
  .superRefine((source, context) => {
    try {
      new RegExp(source);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  });

export const terminalWait = defineTool({
  name: "terminal_wait",
  description:
    "Wait for the command that you last started or sent input to in a terminal to end, or to print a pattern. Returns only the output that is new.",
  input: z.strictObject({
    terminal: terminalId,
    wait_seconds: waitSeconds(DEFAULT_WAIT_SECONDS),
    until: pattern
      .optional()
      .describe("A JavaScript regular expression, looked for in output that you have not been given yet."),
  }),
  readOnly: true,
  run: (input, access, caller) => access.wait(caller, input.terminal, input.wait_seconds, input.until),
  refuse: refuseAsCommand,
});
