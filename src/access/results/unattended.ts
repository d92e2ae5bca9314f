import { EventEmitter } from "node:events";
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
const TAIL_LINES = 20;
const TAIL_CHARS = 2000;
const COMMAND_CHARS = 300;

interface Watch {
  conversationId: string;
  target: Target;
  told: ToldOfCommand;
  question: string;
  quietLooks: number;
  outputChars: number;
}

/** The agent's commands that run on after their calls have returned. "news" says that `take` may have something. */
export class Unattended extends EventEmitter<{ news: [conversationId: string] }> {
  private readonly watches = new Map<Command, Watch>();
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(private readonly deps: Pick<AccessDeps, "settings" | "indicators" | "told">) {
    super();
  }

  /** Call when a call stops following a command. */
  watch(conversationId: string, target: Target, command: Command): void {
    this.forget(command);
    const told = this.deps.told.of(command);
    if (told.end || command.owner === "person" || this.isDisposed) return;
    told.knowsItWaits = told.hadResult && !command.hasEnded && target.terminal.lookForQuestion();
    told.questions.clear();
    this.watches.set(command, {
      conversationId,
      target,
      told,
      question: "",
      quietLooks: 0,
      outputChars: command.output.length,
    });
    this.timer ??= setInterval(() => this.look(), POLL_MS).unref();
  }

  /** What has become of this conversation's commands that its agent does not know. Each thing is given once. */
  take(conversationId: string): CommandNews[] {
    return [...this.watches].flatMap(([command, watch]) => {
      if (watch.conversationId !== conversationId || !this.isWorthWatching(watch)) return [];
      if (!this.hasNews(command, watch)) return [];
      if (command.hasEnded) {
        watch.told.end = "news";
        this.forget(command);
      }
      watch.told.questions.add(watch.question);
      return this.describe(command, watch);
    });
  }

  dispose(): void {
    this.isDisposed = true;
    this.watches.clear();
    clearInterval(this.timer);
  }

  private forget(command: Command): void {
    const watch = this.watches.get(command);
    this.watches.delete(command);
    if (watch) this.deps.indicators.showAsking(watch.target.terminal, false);
  }

  private isWorthWatching({ target, told }: Watch): boolean {
    return !told.end && !("grant" in target && target.grant.revoked.aborted);
  }

  private hasNews(command: Command, watch: Watch): boolean {
    const isKnown = watch.told.knowsItWaits || watch.told.questions.has(watch.question);
    return command.hasEnded || (watch.quietLooks >= WAITING_LOOKS && !isKnown);
  }

  private look(): void {
    for (const [command, watch] of this.watches) {
      if (!this.isWorthWatching(watch) || (command.hasEnded && this.listenerCount("news") === 0)) {
        this.forget(command);
        continue;
      }
      if (!command.hasEnded) this.lookForQuestion(command, watch);
      if (this.hasNews(command, watch)) this.emit("news", watch.conversationId);
    }
    if (this.watches.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private lookForQuestion(command: Command, watch: Watch): void {
    const { terminal } = watch.target;
    const { indicators } = this.deps;
    const isQuiet = command.output.length === watch.outputChars;
    const isWaiting = isQuiet && terminal.agentCommand === command && terminal.lookForQuestion();
    const isAnswering = terminal.personsLine !== "none";
    watch.outputChars = command.output.length;
    indicators.showAsking(terminal, isWaiting || (indicators.of(terminal).isAsking && isAnswering));
    if (watch.told.questions.size >= MAX_QUESTIONS) return;
    watch.quietLooks = isWaiting && !isAnswering ? watch.quietLooks + 1 : 0;
    // Some prompts count their lines.
    if (watch.quietLooks > 0) watch.question = terminal.lineBeforeCursor().replace(/\d+/g, "");
    // What the person types at a question that the agent knows of is no new question.
    watch.told.knowsItWaits &&= isWaiting || isAnswering;
  }

  private describe(command: Command, { target, told }: Watch): CommandNews {
    const { terminal } = target;
    const { output } = command;
    const masker = newMasker(this.deps);
    const isHidden = terminal.lookForHiddenInput();
    const mayRead = !isHidden && ("grant" in target || !objectionTo(this.deps.settings, { kind: "read-own" }));
    const from = Math.max(told.output.offset, output.length - TAIL_CHARS);
    const lines = mayRead ? masker.slice(output, from, output.length).trimEnd().split("\n") : [];
    const tail = lines.slice(-TAIL_LINES).join("\n");
    if (tail && "grant" in target) this.deps.indicators.showRead(terminal);
    return {
      event: command.hasEnded ? "ended" : isHidden ? "hidden-input" : "waiting",
      terminal: target.id,
      terminalId: terminal.id,
      place: "grant" in target ? "shared" : target.id === terminal.id ? "background" : "own",
      commandId: command.id,
      command: masker.slice(command.text, 0, COMMAND_CHARS),
      exitCode: command.exitCode ?? null,
      endedWithShell: command.endedWithShell,
      tail,
      ...masker.tally,
    };
  }
}
