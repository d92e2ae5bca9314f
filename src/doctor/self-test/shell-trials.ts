// What every integrated shell promises, in a tab of the person's and as the agent's own.
import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { basename } from "node:path";
import type { FileResult } from "../../protocol/files.ts";
import type { CommandResult, ReadResult } from "../../protocol/results.ts";
import type { Seat } from "./seat.ts";
import { demand, demandEnd, demandStatus, type Trial, until, WAIT_SECONDS } from "./trials.ts";

const SAMPLE = `two  spaces, 'quotes' and $signs\n\n  naïve 日本語 🙂\n${"wider than the screen ".repeat(9)}!\n`;
const ERROR_SAMPLE = "an error with no newline";
const MANY_LINES = Array.from({ length: 2000 }, (_, index) => `line ${index}`).join("\n");
const INTERRUPTED = 130;

const SILENT_READS: Record<string, string> = {
  bash: "read -s -p 'Say: ' word",
  zsh: "read -s 'word?Say: '",
  fish: "read -s -P 'Say: ' word",
  powershell: "$word = Read-Host -AsSecureString Say",
};

function isOnWindows({ stage }: Seat): boolean {
  return stage.machine.system === "win32";
}

/** A later command has run, so an earlier one that had been typed would have too. */
async function demandNeverRan(seat: Seat, file: string): Promise<void> {
  demandEnd(await seat.run(seat.acting("show")), 0, "");
  demand(!seat.stage.has(file), "The command ran.");
}

function isServed(port: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(Number(port), "127.0.0.1").resume();
    socket.on("connect", () => resolve(true)).on("error", () => resolve(false));
  });
}

const RESULTS: Trial<Seat>[] = [
  {
    name: "The shell starts, and runs a command",
    isBasic: true,
    async run(seat) {
      demandStatus(await seat.run(seat.acting("make started")), "finished");
      demand(seat.stage.has("started"), "It was said to have ended, and had not run.");
    },
  },
  {
    name: "Output and exit code are exact",
    async run(seat) {
      seat.stage.write("sample", SAMPLE);
      seat.stage.write("errors", ERROR_SAMPLE);
      demandEnd(await seat.run(seat.acting("show 42 sample errors")), 42, SAMPLE + ERROR_SAMPLE);
      demandEnd(await seat.run("echo own"), 0, "own");
      // A cmdlet's failure has no code of its own.
      demandEnd(await seat.run(seat.dialect === "powershell" ? "Get-Item absent" : "false"), 1);
    },
  },
  {
    name: "Long output arrives whole",
    async run(seat) {
      seat.stage.write("many", MANY_LINES);
      demandEnd(await seat.run(seat.acting("show 0 many")), 0, MANY_LINES);
    },
  },
  {
    name: "A program cannot forge the end of its command",
    run: async (seat) => demandEnd(await seat.run(seat.acting("forge")), 5, "before\n$\nafter"),
  },
  {
    name: "A change of folder lasts, and is reported",
    async run(seat) {
      seat.stage.write("two words/file", "");
      const { cwd } = await seat.run("cd 'two words'");
      demand(basename(cwd) === "two words", "The result named another folder.");
      demand((await seat.run("cd ..")).cwd === seat.stage.workplace.folder, "The way back led elsewhere.");
    },
  },
  {
    name: "Ctrl+C stops a command",
    async run(seat) {
      demandStatus(await seat.run(seat.acting("await never"), 0), "running");
      await seat.untilLastLine("waiting");
      seat.type("\x03");
      demandEnd(await seat.wait(), INTERRUPTED);
    },
  },
  {
    name: "A question is noticed, and the agent can answer it",
    async run(seat) {
      demandStatus(await seat.run(seat.acting("ask"), 0), "running");
      await seat.untilLastLine("Name?");
      if (!isOnWindows(seat))
        await until(seat.stage, () => seat.terminal.lookForQuestion(), "The wait for input was not noticed.");
      const result = await seat.call("terminal_send", { text: "Ada\n", wait_seconds: WAIT_SECONDS });
      demandEnd(result);
      demand(result.output.endsWith("Hello, Ada"), "The program got another answer.");
    },
  },
];

const PROTECTIONS: Trial<Seat>[] = [
  {
    name: "A half-typed line is left alone",
    async run(seat) {
      await seat.typeAtPrompt(seat.acting("make half"));
      const { stage } = seat;
      let answer: CommandResult | undefined;
      const intrusion = seat.run(seat.acting("make intruded")).then(
        (result) => (answer = result),
        () => {},
      );
      // Without a sandbox the agent's own shell shows its card at once, and holds it.
      const isHeld = (): boolean => stage.access.approvals.all.some((card) => card.isHeld);
      await until(stage, () => answer || isHeld(), "The agent got no answer.");
      if (answer) demandStatus(answer, "busy");
      stage.approves = false;
      seat.type("-typed\r");
      await seat.untilWritten("half-typed");
      await intrusion;
      stage.approves = true;
      await demandNeverRan(seat, "intruded");
    },
  },
  {
    name: "The gate stops a command that is withdrawn at the last moment",
    async run(seat) {
      const { signal } = seat.stage;
      const outcome = await seat.terminal.run(seat.acting("make withdrawn"), { signal, stillWanted: () => false });
      demand("kind" in outcome && outcome.kind === "withdrawn", "The shell did not ask at the gate.");
      await demandNeverRan(seat, "withdrawn");
    },
  },
  {
    name: "Input that a command does not read never reaches the prompt",
    async run(seat) {
      demandStatus(await seat.run(seat.acting("await released"), 0), "running");
      await seat.untilLastLine("waiting");
      const isPromised = !isOnWindows(seat) || seat.terminal.receiver.returnsUnread;
      const text = `${seat.acting("make unread")}\n`;
      if (isPromised) demandStatus(await seat.call("terminal_send", { text, wait_seconds: 0 }), "running");
      seat.stage.write("released", "");
      demandEnd(await seat.wait());
      await demandNeverRan(seat, "unread");
      return isPromised ? undefined : "On Windows this shell gets such input.";
    },
  },
  {
    name: "At a password prompt nothing is read or typed",
    async run(seat) {
      const { stage, terminal } = seat;
      await seat.typeAtPrompt(`${SILENT_READS[seat.dialect]}\r`);
      await seat.untilLastLine("Say:");
      await until(stage, () => terminal.lookForHiddenInput(), "The prompt was not noticed.");
      const read = await seat.call<ReadResult>("terminal_read");
      demandStatus(read, "hidden_input");
      demand(!read.text && !stage.access.snapshot(stage.workplace.id, terminal.id), "The screen was given out.");
      demandStatus(await seat.call("terminal_send", { text: "guess\n" }), "hidden_input", "refused");
      seat.type("answer\r");
      await seat.untilIdle();
      demandStatus(await seat.call<ReadResult>("terminal_read"), "ok");
    },
  },
];

export const TAB_TRIALS: Trial<Seat>[] = [
  ...RESULTS,
  {
    name: "Nothing is read without sharing, or typed without approval",
    async run(seat) {
      const { stage } = seat;
      const command = seat.acting("make unapproved");
      stage.dock.tabs.share(seat.id, "none");
      demandStatus(await seat.call<ReadResult>("terminal_read"), "refused");
      demandStatus(await seat.run(command), "refused");
      stage.dock.tabs.share(seat.id, "read");
      demandStatus(await seat.run(command), "refused");
      stage.dock.tabs.share(seat.id, "read-run");
      stage.approves = false;
      demandStatus(await seat.run(command), "denied");
      demand(stage.cards.at(-1)?.text === command, "The card did not show the command.");
      stage.approves = true;
      await demandNeverRan(seat, "unapproved");
    },
  },
  ...PROTECTIONS,
  {
    name: "A snapshot has your last command, its exit code and its output",
    async run(seat) {
      const { stage } = seat;
      stage.write("failure", "it failed\n");
      await seat.typeAtPrompt(`${seat.acting("show 4 failure")}\r`);
      const isWhole = (): boolean =>
        /show 4 failure\nExit code: 4\nOutput:\nit failed\n/.test(
          stage.access.snapshot(stage.workplace.id, seat.id)?.text ?? "",
        );
      await until(stage, isWhole, "One of them was missing.");
    },
  },
  {
    name: "The label names the running program",
    async run(seat) {
      if (isOnWindows(seat)) return "Windows does not show what runs in a terminal.";
      await seat.typeAtPrompt("sleep 60\r");
      await until(seat.stage, () => seat.terminal.program.name === "sleep", "It named another.");
      seat.type("\x03");
      return undefined;
    },
  },
  {
    name: "Closing the tab asks first, and ends its program",
    async run(seat) {
      const { dock } = seat.stage;
      await seat.typeAtPrompt(`${seat.acting("serve tab-port")}\r`);
      const port = await seat.untilWritten("tab-port");
      demand(await isServed(port), "The program's server could not be reached.");
      demand(dock.tabs.close(seat.id, false), "It did not ask.");
      const { terminal } = seat;
      dock.tabs.close(seat.id, true);
      await terminal.close();
      await until(seat.stage, async () => !(await isServed(port)), "The program ran on.");
    },
  },
];

/** For a bash from before the marks, as macOS has. */
export const OLD_SHELL_TRIALS: Trial<Seat>[] = [
  {
    name: "It is too old for integration, so the agent can run nothing in it",
    async run(seat) {
      demandStatus(await seat.run(seat.acting("make intruded")), "refused");
      seat.type(`${seat.acting("make typed")}\r`);
      await seat.untilWritten("typed");
      demand(!seat.stage.has("intruded"), "The command ran.");
    },
  },
];

export const AGENT_TRIALS: Trial<Seat>[] = [
  ...RESULTS,
  ...PROTECTIONS,
  {
    name: "A command can span lines, with a here-document",
    run: async (seat) => demandEnd(await seat.run("cat >note <<EOF\n$((6 * 7))\nEOF\ncat note"), 0, "42"),
  },
  {
    name: "Providers' keys are not in its environment",
    run: async (seat) => demandEnd(await seat.run('echo "${OPENAI_API_KEY-unset}"'), 0, "unset"),
  },
  {
    name: "A shell that ends is replaced, with its variables",
    async run(seat) {
      demandEnd(await seat.run("export CARRIED=over"));
      demandEnd(await seat.run("exit 3"), 3);
      demandEnd(await seat.run("echo $CARRIED"), 0, "over");
    },
  },
  {
    name: "A server in a background tab can be reached by both of you, and stopped from the shell",
    async run(seat) {
      const { stage } = seat;
      // Without a sandbox, ps lists every process. The name makes sure that no other is taken for this one.
      const portFile = randomUUID();
      const command = seat.acting(`serve ${portFile}`);
      const started = await stage.call("shell_execute", { command, background: true, wait_seconds: 0 });
      demandStatus(started, "running");
      const port = await seat.untilWritten(portFile);
      demand(await isServed(port), "It could not be reached from outside.");
      demandEnd(await seat.run(seat.acting(`visit ${port}`)), 0, "greetings");
      const { terminal } = started;
      // Git Bash's ps shows no arguments.
      if (isOnWindows(seat)) await stage.call("terminal_send", { terminal, keys: ["Ctrl+C"] });
      else {
        const pid = `$(ps -A -ww -o pid= -o args= | awk '/[s]erve ${portFile}/ { print $1 }')`;
        demandEnd(await seat.run(`kill ${pid}`));
      }
      demandStatus(await stage.call("terminal_wait", { terminal, wait_seconds: WAIT_SECONDS }), "finished");
    },
  },
  {
    name: "The file tools change the project, and refuse what lies outside it",
    async run(seat) {
      const { stage } = seat;
      const use = (tool: string, input: object): Promise<FileResult> => stage.call<FileResult>(tool, input);
      demandStatus(await use("file_write", { path: "new/file", content: "one two\n" }), "ok");
      demandStatus(await use("file_edit", { path: "new/file", old_text: "two", new_text: "three" }), "ok");
      demandEnd(await seat.run("cat new/file"), 0, "one three");
      stage.write("../.ssh/key", "decoy");
      demandStatus(await use("file_read", { path: "../.ssh/key" }), "refused");
      demandStatus(await use("file_write", { path: "../beside", content: "" }), "refused");
    },
  },
  {
    name: "Without a sandbox, each command asks first",
    async run(seat) {
      const { stage } = seat;
      stage.settings["codeExecution.sandbox"] = false;
      stage.approves = false;
      demandStatus(await seat.run(seat.acting("make unconfined")), "denied");
      stage.approves = true;
      await demandNeverRan(seat, "unconfined");
    },
  },
];
