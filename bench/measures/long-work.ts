import { json } from "node:stream/consumers";
import type { Page } from "playwright-core";
import type { Item } from "../../src/protocol/conversations.ts";
import { resultText } from "../../src/tools/tool.ts";
import { newPage } from "../browser.ts";
import { type Bench, percentile, type Row, ratio, repeat, tandemRow } from "../measure.ts";
import { chunk, serveModel } from "../model-server.ts";
import { costsOf, SCALE, scalingRow } from "../scaling.ts";
import { Scratch, until } from "../scratch.ts";
import { awaitWindow, pressNewTab, startTandem } from "../subjects/tandem.ts";
import { formatFigure } from "../table.ts";
import { TerminalPage } from "../terminal-page.ts";
import { ownCpuMs, settledMegabytes } from "../usage.ts";
import { KEYS_PER_LINE, timeKey } from "./echo.ts";
import { framesAfterClick, storeConversation, TITLE } from "./long-conversation.ts";

const CALLS = 1200;
const STEPS = 500;
/** A step's cost rises and falls between two summaries, so the late figure is the mean of at least one such round. */
const LATE_STEPS = 50;
const FIRST_STEPS = 10;
const OUTPUT = "ok  src/server/routes.test.ts (12 tests) 48 ms ..\n".repeat(600);
const LAST_WORDS = "All of them pass.";
const TURN_LIMIT_MS = 600_000;

function* storedTurn(calls: number): Generator<Item> {
  yield { kind: "user", id: "request", text: "Run every suite." };
  for (let index = 0; index < calls; index++) {
    const [id, output] = [`call-${index}`, `suite ${index}\n${OUTPUT}`];
    const result = { status: "finished", exit_code: 0, output, truncated: false, terminal: "agent", cwd: "/" } as const;
    const call = { id, step: id, callId: id, name: "shell_execute", input: { command: `npm test ${index}` } };
    yield { kind: "tool", ...call, outcome: { result, text: resultText(result) } };
  }
  yield { kind: "assistant", id: "reply", step: "reply", text: LAST_WORDS };
}

/** The window, with the chat in view and a prompt in the dock. */
async function openWindow({ browser }: Bench, scratch: Scratch, settings?: object): Promise<[TerminalPage, number]> {
  const page = await newPage(browser, scratch);
  const { link, pid } = await startTandem(scratch, settings);
  await page.goto(link);
  await awaitWindow(page);
  await pressNewTab(page);
  return [await TerminalPage.find(page), pid];
}

async function heapMegabytes(page: Page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  return (await session.send("Runtime.getHeapUsage")).usedSize / 1e6;
}

async function timeKeys(terminal: TerminalPage, lines: number): Promise<number[]> {
  await terminal.page.locator(".xterm-screen:visible").click();
  return repeat(lines * KEYS_PER_LINE, (index) => timeKey(terminal, index % KEYS_PER_LINE));
}

function costOfOpening(bench: Bench, calls: number): Promise<Record<"time" | "host" | "page", number>> {
  return Scratch.use(async (scratch) => {
    storeConversation(scratch, storedTurn(calls));
    const [terminal, pid] = await openWindow(bench, scratch);
    const { page } = terminal;
    const time = (await framesAfterClick(page, `nav button:has-text("${TITLE}")`, LAST_WORDS)).reduce((a, b) => a + b);
    const memory = { host: await settledMegabytes(pid), page: await heapMegabytes(page) };

    return { time, ...memory };
  });
}

/** The slowest of the keys that are typed from the moment at which the conversation is chosen. */
function echoWhileOpening(bench: Bench, calls: number): Promise<number> {
  return Scratch.use(async (scratch) => {
    storeConversation(scratch, storedTurn(calls));
    const [terminal] = await openWindow(bench, scratch);
    await terminal.page.locator(`nav button:has-text("${TITLE}")`).evaluate(async (button: HTMLElement) => {
      const input = document.activeElement as HTMLElement;
      // Choosing a conversation takes the keyboard to the message box.
      document.addEventListener("focusin", () => input.focus());
      // With the first key, so that its echo meets the work.
      window.addEventListener("keydown", () => button.click(), { once: true, capture: true });
    });
    const times = await repeat(KEYS_PER_LINE / 2, (column) => timeKey(terminal, column));
    await terminal.page.getByText(LAST_WORDS).waitFor();
    return Math.max(...times);
  });
}

export async function longTranscript(bench: Bench): Promise<Row[]> {
  const sizes = { small: CALLS / SCALE, large: CALLS };
  const { small, large } = await costsOf(bench.runs, sizes, async (calls) => ({
    ...(await costOfOpening(bench, calls)),
    echo: await echoWhileOpening(bench, calls),
  }));
  const size = `${CALLS.toLocaleString("en")} calls of 30 KB`;
  return [
    scalingRow(`${size}: click, until the last is drawn`, "ms", small.time, large.time, 2),
    scalingRow(`${size}: slowest key echo while it opens`, "ms", small.echo, large.echo, 2),
    scalingRow(`${size}: host memory once open`, "MB", small.host, large.host, 2),
    scalingRow(`${size}: the page's heap once open`, "MB", small.page, large.page, 2),
  ];
}

/** A model that at once answers each request with a command, until it is told to end. */
class BusyModel {
  /** The host's CPU time when each step's request had come. */
  readonly cpuMs: number[] = [];
  pid = 0;
  isEnding = false;

  serve(scratch: Scratch): Promise<void> {
    const log = scratch.write("project/suite.log", OUTPUT);
    return serveModel(scratch, async (request, response) => {
      const body = (await json(request).catch(() => ({}))) as { tools?: unknown };
      // A request without tools asks for a summary.
      if (!body.tools || this.isEnding)
        return response.end(chunk({ delta: { content: LAST_WORDS }, finish_reason: "stop" }));
      const step = this.cpuMs.push(ownCpuMs(this.pid));
      const input = JSON.stringify({ command: `echo suite ${step}; cat ${log}` });
      const call = {
        index: 0,
        id: `call_${step}`,
        type: "function",
        function: { name: "shell_execute", arguments: input },
      };
      return response.end(chunk({ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }));
    });
  }

  /** Has the agent work, and resolves once it has taken this many steps. */
  async begin(page: Page, steps: number): Promise<void> {
    this.cpuMs.length = 0;
    this.isEnding = false;
    await page.getByRole("textbox", { name: "Message" }).fill("Run every suite.");
    await page.keyboard.press("Enter");
    await this.reach(steps);
  }

  async reach(step: number): Promise<void> {
    await until(`step ${step}`, () => this.cpuMs.length > step, TURN_LIMIT_MS);
  }

  async end(page: Page): Promise<void> {
    this.isEnding = true;
    await page.getByRole("button", { name: "Send", exact: true }).waitFor();
  }

  /** The mean over the `count` steps that end with this one. */
  costUpTo(step: number, count: number): number {
    return ((this.cpuMs[step] ?? Number.NaN) - (this.cpuMs[step - count] ?? Number.NaN)) / count;
  }
}

function costOfTurn(bench: Bench, steps: number): Promise<Record<"first" | "warm" | "late" | "calm" | "echo", number>> {
  return Scratch.use(async (scratch) => {
    const model = new BusyModel();
    await model.serve(scratch);
    const settings = { codeExecution: { approvalMode: "auto-all" }, models: { maxSteps: 100_000 } };
    const [terminal, pid] = await openWindow(bench, scratch, settings);
    const { page } = terminal;
    model.pid = pid;
    const lines = bench.quick ? 1 : 2;
    const calm = percentile(await timeKeys(terminal, lines), 95);
    // The step that starts the shell is not counted.
    await model.begin(page, 1 + steps);
    const [first, late] = [model.costUpTo(1 + FIRST_STEPS, FIRST_STEPS), model.costUpTo(1 + steps, LATE_STEPS)];
    // Keys cost the host time too, so they are typed once the steps have been counted.
    const echo = percentile(await timeKeys(terminal, lines), 95);
    // Had the turn ended, this would have been the calm figure again.
    await model.reach(model.cpuMs.length);
    await model.end(page);
    await page.getByRole("button", { name: "New conversation", exact: true }).first().click();
    await model.begin(page, 1 + FIRST_STEPS);
    return { first, warm: model.costUpTo(1 + FIRST_STEPS, FIRST_STEPS), late, calm, echo };
  });
}

export async function longTurn(bench: Bench): Promise<Row[]> {
  const sizes = { small: STEPS / SCALE, large: STEPS };
  const { small, large } = await costsOf(bench.runs, sizes, (steps) => costOfTurn(bench, steps));
  const within = (label: string, figure: number, factor: number, reference: number, name: string): Row => ({
    ...tandemRow(label, "ms", figure),
    targets: [ratio(figure, "≤", factor, reference, `${formatFigure(reference, "ms")} ${name}`)],
  });
  return [large, small].flatMap(({ first, warm, late, calm, echo }, index) => {
    const size = `Step ${index === 0 ? sizes.large : sizes.small} of a turn with 30 KB outputs`;
    const cpu = within(`${size}: host CPU`, late, 1.3, first, "at its start");
    cpu.targets.push(ratio(late, "≤", 1.3, warm, `${formatFigure(warm, "ms")} at the start of the next turn`));
    return [cpu, within(`${size}: key echo, 95th percentile`, echo, 2, calm, "when calm")];
  });
}
