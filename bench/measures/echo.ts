import { setTimeout as delay } from "node:timers/promises";
import { type Bench, median, medians, type Row, ratio, repeat } from "../measure.ts";
import { type Subject, withTerminal } from "../subjects/subject.ts";
import { addTab, tandem } from "../subjects/tandem.ts";
import type { TerminalPage } from "../terminal-page.ts";

export const KEYS_PER_LINE = 50;
const KEYS_PER_TURN = 10;
const PAUSE_MS = 40;
const FRAME_MS = 1000 / 60;

type Typist = { name: string; terminal: TerminalPage };

export async function timeKey(terminal: TerminalPage, column: number): Promise<number> {
  // The pauses spread the keys evenly over a frame. In step with the frames they would all be early or all late.
  await delay(PAUSE_MS + (FRAME_MS * column) / KEYS_PER_LINE);
  const elapsedMs = await terminal.timeKey("x", new RegExp(`\\$ x{${column + 1}}$`));
  if (column === KEYS_PER_LINE - 1) await terminal.timeKey("Control+u", /\$$/);
  return elapsedMs;
}

/** A virtual machine's speed can halve from one second to the next, which dwarfs the target's margin. So turns are short. */
async function typeInTurns(typists: Typist[], { quick }: Bench): Promise<Record<string, number>> {
  const all = typists.map((typist) => ({ ...typist, times: [] as number[] }));
  for (let typed = 0; typed < KEYS_PER_LINE * (quick ? 1 : 6); typed += KEYS_PER_TURN) {
    for (const { terminal, times } of all)
      times.push(...(await repeat(KEYS_PER_TURN, (index) => timeKey(terminal, (typed + index) % KEYS_PER_LINE))));
  }
  for (const { name, times } of all) console.error(`  ${name}: ${median(times).toFixed(1)}`);
  return Object.fromEntries(all.map(({ name, times }) => [name, median(times)]));
}

function openAndType(bench: Bench, [next, ...rest]: Subject[], open: Typist[] = []): Promise<Record<string, number>> {
  if (!next) return typeInTurns(open, bench);
  return withTerminal(bench.browser, next, (terminal) =>
    openAndType(bench, rest, [...open, { name: next.name, terminal }]),
  );
}

export async function echo(bench: Bench): Promise<Row[]> {
  const calm = await medians(bench.runs, () => openAndType(bench, bench.subjects));
  const flooded = await medians(bench.runs, () =>
    withTerminal(bench.browser, tandem, async (terminal) => {
      await terminal.run("yes", /y\ny\ny/);
      await addTab(terminal);
      const figures = await typeInTurns([{ name: tandem.name, terminal }], bench);
      // Had the flood ended, this would have been the calm figure again.
      await terminal.page.getByRole("tab", { name: /^yes/ }).waitFor();
      return figures;
    }),
  );
  return [
    { label: "Key echo", unit: "ms", figures: calm, targets: [ratio(calm.Tandem, "≤", 1.1, calm.ttyd, "ttyd")] },
    {
      label: "Key echo while another tab floods",
      unit: "ms",
      figures: flooded,
      targets: [ratio(flooded.Tandem, "≤", 2, calm.ttyd, "ttyd's calm echo")],
    },
  ];
}
