import { z } from "zod";
import { command, DEFAULT_WAIT_SECONDS, refuseAsCommand, seconds, untilPrinted } from "./arguments.ts";
import { defineTool } from "./tool.ts";

export const shellExecute = defineTool({
  name: "shell_execute",
  description: `Run a command in your own shell, a real terminal that the person sees and can also type in. \
The folder, variables and functions last from one command to the next. The command may span lines, and never meets a pager. \
The shell is normally sandboxed: it writes only the project folder and $TMPDIR, and has no credentials. \
Its writes in the home's hidden folders never reach the real home. \
Returns its output and exit code as soon as it ends. "running" means that the wait ran out and it goes on: follow it with \
terminal_wait or terminal_send. "busy" means that nothing was typed because the terminal is in use.`,
  input: z.strictObject({
    command: command.describe("The command, in bash syntax."),
    wait_seconds: seconds
      .optional()
      .describe(
        `How long to wait: ${DEFAULT_WAIT_SECONDS} unless given. In the background and without until, only long enough to see a failed start unless given. The command goes on afterwards.`,
      ),
    background: z
      .boolean()
      .default(false)
      .describe(
        "For a server or a watcher: run it in a new tab of yours, with your shell's folder, exported variables and sandbox, so that your shell stays free. The result names that tab for terminal_wait and terminal_send.",
      ),
    until: untilPrinted,
  }),
  readOnly: false,
  run: ({ command, wait_seconds, background, until }, access, caller) =>
    background
      ? access.ownShells.executeInBackground(
          caller,
          command,
          wait_seconds ?? (until ? DEFAULT_WAIT_SECONDS : undefined),
          until,
        )
      : access.ownShells.execute(caller, command, wait_seconds ?? DEFAULT_WAIT_SECONDS, until),
  refuse: refuseAsCommand,
});
