import type { Access } from "../access/access.ts";
import type { Caller } from "../access/caller.ts";
import type { AgentEvent } from "../agent/agent.ts";
import type { ActionItem, ActionReport } from "../protocol/conversations.ts";
import type { Recording } from "./changes/recording.ts";
import type { Transcript } from "./transcript.ts";

type Request = Extract<AgentEvent, { type: "permission" }>;
type State = Pick<ActionItem, "status" | "changes" | "refusal" | "ruling" | "changed">;

/** The rows of what an agent does by itself, outside Tandem. */
export class ActionRows {
  private readonly rows = new Map<string, { report: ActionReport; state: State }>();

  constructor(
    private readonly transcript: Transcript,
    private readonly access: Access,
    private readonly context: Pick<Caller, "conversation" | "signal" | "isWoken"> & { recording?: Recording },
  ) {}

  async show(report: ActionReport): Promise<void> {
    const known = this.rows.get(report.id);
    // An agent's last report may leave the diff out, and by then the file has changed.
    const isSame = report.edits.length === 0 || JSON.stringify(report.edits) === JSON.stringify(known?.report.edits);
    const fresh = isSame ? undefined : await this.access.ownActions.changesOf(this.context.conversation, report);
    const hasJustEnded = report.status !== "running" && (known?.report.status ?? "running") === "running";
    const isTurnedDown = known?.state.status === "denied" || known?.state.status === "refused";
    const mayHaveWritten = hasJustEnded && (report.status === "done" || !isTurnedDown);
    const changed = mayHaveWritten ? await this.context.recording?.claim(report) : known?.state.changed;
    const { status, refusal, ruling, changes = [] } = this.rows.get(report.id)?.state ?? {};
    // It reports what was turned down as failed, which says less.
    const wasTurnedDown = (status === "denied" || status === "refused") && report.status !== "done";
    this.put(report, {
      changes: fresh ?? changes,
      ruling,
      changed,
      ...(wasTurnedDown ? { status, refusal } : { status: report.status }),
    });
  }

  /** Has the door answer a request whose row has been shown. */
  async ask({ action, terms, answer }: Request, signal: AbortSignal): Promise<void> {
    const onRuling: Caller["onRuling"] = (ruling) => {
      const known = this.rows.get(action.id);
      if (known) this.put(known.report, { ...known.state, ruling });
    };
    const caller = {
      conversation: this.context.conversation,
      itemId: action.id,
      signal,
      isWoken: this.context.isWoken,
      onRuling,
    };
    const ruling = await this.access.ownActions.ask(caller, action, terms).catch((error: unknown) => {
      console.error(error);
      return { verdict: "withdrawn" } as const;
    });
    if (ruling.verdict === "allowed") await this.context.recording?.beforeAction(action, signal);
    const row = this.rows.get(action.id);
    const verdict = ruling.verdict === "allowed" && signal.aborted ? "withdrawn" : ruling.verdict;
    if (row && verdict !== "allowed") {
      const status = verdict === "withdrawn" ? "interrupted" : verdict;
      this.put(row.report, { ...row.state, status, ...("reason" in ruling && { refusal: ruling.reason }) });
    }
    answer(verdict === "refused" ? "denied" : verdict);
  }

  /** The action has turned out to be a call to Tandem, whose row takes its place. */
  forget(id: string): void {
    this.rows.delete(id);
  }

  /** At the end of a turn, for those whose end was never reported. */
  closeOpen(): void {
    for (const { report, state } of this.rows.values())
      if (state.status === "running") this.put(report, { ...state, status: "interrupted" });
  }

  private put(report: ActionReport, state: State): void {
    const isProgress = this.rows.has(report.id) && state.status === "running";
    this.rows.set(report.id, { report, state });
    const row = this.access.ownActions.rowOf(report, state);
    if (isProgress) this.transcript.update(row);
    else this.transcript.put(row);
  }
}
