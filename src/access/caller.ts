import type { Colours } from "../common/colours.ts";
import type { Workplace } from "../dock/agent-shells/agent-shells.ts";
import type { ResultLimit } from "../protocol/agent-calls.ts";
import type { RowRuling } from "../protocol/conversations.ts";
import type { CommandProgress } from "../protocol/results.ts";

/** The id by which an agent names its own shell. */
export const AGENT_TERMINAL = "agent";

/** What keeps track of the files that a call changes. */
export interface CallRecord {
  /** Awaited once any card is answered, before the call types, waits on its command, or writes the file at `path`. */
  begin(path?: string): Promise<undefined>;
  /** The call is returning, and its command goes on. */
  runsOn(command: { once(event: "ended", listener: () => void): unknown }): void;
}

/** One tool call of one agent. */
export interface Caller {
  conversation: Workplace;
  /** The transcript row, under which a card appears. */
  itemId: string;
  signal: AbortSignal;
  /** The person's Stop. It aborts `signal` too, and also interrupts the command. */
  stop?: AbortSignal;
  /** Aborts when a message waits for the agent. A wait on a command then returns "running", and the command goes on. */
  steered?: AbortSignal;
  /** Tandem can start this agent's turns. It cannot start an MCP client's. */
  canBeWoken?: boolean;
  /** Terminal text started this turn, and not the person. */
  isWoken?: boolean;
  /** Beyond this the agent would cut a result itself, and lose the output's end or the way to the rest. */
  resultLimit?: ResultLimit;
  record?: CallRecord;
  onRuling?(ruling: RowRuling): void;
  /** `colours` are those of its tail. */
  onProgress?(progress: CommandProgress, colours?: Colours): void;
  /** Those of the result's output. They come this way so that no result, and thus no agent, has them. */
  onColours?(colours: Colours | undefined): void;
}
