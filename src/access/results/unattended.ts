import { EventEmitter } from "node:events";
import type { CommandNews } from "../../protocol/command-news.ts";
import type { AgentCommand } from "../../terminal/command/command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { type AccessParts, mayExecute, newMasker } from "../deps.ts";
import type { Target } from "../targets.ts";

const POLL_MS = 500;
/** How many looks in a row must find a command silent and reading. */
const WAITING_LOOKS = 3;
/** Bounds the rows for a prompt that keeps changing. */
const MAX_QUESTIONS = 10;
const TAIL_LINES = 20;
const TAIL_CHARS = 2000;
const COMMAND_CHARS = 300;
const PROMPT_END = /[:?>\])$#›：]\s*$/;

interface Watch {
  conversationId: string;
  target: Target;
  /** The agent knows that it waits. */
  isKnownToWait: boolean;
  /** Those that the conversation has shown. */
  shownQuestions: Set<string>;
  question: string;
  quietLooks: number;
  outputChars: number;
}

/** A server that takes single keys reads its terminal all the time. It shows no prompt, though. */
function isAsking({ foreground, screen }: Terminal): boolean {
  if (foreground.isAtHiddenInput) return foreground.awaitsInput || foreground.showsPrompt;
  return foreground.isReadingLine || (PROMPT_END.test(screen.lineBeforeCursor()) && foreground.awaitsInput);
}

/** The agent's commands that run on after their calls have returned. "news" says that `take` may have something. */
export class Unattended extends EventEmitter<{ news: [conversationId: string] }> {
  private readonly watches = new Map<AgentCommand, Watch>();
  /** A call that follows one of these again, and is cancelled, must not have its end announced again. */
  private readonly announcedEnds = new WeakSet<AgentCommand>();
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(private readonly parts: AccessParts) {
    super();
  }

  /** Call when a call stops following a command. */
  watch(conversationId: string, target: Target, command: AgentCommand): void {
    this.forget(command);
    if (command.endWasReported || this.announcedEnds.has(command) || command.isPersons || this.isDisposed) return;
    const isKnownToWait = command.wasReported && !command.isFinished && isAsking(target.terminal);
    const outputChars = command.output.length;
    this.watches.set(command, {
      conversationId,
      target,
      isKnownToWait,
      shownQuestions: new Set(),
      question: "",
      quietLooks: 0,
      outputChars,
    });
    this.timer ??= setInterval(() => this.look(), POLL_MS).unref();
  }

  /** What has become of this conversation's commands that its agent does not know. Each thing is given once. */
  take(conversationId: string): CommandNews[] {
    return [...this.watches].flatMap(([command, watch]) => {
      if (watch.conversationId !== conversationId || !this.isWorthWatching(command, watch)) return [];
      if (!this.hasNews(command, watch)) return [];
      if (command.isFinished) {
        this.announcedEnds.add(command);
        this.forget(command);
      }
      watch.shownQuestions.add(watch.question);
      return this.describe(command, watch.target);
    });
  }

  dispose(): void {
    this.isDisposed = true;
    this.watches.clear();
    clearInterval(this.timer);
  }

  private forget(command: AgentCommand): void {
    const watch = this.watches.get(command);
    this.watches.delete(command);
    if (watch) this.parts.signs.showAsking(watch.target.terminal, false);
  }

  private isWorthWatching(command: AgentCommand, { target }: Watch): boolean {
    return !command.endWasReported && !("grant" in target && target.grant.revoked.aborted);
  }

  private hasNews(command: AgentCommand, watch: Watch): boolean {
    const isKnown = watch.isKnownToWait || watch.shownQuestions.has(watch.question);
    return command.isFinished || (watch.quietLooks >= WAITING_LOOKS && !isKnown);
  }

  private look(): void {
    for (const [command, watch] of this.watches) {
      if (!this.isWorthWatching(command, watch) || (command.isFinished && this.listenerCount("news") === 0)) {
        this.forget(command);
        continue;
      }
      if (!command.isFinished) this.lookForQuestion(command, watch);
      if (this.hasNews(command, watch)) this.emit("news", watch.conversationId);
    }
    if (this.watches.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private lookForQuestion(command: AgentCommand, watch: Watch): void {
    const { terminal } = watch.target;
    const { signs } = this.parts;
    const isQuiet = command.output.length === watch.outputChars;
    const isWaiting = isQuiet && terminal.session.commands.current === command && isAsking(terminal);
    watch.outputChars = command.output.length;
    signs.showAsking(terminal, isWaiting || (signs.of(terminal).isAsking && terminal.hasPersonsDraft));
    if (watch.shownQuestions.size >= MAX_QUESTIONS) return;
    watch.quietLooks = isWaiting && !terminal.hasPersonsDraft ? watch.quietLooks + 1 : 0;
    // Some prompts count their lines.
    if (watch.quietLooks > 0) watch.question = terminal.screen.lineBeforeCursor().replace(/\d+/g, "");
    // What the person types at a question that the agent knows of is no new question.
    watch.isKnownToWait &&= isWaiting || terminal.hasPersonsDraft;
  }

  private describe(command: AgentCommand, target: Target): CommandNews {
    const { terminal } = target;
    const { output } = command;
    const masker = newMasker(this.parts);
    const isHidden = terminal.foreground.isAtHiddenInput;
    const mayRead = !isHidden && ("grant" in target || mayExecute(this.parts));
    const from = Math.max(output.newsOffset, output.length - TAIL_CHARS);
    const lines = mayRead ? masker.slice(output, from, output.length).trimEnd().split("\n") : [];
    const tail = lines.slice(-TAIL_LINES).join("\n");
    if (tail && "grant" in target) this.parts.signs.showRead(terminal);
    return {
      event: command.isFinished ? "ended" : isHidden ? "hidden-input" : "waiting",
      terminal: target.id,
      terminalId: terminal.id,
      place: "grant" in target ? "shared" : target.id === terminal.id ? "background" : "own",
      commandId: command.id,
      command: masker.slice(command.text, 0, COMMAND_CHARS),
      exitCode: command.exitCode ?? null,
      endedWithShell: command.endedShell,
      tail,
      ...masker.tally,
    };
  }
}
