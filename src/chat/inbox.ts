import { untrusted } from "../common/untrusted.ts";
import type { CommandNews } from "../protocol/conversations.ts";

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
