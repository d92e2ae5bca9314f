import { execFileSync, spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { tandem } from "../app.ts";
import type { Home } from "../home.ts";
import type { Call } from "../models/wires.ts";
import type { AgentRequest } from "./model.ts";
import { type AgentHomeOptions, type AgentName, homeWithAgent } from "./real.ts";

/** Each takes one message with nobody there to ask, and exits. */
const ONE_TURN: Record<AgentName, string[]> = {
  claude: ["--allowedTools", "mcp__tandem", "-p", "Go"],
  codex: ["exec", "--skip-git-repo-check", "Go"],
  gemini: ["-p", "Go"],
  opencode: ["run", "Go"],
};

/** Does as `tandem mcp --print-config` says. */
export async function followAdvice(name: AgentName, home: Home, flags: string[]) {
  const { code, stdout, stderr } = await tandem(home, "mcp", ...flags, "--print-config", name);
  expect(code, stderr).toBe(0);
  const [command] = /claude mcp add-json .*/.exec(stderr) ?? [];
  if (command) return void execFileSync("sh", ["-c", command], { env: home.env, cwd: home.path });
  const [, file] = /~\/(\S+\.(?:toml|json))/.exec(stderr) ?? [];
  const old = home.read(file);
  home.write(
    file,
    name === "codex" ? `${old}\n${stdout}` : JSON.stringify({ ...JSON.parse(old), ...JSON.parse(stdout) }),
  );
}

/** A real agent in its own terminal, as it were, with `tandem mcp` and these flags among its servers. */
export async function clientWithTandem(name: AgentName, flags: string[] = [], options: AgentHomeOptions = {}) {
  const { home, model } = await homeWithAgent(name, options);
  await followAdvice(name, home, flags);

  /** Starts a turn in which the model makes these calls. `results` fills with what it gets for each. */
  function start(calls: Call[], { args = [] as string[], env = {} as Record<string, string | undefined> } = {}) {
    const results: string[] = [];
    const steps = [...calls, undefined].map((call, index) => ({ toolResults }: AgentRequest) => {
      if (index > 0) results.push(toolResults.at(-1) ?? "");
      return call ? { calls: [{ ...call, name: `tandem:${call.name}` }] } : { say: ["Done."] };
    });
    model.play(...steps);
    const child = spawn(name, [...ONE_TURN[name], ...args], {
      env: { ...home.env, PWD: home.project, ...env },
      cwd: home.project,
      stdio: ["ignore", "pipe", "pipe"],
      // A group of its own, as in a terminal, where Ctrl+C reaches all of it.
      detached: true,
    });
    onTestFinished(() => void child.kill());
    const printed = Promise.all([text(child.stdout), text(child.stderr)]).then((both) => both.join(""));
    return { results, printed, interrupt: () => process.kill(-(child.pid as number), "SIGINT") };
  }

  async function turn(...how: Parameters<typeof start>) {
    const { results, printed } = start(...how);
    const said = await printed;
    expect(results, said.slice(-3000)).toHaveLength(how[0].length);
    return results;
  }
  return { home, model, start, turn };
}

export const shell = (command: string): Call => ({ name: "shell_execute", input: { command } });
