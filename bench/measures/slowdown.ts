import { spawn } from "@lydell/node-pty";
import { Log } from "../log.ts";
import { type Bench, medians, type Row, ratio, tandemRow } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { withTerminal } from "../subjects/subject.ts";
import { tandem } from "../subjects/tandem.ts";
import { TERMINAL } from "../terminal-page.ts";

const MEGABYTES = 200;
const TOOK = /took (\d+\.\d+)\s/;

/** The shell times `cat` itself, so drawing what is left of its output does not count. */
const timedCat = (log: Log): string => `TIMEFORMAT='took %R'; time cat ${log.path}`;

function rateIn(text: string, log: Log): number {
  const seconds = TOOK.exec(text)?.[1];
  if (!seconds) throw new Error(`The shell gave no time: ${text}`);
  return log.megabytes / Number(seconds);
}

function onBarePty(scratch: Scratch, log: Log): Promise<number> {
  const { cols, rows } = TERMINAL;
  // It waits for a key, since node-pty drops the last output of a program that exits.
  const shell = spawn("bash", ["-c", `${timedCat(log)}; read`], { cols, rows, env: scratch.env, encoding: null });
  scratch.defer(() => shell.kill());
  let end = "";
  return new Promise((resolve) => {
    shell.onData((bytes) => {
      end = end.slice(-32) + bytes.slice(-32).toString();
      if (TOOK.test(end)) resolve(rateIn(end, log));
    });
  });
}

export function slowdown({ browser, runs }: Bench): Promise<Row[]> {
  return Scratch.use(async (logs) => {
    const log = new Log(logs, "plain", MEGABYTES);
    const { bare, shown } = await medians(runs, async () => ({
      bare: await Scratch.use((scratch) => onBarePty(scratch, log)),
      shown: await withTerminal(browser, tandem, async (terminal) => {
        await terminal.run(timedCat(log), /took [\d.]+\n\$$/);
        return rateIn((await terminal.rows()).join("\n"), log);
      }),
    }));
    const targets = [ratio(shown, "≥", 0.5, bare, `a pty that is only drained, ${bare.toFixed(1)} MB/s`)];
    return [{ ...tandemRow(`\`cat\` of ${MEGABYTES} MB, until it exits`, "MB/s", shown), targets }];
  });
}
