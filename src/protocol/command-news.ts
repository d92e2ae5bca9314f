import { untrusted } from "../common/untrusted.ts";

/** What became of a command of the agent's while no call was following it. */
export interface CommandNews {
  event: "ended" | "waiting" | "hidden-input";
  /** As the agent names it. */
  terminal: string;
  terminalId: string;
  place: "own" | "background" | "shared";
  commandId: string;
  command: string;
  exitCode: number | null;
  /** Its tab was closed, or its shell, sandbox or connection ended. */
  endedWithShell: boolean;
  /** The last of the output that the agent has not had. */
  tail: string;
  masked?: number;
}

export interface NewsItem extends CommandNews {
  kind: "news";
  id: string;
  /** Exactly what the model gets. */
  text: string;
}

/** The news as a model reads it. */
export function newsText(news: CommandNews): string {
  const how = news.endedWithShell ? ", because its tab was closed or its shell ended" : "";
  const events = {
    ended: `ended with exit code ${news.exitCode}${how}`,
    waiting: "began to wait for input",
    "hidden-input": "reached a hidden-input prompt, which only the person can answer",
  };
  const which = `${JSON.stringify(news.command)} (terminal "${news.terminal}", command_id "${news.commandId}")`;
  const output = news.tail ? ` Its last output:\n${untrusted(news.tail)}` : "";
  return `[From Tandem, not the person] While you were idle, your command ${which} ${events[news.event]}.${output}`;
}
