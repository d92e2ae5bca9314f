import { setTimeout as delay } from "node:timers/promises";
import { type Bench, medians, type Row, repeat, tandemRow } from "../measure.ts";
import { withTerminal } from "../subjects/subject.ts";
import { addTab, tandem } from "../subjects/tandem.ts";
import { treeCpuMs } from "../usage.ts";

const TERMINALS = 10;
const SETTLE_MS = 10_000;

export async function idle({ browser, runs, quick }: Bench): Promise<Row[]> {
  // Each of the browser's processes tidies its heap once, some 30 s after its last work. A short watch may be all that.
  const watchMs = quick ? 5000 : 90_000;
  const session = await browser.newBrowserCDPSession();
  const browserCpuMs = async (): Promise<number> =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
  const { host, total } = await medians(runs, () =>
    withTerminal(browser, tandem, async (terminal, pid) => {
      await repeat(TERMINALS - 1, () => addTab(terminal));
      await delay(SETTLE_MS);
      const [hostBefore, browserBefore] = [treeCpuMs(pid), await browserCpuMs()];
      await delay(watchMs);
      const [hostMs, browserMs] = [treeCpuMs(pid) - hostBefore, (await browserCpuMs()) - browserBefore];
      return { host: (100 * hostMs) / watchMs, total: (100 * (hostMs + browserMs)) / watchMs };
    }),
  );
  return [
    tandemRow("CPU with ten idle terminals: host and shells", "%", host, 1),
    tandemRow("The same with the whole browser", "%", total, 1),
  ];
}
