import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Browser } from "playwright-core";
import type { CommandResult } from "../../src/protocol/results.ts";
import { newPage } from "../browser.ts";
import { type Bench, median, medians, type Row, ratio, repeat, tandemRow } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, CLI, startTandem } from "../subjects/tandem.ts";
import { TerminalPage } from "../terminal-page.ts";

const WARM_UP_CALLS = 20;
/** Long enough for the window to draw each call by itself. */
const APART_MS = 100;

/** In a process of its own: forking takes longer the larger the parent is, and the benchmark is large. */
async function timeSpawn(scratch: Scratch, count: number): Promise<number> {
  const script = `
    const times = [];
    for (let index = 0; index < ${WARM_UP_CALLS + count}; index++) {
      const began = performance.now();
      await new Promise((resolve) => child_process.spawn("bash", ["-c", "true"]).on("close", resolve));
      times.push(performance.now() - began);
    }
    console.log(JSON.stringify(times.slice(${WARM_UP_CALLS})));`;
  const child = scratch.start(process.execPath, ["-e", `(async () => {${script}})()`]);
  return median(JSON.parse(await child.printed(/\[.*\]/)));
}

type TimeCall = (command?: string) => Promise<{ ms: number; result: CommandResult }>;

/** Resolves to a function that times one command. The default settings refuse it unless the shell is sandboxed. */
export async function connect(scratch: Scratch, flags: string[], warmUpCalls = WARM_UP_CALLS): Promise<TimeCall> {
  const client = new Client({ name: "benchmark", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp", ...flags], env: scratch.env, cwd: scratch.project };
  await client.connect(new StdioClientTransport(server));
  scratch.defer(() => client.close());
  const timeCall: TimeCall = async (command = "true") => {
    const began = performance.now();
    const { structuredContent } = await client.callTool({ name: "shell_execute", arguments: { command } });
    const ms = performance.now() - began;
    const result = structuredContent as CommandResult;
    if (result.exit_code !== 0) throw new Error(`The command did not run: ${JSON.stringify(result)}`);
    return { ms, result };
  };
  await repeat(warmUpCalls, () => timeCall());
  return timeCall;
}

async function medianCall(timeCall: TimeCall, count: number, gapMs = 0): Promise<number> {
  const calls = await repeat(count, () => (gapMs ? delay(gapMs).then(() => timeCall()) : timeCall()));
  return median(calls.map(({ ms }) => ms));
}

async function timeInApp(browser: Browser, scratch: Scratch, count: number, gapMs = 0): Promise<number> {
  const { link } = await startTandem(scratch);
  const timeCall = await connect(scratch, []);
  // The window opens on the latest conversation, which is now the client's.
  const page = await newPage(browser, scratch);
  await page.goto(link);
  await awaitWindow(page);
  await page.keyboard.press("Control+j");
  await (await TerminalPage.find(page)).shows(/\$ true\n\$$/);
  return medianCall(timeCall, count, gapMs);
}

export async function agent({ browser, runs, quick }: Bench): Promise<Row[]> {
  const count = quick ? 50 : 200;
  const times = await medians(runs, async () => ({
    spawn: await Scratch.use((scratch) => timeSpawn(scratch, count)),
    headless: await Scratch.use(async (scratch) => medianCall(await connect(scratch, ["--headless"]), count)),
    inApp: await Scratch.use((scratch) => timeInApp(browser, scratch, count)),
    inAppApart: await Scratch.use((scratch) => timeInApp(browser, scratch, count / 2, APART_MS)),
  }));
  return [
    {
      ...tandemRow("The agent's `true`, over `tandem mcp --headless`", "ms", times.headless),
      targets: [ratio(times.headless, "≤", 3, times.spawn, `spawning bash, ${times.spawn.toFixed(2)} ms`)],
    },
    tandemRow("The agent's `true`, over `tandem mcp` with the window watching", "ms", times.inApp),
    tandemRow(`The same, with calls ${APART_MS} ms apart`, "ms", times.inAppApart),
  ];
}
