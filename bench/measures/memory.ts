import { type Bench, medians, type Row, repeat, tandemRow } from "../measure.ts";
import { withTerminal } from "../subjects/subject.ts";
import { addTab, tandem } from "../subjects/tandem.ts";
import { TERMINAL } from "../terminal-page.ts";
import { settledMegabytes } from "../usage.ts";

const FULL_TERMINALS = 5;

export async function memory({ browser, runs }: Bench): Promise<Row[]> {
  const lines = TERMINAL.scrollback + TERMINAL.rows;
  const { one, perScrollback } = await medians(runs, () =>
    withTerminal(browser, tandem, async (terminal, pid) => {
      const before = await settledMegabytes(pid);
      await repeat(FULL_TERMINALS, async () => {
        await addTab(terminal);
        await terminal.run(`seq -f %0${TERMINAL.cols}g ${lines}`, new RegExp(`0${lines}\\n\\$$`));
      });
      return { one: before, perScrollback: ((await settledMegabytes(pid)) - before) / FULL_TERMINALS };
    }),
  );
  return [
    tandemRow("Host memory with one terminal", "MB", one, 150),
    tandemRow("Host memory per full scrollback", "MB", perScrollback),
  ];
}
