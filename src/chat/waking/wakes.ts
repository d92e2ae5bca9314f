import { randomUUID } from "node:crypto";
import type { Access } from "../../access/access.ts";
import type { Notice } from "../../agent/agent.ts";
import type { Dock } from "../../dock/dock.ts";
import type { Item, NewsItem } from "../../protocol/conversations.ts";
import type { Conversations } from "../conversations.ts";
import type { Inbox } from "../inbox.ts";
import { lapseText, newsText, wokenText } from "./news-text.ts";
import { restartNote } from "./restart-note.ts";

/** With no message from the person in between. */
const MAX_WAKES = 5;
const PAUSED: Notice = {
  cause: "wake-limit",
  text: `The agent has been woken ${MAX_WAKES} times since your last message, so it now waits for you.`,
};

interface WakeDeps {
  conversations: Conversations;
  dock: Dock;
  access: Access;
}

/** Brings what has happened in terminals to the inbox, and decides whether that may start a turn. */
export class Wakes {
  /** Notes on watches that have ended. They wait for a turn: a row after "Stopped." would take its "Continue" away. */
  private readonly lapses = new Map<string, string[]>();
  /** The conversation whose news is being posted. All of it has to be there before a turn starts. */
  private posting: string | undefined;

  constructor(
    private readonly deps: WakeDeps,
    private readonly inbox: Inbox,
  ) {
    deps.access.watches.on("lapsed", (id, watch, why) =>
      this.lapses.set(id, [...(this.lapses.get(id) ?? []), lapseText(watch, why)]),
    );
  }

  /** Posts the news. During a turn a question is left out, since the agent may yet come to it by itself. */
  collect(conversationId: string, isWorking: boolean): void {
    const taken = this.deps.access.watches.take(conversationId, { endsOnly: isWorking });
    if (taken.length === 0 || !this.deps.conversations.canLoad(conversationId)) return;
    this.posting = conversationId;
    for (const news of taken) {
      const item: NewsItem = { kind: "news", id: randomUUID(), text: newsText(news, !isWorking), ...news };
      this.inbox.post(conversationId, item, { wakes: news.wakes === true });
    }
    this.posting = undefined;
  }

  isPosting(conversationId: string): boolean {
    return this.posting === conversationId;
  }

  /** Takes back news that has waited for a step, if the agent has since had the result or may no longer read the tab. */
  withdrawStale(conversationId: string): void {
    const { conversations, dock, access } = this.deps;
    const { items } = conversations.transcript(conversationId);
    const isUnshared = (news: NewsItem): boolean =>
      news.place === "shared" && dock.launcher.hasOpened(news.terminalId) && !access.mayHearOf(conversationId, news);
    const isKnown = ({ event, commandId }: NewsItem): boolean =>
      event === "ended" && items.some((item) => isResultOf(item, commandId));
    this.inbox.withdraw(conversationId, (item) => item.kind === "news" && (isUnshared(item) || isKnown(item)));
  }

  /** Call once news that asks for a wake is in an idle conversation's transcript. Says whether a turn is to start. */
  wake(conversationId: string): boolean {
    const transcript = this.deps.conversations.transcript(conversationId);
    const cause = transcript.items.findLast((item) => item.kind === "news" && item.wakes);
    if (cause?.kind !== "news" || !this.deps.dock.settings.values["codeExecution.wakeAgent"]) return false;
    const count = this.countWakes(conversationId);
    if (count >= MAX_WAKES) transcript.addNotice(PAUSED);
    else transcript.put({ ...cause, woke: true, text: `${cause.text}\n${wokenText(count + 1 === MAX_WAKES)}` });
    return count < MAX_WAKES;
  }

  /** Since the person's last message. It is read from the transcript, so neither a retry nor a restart resets it. */
  countWakes(conversationId: string): number {
    const { items } = this.deps.conversations.transcript(conversationId);
    const since = items.slice(items.findLastIndex(({ kind }) => kind === "user") + 1);
    return since.filter((item) => item.kind === "news" && item.woke).length;
  }

  /** Call before a turn reads its inbox. */
  beforeStep(conversationId: string): void {
    this.withdrawStale(conversationId);
    if (this.lapses.has(conversationId)) this.deliverNotes(conversationId);
  }

  /** Tells a working agent which of its watches and terminals are gone. */
  deliverNotes(conversationId: string): void {
    const transcript = this.deps.conversations.transcript(conversationId);
    const restart = restartNote(transcript.current, this.deps.dock.launcher);
    if (restart) transcript.put(restart);
    for (const text of this.lapses.get(conversationId) ?? []) transcript.put({ kind: "note", id: randomUUID(), text });
    this.lapses.delete(conversationId);
  }
}

function isResultOf(item: Item, commandId: string): boolean {
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result?.status === "finished" && result.command_id === commandId;
}
