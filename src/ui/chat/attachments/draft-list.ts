import { useEffect } from "react";
import { create } from "zustand";
import { Queues } from "../../../common/queues.ts";
import type { Reply } from "../../../protocol/calls.ts";
import { useIsConnected } from "../../store.ts";

type Listing<Entry> = Promise<Reply<Entry[]>>;

/** One kind of chip in each conversation's draft. The host keeps them, so they outlast a restart as its text does. */
export class DraftList<Entry> {
  private readonly none: Entry[] = [];
  private readonly useLists = create<Record<string, Entry[]>>(() => ({}));
  /** By conversation. A message that is sent right after a change has to wait for it. */
  private readonly changes = new Queues();

  constructor(private readonly list: (conversationId: string) => Listing<Entry>) {}

  readonly useEntries = (conversationId: string): Entry[] => {
    const isConnected = useIsConnected();
    useEffect(() => {
      if (isConnected) void this.change(conversationId, () => this.list(conversationId));
    }, [conversationId, isConnected]);
    return this.useLists((lists) => lists[conversationId] ?? this.none);
  };

  /** Resolves to whether the host made it. */
  change(conversationId: string, make: () => Listing<Entry>): Promise<boolean> {
    return this.changes.add(conversationId, async () => this.show(conversationId, await make()));
  }

  /** Gives `send` the entries. The host takes them out of the draft if the message is stored. */
  sendWith<Sent>(conversationId: string, send: (entries: Entry[]) => Promise<Sent>): Promise<Sent> {
    return this.changes.add(conversationId, async () => {
      const entries = this.useLists.getState()[conversationId] ?? this.none;
      const sent = await send(entries);
      if (entries.length > 0) this.show(conversationId, await this.list(conversationId));
      return sent;
    });
  }

  private show(conversationId: string, reply: Reply<Entry[]>): boolean {
    if (reply.ok) this.useLists.setState({ [conversationId]: reply.value });
    return reply.ok;
  }
}
