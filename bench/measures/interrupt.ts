import { setTimeout as delay } from "node:timers/promises";
import { type Bench, compare, type Row, ratio } from "../measure.ts";
import { withTerminal } from "../subjects/subject.ts";
import { AT_PROMPT } from "../terminal-page.ts";

/** Long enough to fill every buffer on the way. */
const FLOOD_MS = 2000;

export async function interrupt(bench: Bench): Promise<Row[]> {
  const figures = await compare(bench, (subject) =>
    withTerminal(bench.browser, subject, async (terminal) => {
      await terminal.run("yes", /y\ny\ny/);
      await delay(FLOOD_MS);
      return terminal.timeKey("Control+c", AT_PROMPT);
    }),
  );
  const targets = [ratio(figures.Tandem, "≤", 1 / 5, figures["VS Code"], "VS Code")];
  return [{ label: "Ctrl+C during `yes`, until the prompt", unit: "ms", figures, targets }];
}
