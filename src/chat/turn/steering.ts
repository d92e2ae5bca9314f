import type { Agent } from "../../agent/agent.ts";
import type { Item, UserItem } from "../../protocol/conversations.ts";
import type { ToolOutcome } from "../../protocol/results.ts";
import type { Inbox } from "../inbox.ts";

interface CallWatch {
  steered: AbortSignal;
  /** The call has begun to wait on a command. Until then it may stand at a card, while a message comes and is removed. */
  begin(): void;
  end(outcome: ToolOutcome): void;
}

/** How one turn hears of what reaches its conversation's inbox. */
export class Steering {
  /** These have ended a wait. An agent that cannot take them yet would otherwise never get to wait again. */
  private readonly spent = new Set<UserItem>();

  constructor(
    private readonly inbox: Inbox,
    private readonly conversationId: string,
    private readonly agent: Agent,
  ) {}

  get messages(): UserItem[] {
    return this.inbox.messages(this.conversationId).filter(this.isForThisTurn);
  }

  deliver(folder: string): void {
    this.inbox.deliver(this.conversationId, folder, this.isForThisTurn);
  }

  /** Has a message end a call's wait on a command. */
  watchCall(): CallWatch {
    const steering = new AbortController();
    let hasBegun = false;
    const look = (): void => {
      if (this.messages.some((message) => !this.spent.has(message))) steering.abort();
    };
    return {
      steered: steering.signal,
      begin: () => {
        if (hasBegun) return;
        hasBegun = true;
        this.inbox.on("change", look);
        look();
      },
      end: ({ result }) => {
        this.inbox.off("change", look);
        if (steering.signal.aborted && result.status === "running")
          for (const message of this.messages) this.spent.add(message);
      },
    };
  }

  private readonly isForThisTurn = (item: Item): boolean => item.kind !== "user" || !this.agent.isCommand?.(item.text);
}
