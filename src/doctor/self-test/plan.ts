// Which shells this machine has, and what each of them is put through.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { promisify } from "node:util";
import { attempt, messageOf } from "../../common/problem.ts";
import { shellEnvironment } from "../../dock/environment.ts";
import { agentShell, personShell } from "../../dock/shell-choice.ts";
import type { Settings } from "../../protocol/settings.ts";
import { withHostPath } from "../../sandbox/sandbox.ts";
import { dialectOf } from "../../terminal/terminal.ts";
import { enterSandbox, SANDBOX_TRIALS } from "./sandbox-trials.ts";
import { Seat } from "./seat.ts";
import { AGENT_TRIALS, OLD_SHELL_TRIALS, TAB_TRIALS } from "./shell-trials.ts";
import { type Machine, Stage } from "./stage.ts";
import { runTrials, type Trial, type Verdict } from "./trials.ts";

const VERSION_TIMEOUT_MS = 10_000;
const POSIX_SHELLS = ["bash", "zsh", "fish", "pwsh"];
/** The bash on Windows' PATH is WSL's. Git's is the agent's shell, and so is tried anyway. */
const WINDOWS_SHELLS = ["pwsh.exe", "powershell.exe"];

export interface Part {
  title: string;
  run(interruption: AbortSignal): Promise<Verdict[]>;
}

interface Shell {
  program: string;
  /** Such as "zsh 5.9". It is never taken from the path. */
  name: string;
}

async function describe(program: string, { PATH }: NodeJS.ProcessEnv): Promise<Shell> {
  // Windows PowerShell has no such option, and no other version that still runs.
  if (/powershell\.exe$/i.test(program)) return { program, name: "Windows PowerShell" };
  const options = { env: { PATH }, timeout: VERSION_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(program, ["--version"], options).catch(() => ({ stdout: "" }));
  const kind = dialectOf(program)?.name.replace("powershell", "PowerShell") ?? "an unknown shell";
  return { program, name: [kind, ...(/\d+\.\d+(?:\.\d+)?/.exec(stdout) ?? [])].join(" ") };
}

/** Of the person's settings only the choice of shells counts: it is the machine that is tested. */
export async function planSelfTest(machine: Machine, chosen: Settings): Promise<Part[]> {
  const env = shellEnvironment(machine.env);
  const part = (
    title: string,
    settings: Partial<Settings>,
    trials: Trial<Seat>[],
    sitDown: (stage: Stage) => Seat | Promise<Seat>,
  ): Part => ({
    title,
    async run(interruption) {
      const stage = new Stage({ ...machine, env }, settings);
      const prepare = async (): Promise<Seat> => sitDown(stage);
      return runTrials({ stage, trials, prepare }, interruption).finally(() => stage.close());
    },
  });

  const configured = chosen["codeExecution.shell"];
  const own = await agentShell(configured, configured ? env : withHostPath(env), machine.system).then(
    (program) => describe(program, env),
    (error) => messageOf(error),
  );
  const names = [chosen["terminal.shell"], ...(machine.system === "win32" ? WINDOWS_SHELLS : POSIX_SHELLS)];
  const found = names
    .map((name) => personShell(name, env, machine.system))
    .flatMap(({ program, found }) => (found ? program : []));
  const programs = [...found, ...(typeof own === "string" ? [] : [own.program])].filter(dialectOf);
  const distinct = new Map(programs.map((program) => [attempt(() => realpathSync(program)) ?? program, program]));
  const shells = await Promise.all([...distinct.values()].map((program) => describe(program, env)));
  const tabs = shells.map(({ program, name }) => {
    const trials = /^bash (?:[1-4]\.|5\.0)/.test(name) ? OLD_SHELL_TRIALS : TAB_TRIALS;
    return part(`Your tab, with ${name}`, { "terminal.shell": program }, trials, Seat.inTab);
  });
  if (typeof own === "string") {
    const verdict: Verdict = { name: "The agent has a shell", level: "fault", detail: own };
    return [...tabs, { title: "The agent's shell", run: async () => [verdict] }];
  }
  const settings = { "terminal.shell": own.program, "codeExecution.shell": own.program };
  return [
    ...tabs,
    part(`The agent's shell, ${own.name}`, settings, AGENT_TRIALS, Seat.inAgentTab),
    part("The sandbox", settings, SANDBOX_TRIALS, enterSandbox),
  ];
}
