import { EventEmitter } from "node:events";
import { coloursField, joinColoured, sliceColoured } from "../../common/colours.ts";
import type { CommandNews } from "../../protocol/conversations.ts";
import type { Command } from "../../terminal/terminal.ts";
import { objectionTo } from "../decide.ts";
import { type AccessDeps, newMasker } from "../deps.ts";
import type { Target } from "../targets.ts";
import type { ToldOfCommand } from "./told.ts";

const POLL_MS = 500;
/** How many looks in a row must find a command silent and reading. */
const WAITING_LOOKS = 3;
/** Bounds the rows for a prompt that keeps changing. */
const MAX_QUESTIONS = 10;
const TAIL_LINES = 40;
const TAIL_CHARS = 4000;
const COMMAND_CHARS = 300;

interface Entry {
  command: Command;
  conversationId: string;
  target: Target;
  told: ToldOfCommand;
  question: string;
  quietLooks: number;
  outputChars: number;
}

export function placeOf(target: Target): Pick<CommandNews, "terminal" | "terminalId" | "place"> {
  const terminalId = target.terminal.id;
  const place = "grant" in target ? "shared" : target.id === terminalId ? "background" : "own";
  return { terminal: target.id, terminalId, place };
}

/** Commands that run on after the agent's calls have returned. "news" says that `take` may have something. */
export class Unattended extends EventEmitter<{ news: [conversationId: string] }> {
  private readonly entries = new Map<ToldOfCommand, Entry>();
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(private readonly deps: Pick<AccessDeps, "settings" | "indicators" | "told">) {
    super();
  }

  /** Call when a call stops following a command. */
  watch(conversationId: string, target: Target, command: Command): void {
    const told = this.deps.told.of(command, conversationId);
    this.forget(told);
    if (told.end || this.isDisposed) return;
    told.knowsItWaits = told.hadResult && !command.hasEnded && target.terminal.lookForQuestion();
    told.questions.clear();
    const outputChars = command.output.length;
    this.entries.set(told, { command, conversationId, target, told, question: "", quietLooks: 0, outputChars });
    this.timer ??= setInterval(() => this.look(), POLL_MS).unref();
  }

  /** Call when a call begins to follow a command, whose result then says what becomes of it. */
  attend(conversationId: string, command: Command): void {
    this.forget(this.deps.told.of(command, conversationId));
  }

  /** What has become of this conversation's commands that its agent does not know. Each thing is given once. */
  take(
    conversationId: string,
    { endsOnly = false, isHeld = (_command: Command): boolean => false } = {},
  ): CommandNews[] {
    return [...this.entries.values()].flatMap((entry) => {
      const { command, told } = entry;
      if (entry.conversationId !== conversationId || !this.isWorthWatching(entry)) return [];
      if ((endsOnly ? !command.hasEnded : !this.hasNews(entry)) || isHeld(command)) return [];
      if (command.hasEnded) {
        told.end = "news";
        this.forget(told);
      }
      told.questions.add(entry.question);
      return this.describe(entry);
    });
  }

  dispose(): void {
    this.isDisposed = true;
    this.entries.clear();
    clearInterval(this.timer);
  }

  private forget(told: ToldOfCommand): void {
    const entry = this.entries.get(told);
    this.entries.delete(told);
    if (entry?.command.owner === "agent") this.deps.indicators.showAsking(entry.target.terminal, false);
  }

  private isWorthWatching({ target, told }: Entry): boolean {
    return !told.end && !("grant" in target && target.grant.revoked.aborted);
  }

  private hasNews({ command, told, question, quietLooks }: Entry): boolean {
    const isKnown = told.knowsItWaits || told.questions.has(question);
    return command.hasEnded || (quietLooks >= WAITING_LOOKS && !isKnown);
  }

  private look(): void {
    for (const entry of this.entries.values()) {
      const { command } = entry;
      if (!this.isWorthWatching(entry) || (command.hasEnded && this.listenerCount("news") === 0)) {
        this.forget(entry.told);
        continue;
      }
      if (!command.hasEnded && command.owner === "agent") this.lookForQuestion(entry);
      if (this.hasNews(entry)) this.emit("news", entry.conversationId);
    }
    if (this.entries.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private lookForQuestion(entry: Entry): void {
    const { command } = entry;
    const { terminal } = entry.target;
    const { indicators } = this.deps;
    const isQuiet = command.output.length === entry.outputChars;
    const isWaiting = isQuiet && terminal.agentCommand === command && terminal.lookForQuestion();
    const isAnswering = terminal.personsLine !== "none";
    entry.outputChars = command.output.length;
    indicators.showAsking(terminal, isWaiting || (indicators.of(terminal).isAsking && isAnswering));
    if (entry.told.questions.size >= MAX_QUESTIONS) return;
    entry.quietLooks = isWaiting && !isAnswering ? entry.quietLooks + 1 : 0;
    // Some prompts count their lines.
    if (entry.quietLooks > 0) entry.question = terminal.lineBeforeCursor().replace(/\d+/g, "");
    // What the person types at a question that the agent knows of is no new question.
    entry.told.knowsItWaits &&= isWaiting || isAnswering;
  }

  private describe({ command, target, told }: Entry): CommandNews {
    const { terminal } = target;
    const { output } = command;
    const masker = newMasker(this.deps);
    const isHidden = terminal.lookForHiddenInput();
    const mayRead = !isHidden && ("grant" in target || !objectionTo(this.deps.settings, { kind: "read-own" }));
    const from = Math.max(told.output.offset, output.length - TAIL_CHARS);
    const unread = mayRead ? masker.coloured(output, from, output.length) : joinColoured();
    const text = unread.text.trimEnd();
    const tail = text.split("\n").slice(-TAIL_LINES).join("\n");
    if (tail && "grant" in target) this.deps.indicators.showRead(terminal);
    return {
      event: command.hasEnded ? "ended" : isHidden ? "hidden-input" : "waiting",
      ...placeOf(target),
      commandId: command.id,
      command: masker.slice(command.text, 0, COMMAND_CHARS),
      exitCode: command.exitCode ?? null,
      endedWithShell: command.endedWithShell,
      ...(command.owner === "person" && { isPersons: true }),
      ...(command.wasEndedByPerson && { endedByPerson: true }),
      tail,
      ...coloursField(sliceColoured(unread, text.length - tail.length, text.length)),
      ...masker.tally,
    };
  }
}
