import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Bench, medians, mediansOf, type Row, ratio, repeat, tandemRow } from "../measure.ts";
import { Scratch, until } from "../scratch.ts";
import { startTandem } from "../subjects/tandem.ts";
import { connect } from "./agent.ts";

const SIZES = [5000, 50_000];
const FILES_IN_FOLDER = 20;
/** Git and Tandem both read a file again while it is this new. */
const SETTLE_MS = 2100;

/** A committed tree of small source files, three folders deep. */
function makeTree(scratch: Scratch, files: number): (...args: string[]) => void {
  for (let index = 0; index < files; index++) {
    const folder = Math.floor(index / FILES_IN_FOLDER);
    const text = `export const value${index} = ${index};\n`.repeat(30);
    scratch.write(`project/src/${Math.floor(folder / FILES_IN_FOLDER)}/${folder}/${index}.ts`, text);
  }
  scratch.write("project/.gitignore", "dist/\n*.log\n");
  const git = (...args: string[]): void =>
    void execFileSync("git", ["-c", "user.name=B", "-c", "user.email=b@example.com", "-c", "gc.auto=0", ...args], {
      cwd: scratch.project,
      env: scratch.env,
    });
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "First");
  return git;
}

/** Timed by the shell, so that the cost of forking the benchmark does not count for git. */
function timeStatus({ project, env }: Scratch): number {
  const script = "began=$EPOCHREALTIME; git status > /dev/null; echo $began $EPOCHREALTIME";
  const [began = 0, ended = 0] = execFileSync("bash", ["-c", script], { cwd: project, env })
    .toString()
    .split(" ")
    .map(Number);
  return (ended - began) * 1000;
}

async function timeTree(scratch: Scratch, files: number, count: number) {
  const git = makeTree(scratch, files);
  await delay(SETTLE_MS);
  git("status");
  await startTandem(scratch);
  const unrecorded = await connect(scratch, ["--headless"]);
  const recorded = await connect(scratch, [], 0);
  const edit = "echo more >> src/0/0/0.ts";
  const began = performance.now();
  // A command does not wait for ever for the first checkpoint, so the first to be recorded marks its end.
  await until("the first checkpoint", async () => (await recorded(edit)).result.changed, 600_000);
  const first = performance.now() - began;
  const samples = await repeat(count, async () => ({
    status: timeStatus(scratch),
    idle: (await recorded()).ms - (await unrecorded()).ms,
  }));
  const edits = await repeat(count, async () => ({ edit: (await recorded(edit)).ms }));
  const kilobytes = execFileSync("du", ["-sk", join(scratch.home, "tandem", "checkpoints")]).toString();
  return { first, ...mediansOf(samples), ...mediansOf(edits), stored: Number.parseInt(kilobytes, 10) / 1024 };
}

export async function checkpoints({ runs, quick }: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const files of SIZES) {
    const times = await medians(runs, () => Scratch.use((scratch) => timeTree(scratch, files, quick ? 15 : 40)));
    const tree = `${files.toLocaleString("en")} files`;
    rows.push(
      {
        ...tandemRow(`${tree}: delay to a command that changes nothing`, "ms", times.idle),
        targets: [ratio(times.idle, "≤", 1, times.status, `\`git status\`, ${times.status.toFixed(1)} ms`)],
      },
      tandemRow(`${tree}: a whole command that changes one`, "ms", times.edit),
      tandemRow(`${tree}: the first checkpoint, with the shell's start`, "ms", times.first),
      tandemRow(`${tree}: stored`, "MB", times.stored),
    );
  }
  return rows;
}
