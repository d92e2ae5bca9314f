import { z } from "zod";
import type { ListResult, ReadResult, ShareResult } from "../protocol/results.ts";
import {
  command,
  DEFAULT_WAIT_SECONDS,
  pattern,
  refuseAsCommand,
  terminalId,
  typedText,
  untilPrinted,
  waitSeconds,
} from "./arguments.ts";
import { defineTool } from "./tool.ts";

export const terminalRun = defineTool({
  name: "terminal_run",
  description: `Run one line at the prompt of a tab that the person has shared as "Read + run". That is their own shell, with their \
credentials, and they approve each command. Use it only when they ask, or when your own shell cannot do the job. \
With terminal "new" it needs no sharing: it runs in a new tab of theirs, in your shell's folder, and you get only its result. \
That is the way for what the sandbox blocks, such as git push. Returns the output and exit code, like shell_execute. For a server, give until.`,
  input: z.strictObject({
    terminal: z.string().max(200).describe('An id from terminal_list, or "new".'),
    command: command.describe("One line, in the syntax of that tab's shell."),
    wait_seconds: waitSeconds(DEFAULT_WAIT_SECONDS),
    until: untilPrinted,
  }),
  readOnly: false,
  run: (input, access, caller) => access.run(caller, input.terminal, input.command, input.wait_seconds, input.until),
  refuse: refuseAsCommand,
});

export const terminalWait = defineTool({
  name: "terminal_wait",
  description:
    "Wait for a terminal's command to end, or to print a pattern: the one that you last started or sent input to, or what the person is running in a tab that you may read. Returns only the output that is new.",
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

export const terminalWatch = defineTool({
  name: "terminal_watch",
  description: `Ask to be woken when a terminal that you may read prints a pattern or, without one, when its running command ends. \
Returns at once: end your turn, and a new one starts with the lines that matter. A watch wakes you once; ask again to go on. \
A pattern is watched for across that terminal's commands. The end of a command of your own wakes you without this.`,
  input: z.strictObject({
    terminal: terminalId,
    until: pattern.optional().describe("A JavaScript regular expression, looked for in what is printed from now on."),
  }),
  readOnly: true,
  run: (input, access, caller) => access.watch(caller, input.terminal, input.until),
  refuse: (message): ReadResult => ({ status: "refused", text: "", message }),
});

const SEND_WAIT_SECONDS = 2;
const KEYS =
  "Enter, Tab, Shift+Tab, Escape, Space, Backspace, Delete, Up, Down, Left, Right, Home, End, PageUp, PageDown";
const KEY_NAMES = KEYS.toLowerCase().split(", ");
const ALL_KEYS = `${KEYS}, Ctrl+A to Ctrl+Z, Ctrl+\\ or Ctrl+]`;

const key = z
  .string()
  .refine(
    (name) => KEY_NAMES.includes(name.toLowerCase()) || /^ctrl\+[a-z\\\]]$/i.test(name),
    `must be one of ${ALL_KEYS}`,
  );

export const terminalSend = defineTool({
  name: "terminal_send",
  description: `Send text, then keys, to a running program: answer a question, drive a REPL, or press Ctrl+C. \
Text is sent without Enter. In your own tabs it goes only to a command of yours. In a "Read + run" tab it goes to whatever \
program runs there, and the person approves each send. Refused at a shell prompt. Returns the output that is new.`,
  input: z
    .strictObject({
      terminal: terminalId,
      text: typedText.default(""),
      keys: z.array(key).max(100).default([]).describe(`${ALL_KEYS}.`),
      wait_seconds: waitSeconds(SEND_WAIT_SECONDS),
    })
    .refine(({ text, keys }) => text !== "" || keys.length > 0, "give text, keys or both"),
  readOnly: false,
  run: (input, access, caller) => access.send(caller, input.terminal, input, input.wait_seconds),
  refuse: refuseAsCommand,
});

export const terminalRead = defineTool({
  name: "terminal_read",
  description: `Read the last lines of a terminal's screen and scrollback, including what the person ran there: your own, or one that they have shared. \
With command_id, page through the whole output of one of your commands instead.`,
  input: z.strictObject({
    terminal: terminalId,
    lines: z.int().min(1).max(1_000_000).default(200).describe("How many lines."),
    skip: z
      .int()
      .min(0)
      .max(1_000_000)
      .default(0)
      .describe("How many of the last lines to pass over, to read further up."),
    command_id: z.string().max(100).optional().describe("From a command's result."),
    offset: z.int().min(0).default(0).describe("With command_id: the character at which the page starts."),
  }),
  readOnly: true,
  run: ({ command_id, ...request }, access, caller) => access.read(caller, { ...request, commandId: command_id }),
  refuse: (message): ReadResult => ({ status: "refused", text: "", message }),
});

export const terminalList = defineTool({
  name: "terminal_list",
  description: `List the terminals, with each one's id, name, folder and your access: "own" (your shell and background tabs), or for the person's tabs "none" (ask for it with terminal_request), "read" or "read-run". One that you may read also gives its running or last command.`,
  input: z.object({}),
  readOnly: true,
  run: (_input, access, caller) => access.list(caller),
  refuse: (message): ListResult => ({ terminals: [], status: "refused", message }),
});

export const terminalRequest = defineTool({
  name: "terminal_request",
  description: `Ask the person to share a tab of theirs, and wait for their answer. They may grant less or more than you ask. \
Ask for "read" unless you have to run a command or send keys in that very tab.`,
  input: z.strictObject({
    terminal: z.string().max(200).describe("An id from terminal_list."),
    access: z.enum(["read", "read-run"]),
    reason: z.string().trim().min(1).max(500).describe("One sentence for the person, on why you need it."),
  }),
  readOnly: false,
  run: (input, access, caller) => access.requestTab(caller, input),
  refuse: (message): ShareResult => ({ status: "refused", message }),
});
