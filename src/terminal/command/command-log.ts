import type { AgentCommand } from "./command.ts";
import { KEPT_CHARS } from "./output.ts";

const MAX_COMMANDS = 200;
const MAX_TOTAL_CHARS = 4 * KEPT_CHARS;

/** The agent's latest commands in one terminal, kept so that it can page through their output. */
export class CommandHistory {
  private readonly commands: AgentCommand[] = [];

  get latest(): AgentCommand | undefined {
    return this.commands.at(-1);
  }

  /** The command whose output is being captured, which may be the person's. */
  get followed(): AgentCommand | undefined {
    return this.latest?.isFinished ? undefined : this.latest;
  }

  /** The agent's own command that has not finished, if there is one. */
  get current(): AgentCommand | undefined {
    return this.followed?.isPersons ? undefined : this.followed;
  }

  add(command: AgentCommand): void {
    let total = this.commands.reduce((sum, { output }) => sum + output.keptChars, 0);
    while (this.commands.length >= MAX_COMMANDS || total > MAX_TOTAL_CHARS) {
      total -= this.commands.shift()?.output.keptChars ?? total;
    }
    this.commands.push(command);
  }

  /** Takes over the commands of an inner shell that has ended. */
  adopt(inner: CommandHistory): void {
    const unfinished = this.followed ? this.commands.splice(-1) : [];
    for (const command of [...inner.commands, ...unfinished]) this.add(command);
  }

  find(id: string): AgentCommand | undefined {
    return this.commands.find((command) => command.id === id);
  }
}
