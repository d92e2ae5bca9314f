import { randomUUID } from "node:crypto";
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
    input: (call.kind === "execute" && commandOf(call)) || (edits.length > 0 ? "" : asText(call.rawInput)),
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

  /** Adds an update to what is known. */
  note(update: acp.ToolCallUpdate): Report {
    const report = this.byCallId.get(update.toolCallId) ?? { rowId: randomUUID(), call: update, isServed: false };
    this.byCallId.set(update.toolCallId, report);
    report.call = {
      ...report.call,
      ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)),
    };
    const early = report.isServed ? -1 : this.unreported.findIndex((tool) => this.mayMean(report, tool));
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

  /** Takes the oldest report that waits for a call of this tool, and gives its row's id. */
  claim(tool: string): string | undefined {
    const report = [...this.byCallId.values()].find(
      (one) => !one.isServed && !hasEnded(one) && this.mayMean(one, tool),
    );
    if (report) report.isServed = true;
    return report?.rowId;
  }

  expectReportOf(tool: string): void {
    this.hasMissedReport ||= this.isEachCallReported;
    this.unreported.push(tool);
  }

  /** Between turns: an agent may use an id again. */
  clear(): void {
    this.byCallId.clear();
    this.unreported.length = 0;
  }

  /** Enough to join two rows, and not enough to allow anything. */
  private mayMean(report: Report, tool: string): boolean {
    const { name, title } = report.call;
    const names = [name, title === commandOf(report.call) ? "" : title];
    const isLike = names.some((one) => one === tool || (one?.includes(tool) && /tandem/i.test(one)));
    return this.toolOf(report) === tool || (!this.known && isLike);
  }
}
