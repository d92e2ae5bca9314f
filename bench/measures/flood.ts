import { Log } from "../log.ts";
import { type Bench, compare, median, type Row, ratio } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { withTerminal } from "../subjects/subject.ts";

export const LOG_MEGABYTES = 20;
/** Reading every page of the scrollback takes a frame each, so only a full benchmark's first run does. */
export const SAMPLED_PAGE_STRIDE = 25;

export function flood(bench: Bench): Promise<Row[]> {
  return Scratch.use(async (scratch) => {
    const rows: Row[] = [];
    for (const kind of ["plain", "coloured"] as const) {
      const log = new Log(scratch, kind, LOG_MEGABYTES);
      const remarks: Row["remarks"] = {};
      const scrollable: Record<string, number[]> = {};
      const figures = await compare(bench, (subject, run) =>
        withTerminal(bench.browser, subject, async (terminal) => {
          const elapsedMs = await log.cat(terminal);
          const scrollableMs = await terminal.timeFirstPageUp();
          scrollable[subject.name] = [...(scrollable[subject.name] ?? []), log.megabytes / (scrollableMs / 1000)];
          const fault = await log.findScrollbackFault(terminal, run === 0 && !bench.quick ? 1 : SAMPLED_PAGE_STRIDE);
          if (fault) {
            console.error(`  ${subject.name}: ${fault}`);
            remarks[subject.name] = "scrollback wrong";
          }
          return log.megabytes / (elapsedMs / 1000);
        }),
      );
      const targets = [
        ratio(figures.Tandem, "≥", 4, figures["VS Code"], "VS Code"),
        ratio(figures.Tandem, "≥", 1.5, figures.ttyd, "ttyd"),
        { text: "scrollback right", holds: remarks.Tandem === undefined },
      ];
      rows.push({ label: `\`cat\` of ${LOG_MEGABYTES} MB, ${kind}`, unit: "MB/s", figures, remarks, targets });
      // Tandem sends the scrollback after the flood, and the peers within it.
      const withScrollback = Object.fromEntries(Object.entries(scrollable).map(([name, all]) => [name, median(all)]));
      rows.push({
        label: "The same, until it scrolls back",
        unit: "MB/s",
        figures: withScrollback,
        targets: [
          ratio(withScrollback.Tandem, "≥", 8, withScrollback["VS Code"], "VS Code"),
          ratio(withScrollback.Tandem, "≥", 2, withScrollback.ttyd, "ttyd"),
        ],
      });
    }
    return rows;
  });
}
