import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { connectAgent } from "../support/agent-client.ts";
import { startApp } from "../support/app.ts";
import { makeHome } from "../support/home.ts";
import { connectWindow } from "../support/window-client.ts";

const TERMINALS = 500;
const AT_ONCE = 10;
/** Of each ten, these are sandboxed shells of the agent's that the person uses. */
const AGENT_SHELLS = 2;
/** And these two are an agent's own: its shell, and a background tab that is in mid-command. The rest are the person's tabs. */
const AGENT_WORK = 2;
const COMMANDS = [
  "echo st''arted; sleep 600",
  "sleep 600 & echo st''arted; sleep 601 | cat",
  "(trap '' HUP TERM; echo st''arted; sleep 600)",
  "echo st''arted; while :; do echo more; sleep 0.05; done",
  "echo st''arted; cat",
];

test("500 terminals, half closed in mid-command, leave no descriptor, process or file", {
  timeout: 400_000,
}, async () => {
  const home = makeHome();
  const temporary = join(home.path, "tmp");
  mkdirSync(temporary);
  home.env.TMPDIR = temporary;
  // In a repository each sandbox also watches git's files, and makes a placeholder among them.
  execFileSync("git", ["init", "--quiet", home.project], { env: home.env });
  const app = await startApp(home);
  const { calls, state, frames, conversationId, type } = await connectWindow(app.link);
  const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });

  const openTab = async () => {
    const { terminalId } = (await calls.openTab({ conversationId })).value;
    return { terminalId, close: () => calls.closeTab({ terminalId, confirmed: true }) };
  };
  const openAgentShell = async () => {
    const id = (await calls.createConversation({ likeConversationId: conversationId })).value;
    await calls.startAgentShell({ conversationId: id });
    const shell = state.dock.agentShells.find((one) => one.conversationId === id);
    expect(shell.confinement.sandboxed).toBe(true);
    return { terminalId: shell.id, close: () => calls.deleteConversation({ conversationId: id }) };
  };
  const openAndClose = async (viewId: number) => {
    const { terminalId, close } = await (viewId % AT_ONCE < AGENT_SHELLS ? openAgentShell() : openTab());
    await calls.attachView({ viewId, terminalId, size: { cols: 80, rows: 24 } });
    const terminal = () => [...state.dock.tabs, ...state.dock.agentShells].find(({ id }) => id === terminalId);
    const shown = () => Buffer.concat(frames.filter((one) => one.viewId === viewId).map(({ payload }) => payload));
    // Some of those at rest are closed while their shell is still starting.
    if (viewId % 6 !== 0) await until(() => terminal().activity.kind === "idle");
    if (viewId % 2 === 1) {
      type(viewId, `${COMMANDS[Math.floor(viewId / AT_ONCE + viewId) % COMMANDS.length]}\r`);
      await until(() => shown().includes("started"));
    }
    expect(await close()).toMatchObject({ ok: true });
    await calls.detachView({ viewId });
  };
  const workAndClose = async (round: number) => {
    const agent = await connectAgent(home, `agent ${round}`);
    const command = COMMANDS[round % COMMANDS.length];
    const running = await agent.call("shell_execute", { command, background: true, wait_seconds: 0 });
    expect(running).toMatchObject({ status: "running" });
    const { id } = await until(() => state.conversations.find(({ title }) => title === `agent ${round} (MCP)`));
    // Every other time its shell is closed under a call that still waits.
    const waiting = round % 2 === 0 && agent.call("shell_execute", { command });
    if (waiting)
      await until(() =>
        state.dock.agentShells.some((one) => one.conversationId === id && one.activity.kind === "running"),
      );
    expect(await calls.deleteConversation({ conversationId: id })).toMatchObject({ ok: true });
    await waiting;
    await agent.leave();
  };
  const batch = async (first: number) => {
    const personal = Array.from({ length: AT_ONCE - AGENT_WORK }, (_, index) => openAndClose(first + index));
    await Promise.all([...personal, workAndClose(first / AT_ONCE)]);
    frames.length = 0;
  };

  const proc = `/proc/${app.pid}`;
  const holdings = () => ({
    descriptors: readdirSync(`${proc}/fd`)
      .map((fd) => readlinkSync(`${proc}/fd/${fd}`))
      .sort(),
    processes: home.processes(),
    // A zombie has no environment to be found by.
    children: readFileSync(`${proc}/task/${app.pid}/children`, "utf8")
      .split(" ")
      .filter(Boolean)
      .map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8")),
    files: [join(home.data, "run"), temporary, home.project].map((folder) =>
      readdirSync(folder, { recursive: true }).sort(),
    ),
  });

  // The host's one watchdog starts with its first terminal, and stays.
  const settled = { ...holdings(), children: [expect.stringContaining("sweep.js")] };
  // Node opens a few descriptors for good when it first spawns or watches something.
  await batch(0);
  await expect.poll(holdings).toEqual({ ...settled, descriptors: expect.not.arrayContaining(["/dev/ptmx"]) });
  const { descriptors } = holdings();

  for (let first = AT_ONCE; first <= TERMINALS; first += AT_ONCE) await batch(first);
  // There may be fewer: the connection that fetched the token times out.
  const noneNew = (now: string[]) => now.length <= descriptors.length && now.every((one) => descriptors.includes(one));
  await expect.poll(holdings).toEqual({ ...settled, descriptors: expect.toSatisfy(noneNew) });
  expect(state.dock).toMatchObject({ tabs: [], agentShells: [], backgroundTabs: [] });
  expect(app.output.stderr).toBe("");
});
