import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { cut } from "../../common/text.ts";
import type { CommandNews, WatchInfo } from "../../protocol/conversations.ts";
import { MAX_WATCHES } from "../../protocol/limits.ts";
import type { Command } from "../../terminal/terminal.ts";
import { objectionTo } from "../decide.ts";
import { type AccessDeps, type Call, newMasker } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import { placeOf } from "../results/unattended.ts";
import type { Target } from "../targets.ts";
import { Lookout } from "./lookout.ts";

const POLL_MS = 100;
const SHOWN_COMMAND_CHARS = 300;

/** `itemId` is the row of the call that began it. */
type Watch = { id: string; conversationId: string; itemId: string; target: Target; isAskedFor: boolean } & (
  | { command: Command }
  | { until: string; lookout: Lookout }
);

/** Why a watch ended without waking anyone. */
export type Lapse = "dismissed" | "stopped" | "unreadable" | "waking-off" | "terminal-ended";

interface WatchEvents {
  change: [];
  /** `take` may have something. */
  news: [conversationId: string];
  lapsed: [conversationId: string, watch: { terminal: string; until?: string }, why: Lapse];
}

/** All for which an agent is to be woken: what it has asked for, and the ends of the commands that it left running. */
export class Watches extends EventEmitter<WatchEvents> {
  private readonly watches = new Set<Watch>();
  /** The person does not want the agent woken by these, however often it looks at them again. */
  private readonly dismissed = new WeakSet<Command>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: Pick<AccessDeps, "settings" | "tabs" | "indicators" | "told" | "unattended">) {
    super();
  }

  get all(): WatchInfo[] {
    return [...this.watches].map((watch) => ({
      id: watch.id,
      conversationId: watch.conversationId,
      terminalId: watch.target.terminal.id,
      ...("until" in watch ? { until: watch.until } : { command: cut(watch.command.text, SHOWN_COMMAND_CHARS) }),
    }));
  }

  /** Call when a call stops following a command. */
  afterFollowing(call: Call, target: Target, command: Command): void {
    const { settings, told, unattended } = this.deps;
    const conversationId = call.conversation.id;
    const watch = this.findForEnd(conversationId, command);
    if (told.of(command, conversationId).end) return watch && this.remove(watch);
    const isOwn = command.owner === "agent";
    if (watch || isOwn) unattended.watch(conversationId, watch?.target ?? target, command);
    const mayWake = call.canBeWoken && !call.stop?.aborted && settings.values["codeExecution.wakeAgent"];
    if (!watch && isOwn && mayWake && !this.dismissed.has(command))
      this.add({ id: randomUUID(), conversationId, itemId: call.itemId, target, command, isAskedFor: false });
  }

  addForEnd({ conversation, itemId }: Call, target: Target, command: Command): Refusal | undefined {
    const conversationId = conversation.id;
    const earlier = this.findForEnd(conversationId, command);
    if (earlier) this.remove(earlier);
    else if (this.isFull(conversationId)) return { kind: "too-many-watches" };
    this.deps.unattended.watch(conversationId, target, command);
    this.add({ id: randomUUID(), conversationId, itemId, target, command, isAskedFor: true });
    return undefined;
  }

  addForPattern({ conversation, itemId }: Call, target: Target, until: string): Refusal | undefined {
    const conversationId = conversation.id;
    const { terminal } = target;
    const isSame = (one: Watch): boolean => one.target.terminal === terminal && "until" in one && one.until === until;
    if (this.of(conversationId).some(isSame)) return undefined;
    if (this.isFull(conversationId)) return { kind: "too-many-watches" };
    const lookout = new Lookout(terminal, until, this.unreadIn(target, conversationId), () => newMasker(this.deps));
    this.add({ id: randomUUID(), conversationId, itemId, target, until, lookout, isAskedFor: true });
    return undefined;
  }

  /** The person's click. */
  dismiss(id: string): void {
    const watch = [...this.watches].find((one) => one.id === id);
    if (watch && "command" in watch) this.dismissed.add(watch.command);
    if (watch) this.lapse(watch, "dismissed");
  }

  stopAll(conversationId: string): void {
    for (const watch of this.of(conversationId)) this.lapse(watch, "stopped");
  }

  /** Ends those whose calls an edit has replaced. The agent no longer knows of them, so it is not told. */
  keepOnly(conversationId: string, rows: readonly { id: string }[]): void {
    for (const watch of this.of(conversationId)) if (!rows.some(({ id }) => id === watch.itemId)) this.drop(watch);
  }

  /** What this conversation's agent has yet to hear of its watches and commands. Each thing is given once. */
  take(conversationId: string, options?: { endsOnly: boolean }): CommandNews[] {
    for (const watch of this.of(conversationId)) this.review(watch);
    // An end wakes the agent with its lines, and those are not given during the next command's password prompt.
    const isHeld = (command: Command): boolean =>
      command.hasEnded && this.findForEnd(conversationId, command)?.target.terminal.lookForHiddenInput() === true;
    const news = this.deps.unattended.take(conversationId, { ...options, isHeld });
    // A program that prints its error and ends is one cause to wake, and not two.
    const hasEnded = (watch: Watch): boolean =>
      news.some(({ event, terminalId }) => event === "ended" && terminalId === watch.target.terminal.id);
    const sightings = this.of(conversationId).flatMap((watch) => this.takeSighting(watch, hasEnded(watch)));
    return [...sightings, ...news.map((one) => this.markIfWatched(conversationId, one))];
  }

  dispose(): void {
    this.removeAllListeners();
    for (const watch of this.watches) this.remove(watch);
  }

  private of(conversationId: string): Watch[] {
    return [...this.watches].filter((watch) => watch.conversationId === conversationId);
  }

  private findForEnd(conversationId: string, { id }: Pick<Command, "id">): Watch | undefined {
    return this.of(conversationId).find((watch) => "command" in watch && watch.command.id === id);
  }

  private isFull(conversationId: string): boolean {
    return this.of(conversationId).filter(({ isAskedFor }) => isAskedFor).length >= MAX_WATCHES;
  }

  /** What the agent's running command has printed since its last result. The pattern may have come in between. */
  private unreadIn(target: Target, conversationId: string): string {
    const command = target.terminal.agentCommand;
    const told = command && this.deps.told.of(command);
    if (!command || !told || ("grant" in target && told.conversationId !== conversationId)) return "";
    return command.output.slice(told.output.offset, command.output.length);
  }

  private add(watch: Watch): void {
    this.watches.add(watch);
    this.timer ??= setInterval(() => this.look(), POLL_MS).unref();
    this.emit("change");
  }

  private remove(watch: Watch): void {
    this.watches.delete(watch);
    if ("lookout" in watch) watch.lookout.close();
    if (this.watches.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
    }
    this.emit("change");
  }

  private drop(watch: Watch): void {
    this.remove(watch);
    if ("command" in watch && watch.command.owner === "person")
      this.deps.unattended.attend(watch.conversationId, watch.command);
  }

  private lapse(watch: Watch, why: Lapse): void {
    const { conversationId, target } = watch;
    this.drop(watch);
    const until = "until" in watch ? watch.until : undefined;
    if (watch.isAskedFor) this.emit("lapsed", conversationId, { terminal: target.id, until }, why);
  }

  private look(): void {
    for (const watch of this.watches) {
      this.review(watch);
      if (this.watches.has(watch) && "lookout" in watch && watch.lookout.isSettled)
        this.emit("news", watch.conversationId);
    }
  }

  /** Ends a watch that may not go on, and else has it look at what is new. */
  private review(watch: Watch): void {
    const { settings } = this.deps;
    const { target } = watch;
    const isUnreadable = "grant" in target ? target.grant.revoked.aborted : objectionTo(settings, { kind: "read-own" });
    if (isUnreadable) return this.lapse(watch, "unreadable");
    if (!settings.values["codeExecution.wakeAgent"]) return this.lapse(watch, "waking-off");
    if (!("lookout" in watch)) return;
    const { hasExited } = target.terminal;
    watch.lookout.look(hasExited);
    if (hasExited && !watch.lookout.hasFound) this.lapse(watch, "terminal-ended");
  }

  /** During a password prompt it waits, since no text of that terminal is given then. */
  private takeSighting(watch: Watch, isComplete: boolean): CommandNews[] {
    if (!("lookout" in watch)) return [];
    const { target, until, lookout } = watch;
    const isReady = lookout.isSettled || (isComplete && lookout.hasFound);
    const sighting = isReady && !target.terminal.lookForHiddenInput() && lookout.describe();
    if (!sighting) return [];
    this.remove(watch);
    if ("grant" in target && sighting.tail) this.deps.indicators.showRead(target.terminal);
    const noEnd = { command: "", exitCode: null, endedWithShell: false };
    return [{ ...placeOf(target), ...sighting, ...noEnd, until, tabName: target.name, wakes: true }];
  }

  private markIfWatched(conversationId: string, news: CommandNews): CommandNews {
    const watch = news.event === "ended" && this.findForEnd(conversationId, { id: news.commandId });
    if (!watch) return news;
    this.remove(watch);
    return watch.isAskedFor || !news.endedByPerson ? { ...news, wakes: true } : news;
  }
}
