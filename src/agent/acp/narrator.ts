import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import { cut } from "../../common/text.ts";
import { waitFor } from "../../common/waiting.ts";
import type { ActionReport, PlanItem, ReplySource, TextItem } from "../../protocol/conversations.ts";
import type { ToolOutcome } from "../../protocol/results.ts";
import type { AgentEvent, CallTerms } from "../agent.ts";
import type { AgentEntry } from "./catalogue.ts";
import { actionOf, hasEnded, type Report, Reports } from "./reports.ts";
import { INSTRUCTIONS } from "./unheard.ts";

/** A call that has overtaken its report may also have overtaken the text before it. */
const REPORT_WAIT_MS = 300;
/** Where the report is sure to come. On a busy machine opencode's is late by more than the usual wait. */
const SURE_REPORT_WAIT_MS = 5000;
const MAX_PLAN_ENTRIES = 200;
const MAX_PLAN_ENTRY_CHARS = 1000;
/** What these do stays inside the agent. Its plan has a row of its own. */
const BOOKKEEPING = /^(todowrite|update_topic|ToolSearch|\d+ todos)(__|$)/;
/** opencode sends no plan, only the arguments of the tool that keeps its list. */
const TODOS = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
const PLAN_STATUSES = ["pending", "in_progress", "completed"] as const;

function planIn(input: unknown): Pick<acp.PlanEntry, "content" | "status">[] | undefined {
  return TODOS.safeParse(input).data?.todos.flatMap(({ content, status }) =>
    PLAN_STATUSES.filter((one) => one === status).map((one) => ({ content, status: one })),
  );
}

/** An agent may take the start of its first prompt for a title, and that can be Tandem's instructions, a note or a snapshot. */
function isOwnWords(title: string): boolean {
  return (
    /^\s*(?:[[<]|The terminal that the person)/.test(title) ||
    title.startsWith(INSTRUCTIONS.slice(0, INSTRUCTIONS.indexOf(",")))
  );
}

function textOf(content: acp.ContentBlock): string {
  if (content.type === "text") return content.text;
  if (content.type === "resource_link") return `[${content.name}](<${content.uri}>)`;
  if (content.type === "resource" && "text" in content.resource) return content.resource.text;
  return `\n\n*(${content.type} not shown)*\n\n`;
}

/** Turns what an agent sends, and its calls to Tandem, into one stream of events. "change" follows each of its reports. */
export class Narrator extends EventEmitter<{ event: [AgentEvent]; change: [] }> {
  private readonly reports: Reports;
  private open: { item: TextItem; messageId: string | null | undefined } | undefined;
  /** A text and the calls that follow it are one step. */
  private step = { id: randomUUID(), hasCall: false };
  private planId = randomUUID();

  constructor(
    private readonly entry: AgentEntry,
    private readonly source: ReplySource,
    toolNames: readonly string[],
  ) {
    super();
    this.setMaxListeners(0);
    this.reports = new Reports(toolNames, entry.known);
  }

  hear(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return this.say("assistant", update);
      case "agent_thought_chunk":
        return this.say("reasoning", update);
      case "tool_call":
      case "tool_call_update":
        return this.showReport(this.reports.note(update, update.sessionUpdate === "tool_call_update"));
      case "plan":
        return this.showPlan(update.entries);
      case "session_info_update":
        if (update.title && !isOwnWords(update.title)) this.emit("event", { type: "title", title: update.title });
        return;
      case "usage_update": {
        const { used, size } = update;
        if (size > 0) this.emit("event", { type: "usage", usage: { input: 0, output: 0, context: { used, size } } });
      }
    }
  }

  /** Tandem's own tools pass at once, since the door asks for them itself. */
  async askPermission({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const report = this.reports.note(toolCall);
    this.emit("change");
    const find = (...kinds: acp.PermissionOptionKind[]): acp.PermissionOption | undefined =>
      kinds.map((wanted) => options.find(({ kind }) => kind === wanted)).find(Boolean);
    const yes = find("allow_once", "allow_always");
    const terms = { isLasting: yes?.kind === "allow_always", wasMadeToAsk: this.entry.known?.askingMode !== undefined };
    const isOwn = !this.reports.toolOf(report);
    if (isOwn) report.isShown = true;
    const verdict = isOwn
      ? await new Promise((answer) => this.tell({ type: "permission", action: this.describe(report), terms, answer }))
      : "allowed";
    const chosen = verdict === "allowed" ? yes : verdict === "denied" ? find("reject_once") : undefined;
    return { outcome: chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" } };
  }

  /** A call that has reached Tandem's MCP server. It takes the place of the agent's report of it. */
  async serve(name: string, input: unknown, terms: CallTerms): Promise<ToolOutcome> {
    const claimed = await waitFor(this, () => this.reports.claim(name, input), {
      timeoutMs: this.reports.isEachCallReported ? SURE_REPORT_WAIT_MS : REPORT_WAIT_MS,
      signal: terms.cancelled,
    });
    if (!claimed) this.reports.expectReportOf(name);
    const id = claimed ?? randomUUID();
    this.step.hasCall = true;
    const call = { kind: "tool", id, step: this.step.id, callId: id, name, input, source: this.source } as const;
    return new Promise((answer) => this.tell({ type: "served-call", call, ...terms, answer }));
  }

  /** Gives the agent a moment to take in the results that it has just been sent. */
  async awaitResultsTaken(signal: AbortSignal): Promise<void> {
    await waitFor(this, () => !this.reports.awaitsServedCall || undefined, { timeoutMs: REPORT_WAIT_MS, signal });
  }

  /** Completes the last text. What comes next starts afresh. */
  endTurn(): void {
    this.closeText();
    this.reports.clear();
    this.step = { id: randomUUID(), hasCall: false };
    this.planId = randomUUID();
  }

  private say(kind: TextItem["kind"], { content, messageId }: acp.ContentChunk): void {
    const text = textOf(content);
    if (this.open?.item.kind !== kind || this.open.messageId !== messageId) this.closeText();
    if (!this.open && text.trim() === "") return;
    if (!this.open) {
      if (this.step.hasCall) this.step = { id: randomUUID(), hasCall: false };
      this.open = { item: { kind, id: randomUUID(), step: this.step.id, text, source: this.source }, messageId };
      return void this.emit("event", { type: "text", item: { ...this.open.item } });
    }
    this.open.item.text += text;
    this.emit("event", { type: "more-text", itemId: this.open.item.id, text });
  }

  private closeText(): void {
    if (this.open) this.emit("event", { type: "text", item: this.open.item });
    this.open = undefined;
  }

  private tell(event: AgentEvent): void {
    this.closeText();
    this.emit("event", event);
  }

  private describe(report: Report): ActionReport {
    return { ...actionOf(report), agent: this.entry.title, source: this.source };
  }

  /** A call to Tandem that ends without having arrived is shown as the agent's own. */
  private showReport(report: Report): void {
    this.emit("change");
    const { name, title, toolCallId } = report.call;
    const { known } = this.entry;
    if (report.isServed || (this.reports.toolOf(report) && !hasEnded(report))) return;
    if (known && BOOKKEEPING.test(known.namesToolsInIds ? toolCallId : (name ?? title ?? ""))) {
      const plan = report.call.status === "completed" && planIn(report.call.rawInput);
      if (plan) this.showPlan(plan);
      return;
    }
    // An update of an earlier row must not split the text that is streaming.
    if (!report.isShown) this.closeText();
    report.isShown = true;
    this.emit("event", { type: "action", action: this.describe(report) });
  }

  private showPlan(all: Pick<acp.PlanEntry, "content" | "status">[]): void {
    const entries = all
      .slice(0, MAX_PLAN_ENTRIES)
      .map(({ content, status }) => ({ text: cut(content, MAX_PLAN_ENTRY_CHARS), status }));
    const lines = entries.map(({ text, status }) => `- ${text} (${status})`);
    const text = lines.length > 0 ? `[${this.entry.title}'s plan was:\n${lines.join("\n")}]` : "";
    const item: PlanItem = { kind: "plan", id: this.planId, entries, text, source: this.source };
    this.tell({ type: "plan", item });
  }
}
