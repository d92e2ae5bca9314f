import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import { awaitElement, BROWSER_FLAGS, browserProgram } from "../browser.ts";
import { type Bench, type Figures, medians, type Row, ratio, tandemRow } from "../measure.ts";
import { freePort, Scratch, type Service, until } from "../scratch.ts";
import { codeServer, enterCodeServer, STARTS_IN_TERMINAL, startCodeServer } from "../subjects/code-server.ts";
import { awaitWindow, CLI, pressNewTab } from "../subjects/tandem.ts";
import { TerminalPage } from "../terminal-page.ts";
import { treeMegabytes } from "../usage.ts";

const ALLOWANCE_MS = 1000;
/** Until what a start sets going is done. */
const SETTLE_MS = 5000;

interface Start {
  /** Until `open` was done. */
  openMs: number;
  /** Until a key typed then was drawn. */
  echoMs: number;
  megabytes: number;
}

/** Stands first on the PATH, so that Tandem opens its real window with a debugging port. It notes its arguments. */
function writeBrowserWrapper(scratch: Scratch): string {
  const flags = [...BROWSER_FLAGS, "--remote-debugging-port=0"].map((flag) => `'${flag}'`).join(" ");
  const script = `#!/bin/sh\nprintf '%s\\n' "$@" >~/arguments\nexec '${browserProgram()}' ${flags} "$@" 2>~/browser.log\n`;
  return scratch.write("bin/google-chrome", script, 0o755);
}

/** `open` gives the terminal that it has brought to a prompt, if there is to be one. */
async function timeStart(
  scratch: Scratch,
  launch: () => Service[],
  open: (page: Page) => Promise<TerminalPage | undefined>,
): Promise<Start> {
  const log = scratch.write("browser.log", "");
  const began = performance.now();
  const services = launch();
  const address = await until("the window's browser", () => /ws:\/\/127\S+(?=\n)/.exec(readFileSync(log, "utf8"))?.[0]);
  const browser = await chromium.connectOverCDP(address);
  const terminal = await open(await until("the window", () => browser.contexts()[0]?.pages()[0]));
  const openMs = performance.now() - began;
  await terminal?.timeKey("x", /\$ x$/);
  const echoMs = performance.now() - began;
  await delay(terminal ? SETTLE_MS : 0);
  const megabytes = services.reduce((sum, { pid }) => sum + treeMegabytes(pid), 0);
  await browser.close();
  for (const service of services) await service.stop();
  return { openMs, echoMs, megabytes };
}

async function openPrompt(page: Page): Promise<TerminalPage> {
  await awaitWindow(page);
  await pressNewTab(page);
  return TerminalPage.find(page);
}

function rowOf(label: string, unit: string, figures: Figures, factor: number): Row {
  return { label, unit, figures, targets: [ratio(figures.Tandem, "≤", factor, figures["VS Code"], "VS Code")] };
}

export function start({ runs, subjects }: Bench): Promise<Row[]> {
  return Scratch.use(async (scratch) => {
    const xvfb = scratch.start("Xvfb", "-displayfd 1 -nolisten tcp -noreset -screen 0 1600x1000x24".split(" "));
    const wrapper = writeBrowserWrapper(scratch);
    const env = { DISPLAY: `:${await xvfb.printed(/^\d+$/m)}`, PATH: `${dirname(wrapper)}:${scratch.env.PATH}` };
    const emptyPage = pathToFileURL(scratch.write("empty.html", "<!doctype html><p>Empty</p>"));
    const startEmptyWindow = (): Service => {
      const tandemFlags = readFileSync(join(scratch.home, "arguments"), "utf8").trim().split("\n");
      const flags = tandemFlags.map((flag) => (flag.startsWith("--app=") ? `--app=${emptyPage}` : flag));
      return scratch.start(wrapper, flags, env);
    };
    const timeTandem = (): Promise<Start> =>
      timeStart(scratch, () => [scratch.start(process.execPath, [CLI], env)], openPrompt);
    const timeEmpty = (): Promise<Start> =>
      timeStart(
        scratch,
        () => [startEmptyWindow()],
        async (page) => void (await awaitElement(page, "p")),
      );
    // Its window starts beside its server, as Tandem's does. The port stays, so the browser's caches serve.
    const port = await freePort();
    const timePeer = async (): Promise<Start | undefined> => {
      if (!subjects.includes(codeServer)) return undefined;
      let server: Service;
      const launch = (): Service[] => {
        server = startCodeServer(scratch, port, STARTS_IN_TERMINAL);
        return [server, startEmptyWindow()];
      };
      return timeStart(scratch, launch, async (page) => {
        await enterCodeServer(page, scratch, server);
        return TerminalPage.find(page);
      });
    };

    // The first starts make the browser's profile and each one's own files, and are not counted.
    await timeTandem();
    const hasPeer = (await timePeer()) !== undefined;
    const { empty, prompt, echo, memory, peerEcho, peerMemory } = await medians(runs, async () => {
      const [empty, own, peer] = [await timeEmpty(), await timeTandem(), await timePeer()];
      const peers = { peerEcho: peer?.echoMs ?? 0, peerMemory: peer?.megabytes ?? 0 };
      return { empty: empty.openMs, prompt: own.openMs, echo: own.echoMs, memory: own.megabytes, ...peers };
    });
    const text = `≤ ${ALLOWANCE_MS} ms more than an empty app window, ${Math.round(empty)} ms`;
    const targets = [{ text, holds: prompt <= empty + ALLOWANCE_MS }];
    const both = (own: number, peer: number): Figures => ({ Tandem: own, ...(hasPeer && { "VS Code": peer }) });
    return [
      { ...tandemRow("Start, until a prompt is drawn", "ms", prompt), targets },
      rowOf("Start, until a key typed at the prompt shows", "ms", both(echo, peerEcho), 1 / 3),
      rowOf("Memory with one terminal, window included", "MB", both(memory, peerMemory), 1 / 2),
    ];
  });
}
