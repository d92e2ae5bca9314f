import { type Bench, type Row, repeat } from "../../measure.ts";
import { costsOf, SCALE, scalingRow } from "../../scaling.ts";
import { withTerminal } from "../../subjects/subject.ts";
import { addTab, tandem } from "../../subjects/tandem.ts";
import { settledMegabytes } from "../../usage.ts";

const TERMINALS = 50;

function costOf({ browser }: Bench, count: number): Promise<{ time: number; memory: number }> {
  return withTerminal(browser, tandem, async (terminal, pid) => {
    const before = await settledMegabytes(pid);
    const began = performance.now();
    await repeat(count, async () => {
      await addTab(terminal);
      await terminal.run("seq 1000", /\n1000\n\$$/);
    });
    return { time: performance.now() - began, memory: (await settledMegabytes(pid)) - before };
  });
}

export async function scaleTerminals(bench: Bench): Promise<Row[]> {
  const sizes = { small: TERMINALS / SCALE, large: TERMINALS };
  const { small, large } = await costsOf(bench.runs, sizes, (count) => costOf(bench, count));
  return [
    scalingRow(`${TERMINALS} terminals: opening each and running a command`, "ms", small.time, large.time),
    scalingRow(`${TERMINALS} terminals: host memory added`, "MB", small.memory, large.memory),
  ];
}
