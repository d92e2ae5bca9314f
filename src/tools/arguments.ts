import { z } from "zod";
import { AGENT_TERMINAL } from "../access/caller.ts";
import { messageOf } from "../common/problem.ts";
import { MAX_COMMAND_BYTES } from "../protocol/limits.ts";
import type { CommandResult } from "../protocol/results.ts";

export { MAX_COMMAND_BYTES };
export const DEFAULT_WAIT_SECONDS = 120;
const MAX_WAIT_SECONDS = 3600;

export const terminalId = z
  .string()
  .max(200)
  .default(AGENT_TERMINAL)
  .describe('An id from terminal_list. "agent" is your own shell.');

export const typedText = z
  .string()
  .refine((text) => !text.includes("\0"), "must not contain a NUL byte")
  .refine((text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES, `must be at most ${MAX_COMMAND_BYTES} bytes`);

export const command = typedText.refine((text) => text.trim() !== "", "must not be empty");

export const pattern = z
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

export const untilPrinted = pattern
  .optional()
  .describe('A JavaScript regular expression, such as "listening on". Returns "running" as soon as the output has it.');

export const seconds = z.number().min(0).max(MAX_WAIT_SECONDS);

export function waitSeconds(initial: number): z.ZodDefault<z.ZodNumber> {
  return seconds.default(initial).describe("How long to wait. The command goes on afterwards.");
}

export function refuseAsCommand(message: string): CommandResult {
  return { status: "refused", exit_code: null, output: "", truncated: false, terminal: "", cwd: "", message };
}
