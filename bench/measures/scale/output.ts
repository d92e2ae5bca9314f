import { Log } from "../../log.ts";
import type { Bench, Row } from "../../measure.ts";
import { costsOf, SCALE, scalingRow } from "../../scaling.ts";
import { Scratch } from "../../scratch.ts";
import { withTerminal } from "../../subjects/subject.ts";
import { tandem } from "../../subjects/tandem.ts";
import { peakMegabytes, settledMegabytes } from "../../usage.ts";
import { LOG_MEGABYTES, SAMPLED_PAGE_STRIDE } from "../flood.ts";

function costOf({ browser }: Bench, log: Log): Promise<{ time: number; memory: number }> {
  return withTerminal(browser, tandem, async (terminal, pid) => {
    const before = await settledMegabytes(pid);
    const time = await log.cat(terminal);
    const fault = await log.findScrollbackFault(terminal, SAMPLED_PAGE_STRIDE);
    if (fault) throw new Error(fault);
    return { time, memory: peakMegabytes(pid) - before };
  });
}

export async function scaleOutput(bench: Bench): Promise<Row[]> {
  const megabytes = LOG_MEGABYTES * SCALE;
  const { small, large } = await Scratch.use((scratch) => {
    const logs = { small: new Log(scratch, "plain", LOG_MEGABYTES), large: new Log(scratch, "plain", megabytes) };
    return costsOf(bench.runs, logs, (log) => costOf(bench, log));
  });
  return [
    scalingRow(`${megabytes} MB of output: time`, "ms", small.time, large.time),
    scalingRow(`${megabytes} MB of output: peak host memory added`, "MB", small.memory, large.memory),
  ];
}
