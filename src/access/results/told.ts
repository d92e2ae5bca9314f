import type { AgentShell } from "../../dock/agent-shells/agent-shells.ts";
import type { Command, OutputCursor } from "../../terminal/terminal.ts";

export interface ToldOfCommand {
  /** In a shared tab, the conversation whose agent last typed for it or waits on it. */
  conversationId?: string;
  /** How much of its output the agent has had. */
  readonly output: OutputCursor;
  hadResult: boolean;
  /** How the agent learnt of its end. A result may still follow the news, and then has the rest of the output. */
  end?: "news" | "result";
  /** Its last result found it waiting for input, and it has not gone on since. */
  knowsItWaits: boolean;
  /** Those that have been announced as news since that result. */
  questions: Set<string>;
}

interface ToldOfShell {
  remarksTold: number;
  /** Commands that ended unnoticed before the next one was typed. */
  overtaken: Command[];
  ofLostFolder: boolean;
}

function entryFor<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

/** What agents have been told of their commands and shells. Results, news and snapshots all go by it, so none repeats another. */
export class Told {
  private readonly commands = new WeakMap<Command, Map<string, ToldOfCommand>>();
  private readonly shells = new WeakMap<AgentShell, ToldOfShell>();

  /** Several conversations can wait on a command of the person's, and each is told all of it. */
  of(command: Command, conversationId = ""): ToldOfCommand {
    const readers = entryFor(this.commands, command, () => new Map<string, ToldOfCommand>());
    return entryFor(readers, command.owner === "person" ? conversationId : "", () => ({
      output: command.newCursor(),
      hadResult: false,
      knowsItWaits: false,
      questions: new Set(),
    }));
  }

  /** Call when another command has been typed after this one. */
  noteOvertaken(shell: AgentShell, command: Command): void {
    if (this.of(command).end !== "result") this.ofShell(shell).overtaken.push(command);
  }

  /** What the agent has yet to hear about this shell. Each thing is given once. */
  takeRemarks(shell: AgentShell): string[] {
    const told = this.ofShell(shell);
    const remarks = shell.remarks.slice(told.remarksTold);
    told.remarksTold = shell.remarks.length;
    for (const { id, exitCode } of told.overtaken.splice(0))
      remarks.push(
        `Your earlier command (command_id "${id}") ended with exit code ${exitCode}; terminal_read with that id has its output.`,
      );
    return remarks;
  }

  takeLostFolder(shell: AgentShell): string | undefined {
    const told = this.ofShell(shell);
    const folder = told.ofLostFolder ? undefined : shell.lostFolder;
    told.ofLostFolder = true;
    return folder;
  }

  private ofShell(shell: AgentShell): ToldOfShell {
    return entryFor(this.shells, shell, () => ({ remarksTold: 0, overtaken: [], ofLostFolder: false }));
  }
}
