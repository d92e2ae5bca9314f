import { setTimeout as delay } from "node:timers/promises";
import type { CDPSession } from "playwright-core";
import { type Bench, medians, type Row, repeat, tandemRow } from "../measure.ts";
import { withTerminal } from "../subjects/subject.ts";
import { addTab, tandem } from "../subjects/tandem.ts";
import { treeCpuMs } from "../usage.ts";

const TERMINALS = 10;
const SETTLE_MS = 10_000;
/** Each of the browser's processes tidies its heap once, some 30 s after its last work. A short watch is mostly that. */
const WATCH_MS = 90_000;
const OPENING_MS = 20_000;

/** Returns a function that gives the browser's CPU time since now. By process, so that one that ends takes nothing off. */
async function watchBrowser(session: CDPSession): Promise<() => Promise<number>> {
  const read = async (): Promise<[number, number][]> =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.map(({ id, cpuTime }) => [id, cpuTime * 1000]);
  const before = new Map(await read());
  return async () => (await read()).reduce((sum, [id, cpuMs]) => sum + cpuMs - (before.get(id) ?? 0), 0);
}

export async function idle({ browser, runs, quick }: Bench): Promise<Row[]> {
  const [openingMs, watchMs] = quick ? [2000, 5000] : [OPENING_MS, WATCH_MS];
  const session = await browser.newBrowserCDPSession();
  const { host, total, opening } = await medians(runs, () =>
    withTerminal(browser, tandem, async (terminal, pid) => {
      await repeat(TERMINALS - 1, () => addTab(terminal));
      await delay(SETTLE_MS);
      const [hostBefore, browserMs] = [treeCpuMs(pid), await watchBrowser(session)];
      const hostMs = (): number => treeCpuMs(pid) - hostBefore;
      await delay(openingMs);
      const opening = (100 * (hostMs() + (await browserMs()))) / openingMs;
      await delay(watchMs - openingMs);
      return { opening, host: (100 * hostMs()) / watchMs, total: (100 * (hostMs() + (await browserMs()))) / watchMs };
    }),
  );
  return [
    tandemRow("CPU with ten idle terminals: host and shells", "%", host, 1),
    tandemRow("The same with the whole browser", "%", total, 1),
    tandemRow(`The same in the first ${openingMs / 1000} s of that watch`, "%", opening),
  ];
}
