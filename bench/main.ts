import { cpus, loadavg, totalmem } from "node:os";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../src/common/problem.ts";
import { findAppBrowser } from "../src/window/browsers.ts";
import { launchBrowser, NO_BROWSER } from "./browser.ts";
import type { Bench, Measure, Row } from "./measure.ts";
import { agent } from "./measures/agent.ts";
import { checkpoints } from "./measures/checkpoints.ts";
import { echo } from "./measures/echo.ts";
import { firstOutput } from "./measures/first-output.ts";
import { flood } from "./measures/flood.ts";
import { heavyText } from "./measures/heavy-text.ts";
import { idle } from "./measures/idle.ts";
import { interrupt } from "./measures/interrupt.ts";
import { longConversation } from "./measures/long-conversation.ts";
import { longTranscript, longTurn } from "./measures/long-work.ts";
import { memory } from "./measures/memory.ts";
import { picker } from "./measures/picker.ts";
import { scaleConversations } from "./measures/scale/conversations.ts";
import { scaleOutput } from "./measures/scale/output.ts";
import { scaleTerminals } from "./measures/scale/terminals.ts";
import { slowdown } from "./measures/slowdown.ts";
import { start } from "./measures/start.ts";
import { Scratch } from "./scratch.ts";
import { codeServer } from "./subjects/code-server.ts";
import { relay } from "./subjects/relay.ts";
import type { Subject } from "./subjects/subject.ts";
import { tandem } from "./subjects/tandem.ts";
import { ttyd } from "./subjects/ttyd.ts";
import { formatTable } from "./table.ts";

const MEASURES: Record<string, Measure> = {
  flood,
  slowdown,
  interrupt,
  echo,
  agent,
  "first-output": firstOutput,
  checkpoints,
  start,
  memory,
  idle,
  "long-conversation": longConversation,
  "long-transcript": longTranscript,
  "long-turn": longTurn,
  picker,
  "heavy-text": heavyText,
  "scale-output": scaleOutput,
  "scale-terminals": scaleTerminals,
  "scale-conversations": scaleConversations,
};
const PEERS: Record<string, Subject> = { relay, ttyd, "code-server": codeServer };
const DEFAULT_RUNS = 3;

function parseRuns(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

function choosePeers(wanted: string[]): Subject[] {
  return Object.entries(PEERS).flatMap(([name, peer]) => {
    if (!wanted.includes(name)) return [];
    if (peer.isInstalled()) return [peer];
    console.error(`${name} is not on the PATH, so the targets that name it are not judged.`);
    return [];
  });
}

/** A measure that breaks is a row that fails. The others still run. */
async function take(name: string, measure: Measure, bench: Bench): Promise<Row[]> {
  console.error(`› ${name}`);
  const began = performance.now();
  try {
    return await measure(bench);
  } catch (error) {
    console.error(error);
    const text = messageOf(error).split("\n")[0] ?? "";
    return [{ label: `${name} could not be measured`, unit: "", figures: {}, targets: [{ text, holds: false }] }];
  } finally {
    console.error(`  took ${Math.round((performance.now() - began) / 1000)} s`);
  }
}

const command = new Command("npm run bench --")
  .description("Measures Tandem beside its peers, and exits with 1 if a target is missed.")
  .addArgument(new Argument("[measures...]", "the default is all").choices(Object.keys(MEASURES)))
  .option("--quick", "one run with fewer samples, for tuning")
  .option("--runs <count>", `runs to take the median of (default: ${DEFAULT_RUNS})`, parseRuns)
  .addOption(new Option("--peers <names...>", "only these").choices(Object.keys(PEERS)).default(Object.keys(PEERS)))
  .option("--no-peers", "Tandem alone")
  .parse();
const { quick = false, peers, ...options } = command.opts<{ quick?: true; runs?: number; peers: string[] | false }>();
if (process.platform !== "linux") command.error("The benchmark reads /proc, so it runs on Linux only.");
if (!findAppBrowser(process.env)) command.error(NO_BROWSER);

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.once(signal, () => Scratch.closeAll().then(() => process.exit(1)));

const load = loadavg()[0]?.toFixed(1);
const browser = await launchBrowser();
const runs = options.runs ?? (quick ? 1 : DEFAULT_RUNS);
const bench: Bench = { browser, subjects: [tandem, ...choosePeers(peers || [])], runs, quick };
const rows: Row[] = [];
for (const [name, measure] of Object.entries(MEASURES)) {
  if (command.args.length === 0 || command.args.includes(name)) rows.push(...(await take(name, measure, bench)));
}
const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, load ${load} at the start`;
const method = `${runs === 1 ? "One run" : `Medians of ${runs} runs`}${quick ? ", quick mode" : ""}`;
const names = bench.subjects.map(({ name }) => name);
console.log(`${machine}. Node ${process.versions.node}, Chromium ${browser.version()}. ${method}.\n`);
console.log(formatTable(rows, names));
await browser.close();
if (rows.some(({ targets }) => targets.some(({ holds }) => holds === false))) process.exitCode = 1;
