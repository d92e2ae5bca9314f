import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type * as acp from "@agentclientprotocol/sdk";
import type { ActionReport } from "../../protocol/conversations.ts";
import type { KnownAgent } from "./known-agents.ts";

/** How agents write the name of a tool of Tandem's server. Nothing that names a file in the project may match. */
const TANDEM_TOOL = /^(?:(?:mcp(?:__|[_.]))?tandem(?:__|[_.]|: ?)(\w+)|(\w+) \(tandem MCP Server\))$/;
const STATUSES = { pending: "running", in_progress: "running", completed: "done", failed: "failed" } as const;

/** All that an agent has said of one of its tool calls. */
export interface Report {
  /** Of its row, whichever kind that turns out to be. */
  rowId: string;
  call: acp.ToolCallUpdate;
  /** The call has reached Tandem, whose own row stands for it. */
  isServed: boolean;
  isShown?: true;
}

function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;
}

function commandOf({ rawInput }: acp.ToolCallUpdate): string | undefined {
  const command = field(rawInput, "command");
  return Array.isArray(command) ? command.join(" ") : typeof command === "string" ? command : undefined;
}

export function hasEnded({ call }: Report): boolean {
  return call.status === "completed" || call.status === "failed";
}

function asText(value: unknown): string {
  if (typeof value === "string") return value;
  const text = JSON.stringify(value ?? {}, null, 2);
  return text === "{}" ? "" : text;
}

/** A change of mode comes with the plan that is to be carried out, which JSON would put on one line. */
function inputOf(call: acp.ToolCallUpdate): string {
  const plan = call.kind === "switch_mode" ? field(call.rawInput, "plan") : undefined;
  return (call.kind === "execute" && commandOf(call)) || asText(plan ?? call.rawInput);
}

/** The call as something that the agent does by itself. */
export function actionOf({ rowId, call }: Report): Omit<ActionReport, "agent" | "source"> {
  const content = call.content ?? [];
  const edits = content
    .filter((part) => part.type === "diff")
    .map(({ path, oldText, newText, _meta }) => ({
      path,
      before: oldText ?? undefined,
      after: _meta?.kind === "delete" ? undefined : newText,
    }));
  const texts = content.flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? part.content.text : [],
  );
  return {
    id: rowId,
    category: call.kind ?? "other",
    title: call.title ?? call.name ?? "",
    input: edits.length > 0 && call.kind !== "execute" ? "" : inputOf(call),
    // Agents fence their output for a client that draws it as Markdown.
    output:
      texts.map((text) => /^(`{3,})\w*\n(.*)\n\1\s*$/s.exec(text)?.[2] ?? text).join("\n") || asText(call.rawOutput),
    paths: (call.locations ?? []).map(({ path }) => path),
    edits,
    status: STATUSES[call.status ?? "pending"],
  };
}

/** Pairs an agent's reports of its calls with the calls that reach Tandem. The two come by different ways, in any order. */
export class Reports {
  private readonly byCallId = new Map<string, Report>();
  /** Those of earlier turns whose end is yet to be reported. */
  private readonly leftOpen = new Map<string, Report>();
  /** The tools of the calls that came before their reports. */
  private readonly unreported: string[] = [];
  /** Another version may name its calls otherwise, and must not be waited for each time. */
  private hasMissedReport = false;

  constructor(
    private readonly toolNames: readonly string[],
    private readonly known: KnownAgent | undefined,
  ) {}

  /** A known agent reports each call, apart from those of a subagent, which is an action that has not ended. */
  get isEachCallReported(): boolean {
    const isOpenAction = (report: Report): boolean => !hasEnded(report) && !this.toolOf(report);
    return this.known !== undefined && !this.hasMissedReport && ![...this.byCallId.values()].some(isOpenAction);
  }

  /** Whether the agent has yet to report the end of a call that reached Tandem. */
  get awaitsServedCall(): boolean {
    return [...this.byCallId.values()].some((report) => report.isServed && !hasEnded(report));
  }

  /** Adds an update to what is known. Only a follow-up can be of an earlier turn's call, since an agent may use an id again. */
  note(update: acp.ToolCallUpdate, isFollowUp = false): Report {
    const id = update.toolCallId;
    const earlier = isFollowUp ? this.leftOpen.get(id) : undefined;
    const report = this.byCallId.get(id) ?? earlier ?? { rowId: randomUUID(), call: update, isServed: false };
    if (report !== earlier) this.byCallId.set(id, report);
    report.call = {
      ...report.call,
      ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)),
    };
    if (report !== earlier || hasEnded(report)) this.leftOpen.delete(id);
    const early =
      report.isServed || report.isShown || report === earlier
        ? -1
        : this.unreported.findIndex((tool) => this.mayMean(report, tool));
    if (early >= 0) report.isServed = this.unreported.splice(early, 1).length > 0;
    return report;
  }

  /** The tool of Tandem's that the report surely names. */
  toolOf({ call }: Report): string | undefined {
    // A title is often the command itself, which a model can choose.
    const title = call.title === commandOf(call) ? "" : call.title;
    const name = this.known?.namesToolsInIds ? call.toolCallId.split("__")[0] : (call.name ?? title);
    const [, first, second] = TANDEM_TOOL.exec(name ?? "") ?? [];
    return this.toolNames.find((tool) => tool === (first ?? second));
  }

  /** Takes the oldest report that waits for this call, and gives its row's id. A title need not name the tool. */
  claim(tool: string, input: unknown): string | undefined {
    const waiting = [...this.byCallId.values()].filter((one) => !one.isServed && !hasEnded(one));
    const hasInput = ({ call }: Report): boolean => asText(input) !== "" && isDeepStrictEqual(call.rawInput, input);
    const named = waiting.filter((one) => this.mayMean(one, tool));
    const report = named.find(hasInput) ?? named[0] ?? (this.known ? undefined : waiting.find(hasInput));
    if (report) report.isServed = true;
    return report?.rowId;
  }

  expectReportOf(tool: string): void {
    this.hasMissedReport ||= this.isEachCallReported;
    this.unreported.push(tool);
  }

  /** Between turns. A call to Tandem that has not arrived by now is of no more interest than one that has. */
  clear(): void {
    for (const [id, report] of this.byCallId)
      if (!hasEnded(report)) this.leftOpen.set(id, { ...report, isServed: report.isServed || !report.isShown });
    this.byCallId.clear();
    this.unreported.length = 0;
  }

  /** Enough to join two rows, and not enough to allow anything. */
  private mayMean(report: Report, tool: string): boolean {
    const { name, title } = report.call;
    const names = [name, title === commandOf(report.call) ? "" : title];
    const isLike = names
      .map((one) => one?.toLowerCase().replaceAll(" ", "_"))
      .some((one) => one === tool || (one?.includes(tool) && one.includes("tandem")));
    return this.toolOf(report) === tool || (!this.known && isLike);
  }
}
