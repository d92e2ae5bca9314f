import { setTimeout as delay } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { newPage } from "../browser.ts";
import { type Bench, median, medians, type Row, repeat, tandemRow } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, startTandem } from "../subjects/tandem.ts";
import { TerminalPage } from "../terminal-page.ts";
import { connect } from "./agent.ts";

const TWO_FRAMES_MS = 33.4;
const APART_MS = 300;
/** In a burst, these come just before each command that prints. */
const BURST_CALLS = 5;
/** It prints the time and runs on for a moment, since a finished command's row folds. */
const COMMAND = 'echo "printed at $EPOCHREALTIME"; sleep 0.15';

/** Runs in the page. By each printed time: how much later the frame that first held it in the chat was painted. */
function watchRows(): Map<string, number> {
  const delays = new Map<string, number>();
  const { port1, port2 } = new MessageChannel();
  let inFrame: string[] = [];
  // A task posted from an animation frame runs after that frame's paint.
  port1.onmessage = () => {
    const now = performance.timeOrigin + performance.now();
    for (const time of inFrame) if (!delays.has(time)) delays.set(time, now - Number(time) * 1000);
  };
  // A size is reported after all of a frame's callbacks, so the rows are then as they will be painted.
  const ruler = document.body.appendChild(document.createElement("div"));
  ruler.style.position = "fixed";
  new ResizeObserver(() => {
    const last = [...document.querySelectorAll(".tool-output")].slice(-2).map((output) => output.textContent);
    inFrame = last.join().match(/(?<=printed at )\d+\.\d{6}/g) ?? [];
    port2.postMessage(null);
  }).observe(ruler);
  const tick = (): void => {
    ruler.style.width = ruler.style.width === "1px" ? "2px" : "1px";
    requestAnimationFrame(tick);
  };
  tick();
  return delays;
}

async function timeRows(browser: Browser, scratch: Scratch, count: number, isBurst: boolean): Promise<number> {
  const { link } = await startTandem(scratch);
  const timeCall = await connect(scratch, [], 3);
  // The window opens on the latest conversation, which is now the client's.
  const page = await newPage(browser, scratch);
  await page.goto(link);
  await awaitWindow(page);
  await page.keyboard.press("Control+j");
  await TerminalPage.find(page);
  const watch = await page.evaluateHandle(watchRows);
  await repeat(count, async () => {
    await (isBurst ? repeat(BURST_CALLS, () => timeCall()) : delay(APART_MS));
    await timeCall(COMMAND);
  });
  const delays = await watch.evaluate((found) => [...found.values()]);
  // One that was never drawn counts as the slowest.
  return median(Array.from({ length: count }, (_, index) => delays[index] ?? Number.POSITIVE_INFINITY));
}

export async function firstOutput({ browser, runs, quick }: Bench): Promise<Row[]> {
  const count = quick ? 10 : 30;
  const { apart, burst } = await medians(runs, async () => ({
    apart: await Scratch.use((scratch) => timeRows(browser, scratch, count, false)),
    burst: await Scratch.use((scratch) => timeRows(browser, scratch, count, true)),
  }));
  return [
    tandemRow("A command's first output, from the pty to its row in the chat", "ms", apart, TWO_FRAMES_MS),
    tandemRow("The same, in a burst of calls", "ms", burst, TWO_FRAMES_MS),
  ];
}
