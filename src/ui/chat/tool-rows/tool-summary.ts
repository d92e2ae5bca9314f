import { spellOut } from "../../../common/text.ts";
import type { ToolItem } from "../../../protocol/conversations.ts";
import type { ListResult, ToolOutcome } from "../../../protocol/results.ts";

type Tone = "good" | "bad" | "agent" | "waiting" | "plain";

export interface ToolSummary {
  /** Words before the code. */
  title: string;
  code: string;
  status: { text: string; tone: Tone } | undefined;
  output: string;
  /** Why nothing was done. */
  message: string | undefined;
  isShellRow: boolean;
}

// A row outlives its command, so none of these may claim that it is running now.
const STATUSES = {
  running: { text: "left running", tone: "agent" },
  hidden_input: { text: "at a password prompt", tone: "waiting" },
  busy: { text: "terminal busy", tone: "waiting" },
  refused: { text: "refused", tone: "bad" },
  interrupted: { text: "interrupted", tone: "plain" },
  denied: { text: "denied", tone: "plain" },
} as const;

const MISSES = new Map<unknown, ToolSummary["status"]>([
  ["no_match", { text: "no match", tone: "plain" }],
  ["many_matches", { text: "several matches", tone: "plain" }],
]);

/** By tool. Its result says "refused" when the sharing ends during the wait, although its command had got under way. */
const CUT_OFF: Record<string, string> = { terminal_run: "ran, sharing ended", terminal_send: "sent, sharing ended" };

const ACCESS = { own: "the agent's own", none: "not shared", read: "Read only", "read-run": "Read + run" };

const NUMBERS = new Intl.NumberFormat("en");

export function countOf(count: number, noun: string): string {
  return `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function maskNote(count: number): string {
  return `${countOf(count, "secret")} masked`;
}

export function exitStatus(exitCode: number | null): ToolSummary["status"] {
  return exitCode === null ? undefined : { text: `exit ${exitCode}`, tone: exitCode === 0 ? "good" : "bad" };
}

/** A program that ends at the Ctrl+C which this row sent has done as it was told, whatever its exit code. */
function endOf(item: ToolItem, exitCode: number | null): ToolSummary["status"] {
  const status = exitStatus(exitCode);
  const wasToldToStop = item.name === "terminal_send" && /ctrl\+c$/i.test(argument(item, "keys"));
  return wasToldToStop && status?.tone === "bad" ? { ...status, tone: "plain" } : status;
}

/** A model's arguments can be anything. */
export function argument({ input }: ToolItem, name: string): string {
  const value: unknown = typeof input === "object" && input !== null ? Reflect.get(input, name) : undefined;
  return Array.isArray(value) ? value.join(" ") : typeof value === "string" ? value : "";
}

/** The person changed the command on its card. */
export function wasEdited(item: ToolItem): boolean {
  const asked = argument(item, "command");
  return asked !== "" && item.progress !== undefined && item.progress.command !== asked;
}

/** Keys are in brackets, so that the key Enter is not taken for the word. */
function strokesOf(item: ToolItem): string {
  const text = spellOut(argument(item, "text").replace(/\r?\n/g, "⏎"));
  return `${text} ${argument(item, "keys").replace(/\S+/g, "[$&]")}`.trim();
}

function heading(item: ToolItem): Pick<ToolSummary, "title" | "code" | "isShellRow"> {
  const result = item.outcome?.result;
  const command = item.progress?.command ?? "";
  const tabName = item.progress?.tabName ?? (result && "name" in result ? result.name : undefined);
  switch (item.name) {
    case "shell_execute":
      return {
        title: tabName ? "In the background" : "",
        code: command || argument(item, "command"),
        isShellRow: true,
      };
    case "terminal_run":
      return {
        title: argument(item, "terminal") === "agent" ? "" : `Run in ${tabName ?? "your terminal"}`,
        code: spellOut(command || argument(item, "command")),
        isShellRow: true,
      };
    case "terminal_wait": {
      const until = argument(item, "until");
      const title = until ? "Wait for output" : command ? "Wait for" : "Wait for a command";
      return {
        title: tabName && !command ? `${title} in ${tabName}` : title,
        code: until || command,
        isShellRow: true,
      };
    }
    case "terminal_send":
      return { title: tabName ? `Send to ${tabName}` : "Send", code: strokesOf(item), isShellRow: true };
    case "terminal_read": {
      const lines = result && "lines" in result && result.lines !== undefined && countOf(result.lines, "line");
      return { title: ["Read terminal", tabName, lines].filter(Boolean).join(" · "), code: "", isShellRow: false };
    }
    case "terminal_watch": {
      const until = spellOut(argument(item, "until"));
      return {
        title: `Watch ${tabName ?? "a terminal"} for${until ? "" : " its command's end"}`,
        code: until,
        isShellRow: false,
      };
    }
    case "terminal_request": {
      const level = result && "access" in result && result.access && ACCESS[result.access];
      return { title: ["Ask for a tab", tabName, level].filter(Boolean).join(" · "), code: "", isShellRow: false };
    }
    case "file_search": {
      const pattern = argument(item, "pattern");
      const where = [argument(item, "path"), argument(item, "glob")].filter(Boolean).join(" ");
      const count =
        result &&
        "matches" in result &&
        result.matches !== undefined &&
        countOf(result.matches, pattern ? "line" : "file");
      const more = result && "truncated" in result && result.truncated ? " and more" : "";
      const title = [pattern ? "Search" : "List files", count && count + more].filter(Boolean).join(" · ");
      return { title, code: spellOut([pattern, where].filter(Boolean).join("  in  ")), isShellRow: false };
    }
    case "sandbox_request":
      return {
        title: `Ask to ${argument(item, "access") === "write" ? "write" : "read"}`,
        code: spellOut(argument(item, "path")),
        isShellRow: false,
      };
    case "terminal_list":
      return { title: "List terminals", code: "", isShellRow: false };
    default:
      return { title: "Unknown tool", code: item.name, isShellRow: false };
  }
}

function tableOf({ terminals }: ListResult): string {
  const nameWidth = Math.max(...terminals.map(({ name }) => name.length));
  const accessWidth = Math.max(...terminals.map(({ access }) => ACCESS[access].length));
  return terminals
    .map(({ name, access, cwd }) => `${name.padEnd(nameWidth)}  ${ACCESS[access].padEnd(accessWidth)}  ${cwd}`)
    .join("\n");
}

function outputOf(result: ToolOutcome["result"]): string {
  if ("terminals" in result) return tableOf(result);
  return "output" in result ? result.output : "text" in result ? result.text : "";
}

/** The reason says "you" to the agent, and the person would take that for themselves. */
function whyNothingWasDone(result: ToolOutcome["result"]): string | undefined {
  const { status = "ok", message } = result;
  const wasKeptFromPrompt = status === "hidden_input" && "exit_code" in result && !result.command_id;
  const wasNotDone = wasKeptFromPrompt || ["refused", "busy", "interrupted"].includes(status);
  return wasNotDone && message ? `The agent was told: ${message}` : undefined;
}

export function summarise(item: ToolItem): ToolSummary {
  const result = item.outcome?.result;
  const tail = item.progress?.tail.trimEnd() ?? "";
  if (!result) return { ...heading(item), status: undefined, output: tail, message: undefined };
  const { status = "ok" } = result;
  const ended = endOf(item, "exit_code" in result ? result.exit_code : null);
  const miss = "reason" in result ? MISSES.get(result.reason) : undefined;
  const cutOff: ToolSummary["status"] =
    status === "refused" && item.progress ? { text: CUT_OFF[item.name] ?? "sharing ended", tone: "plain" } : undefined;
  return {
    ...heading(item),
    status: miss ?? cutOff ?? (status === "ok" || status === "finished" ? ended : STATUSES[status]),
    output: status === "interrupted" ? tail : outputOf(result),
    message: whyNothingWasDone(result),
  };
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
