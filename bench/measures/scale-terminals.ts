import { type Bench, medians, type Row, repeat } from "../measure.ts";
import { SCALE, scalingRow } from "../scaling.ts";
import { withTerminal } from "../subjects/subject.ts";
import { addTab, tandem } from "../subjects/tandem.ts";
import { settledMegabytes } from "../usage.ts";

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
  // In turns, so that a change in the machine's load falls on both sizes.
  const cost = await medians(bench.runs, async () => {
    const [small, large] = [await costOf(bench, TERMINALS / SCALE), await costOf(bench, TERMINALS)];
    return { smallTime: small.time, largeTime: large.time, smallMemory: small.memory, largeMemory: large.memory };
  });
  return [
    scalingRow(`${TERMINALS} terminals: opening each and running a command`, "ms", cost.smallTime, cost.largeTime),
    scalingRow(`${TERMINALS} terminals: host memory added`, "MB", cost.smallMemory, cost.largeMemory),
  ];
}
