import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Access } from "../../src/access/access.ts";
import type { Details } from "../../src/access/approvals.ts";
import { Dock, type DockOptions } from "../../src/dock/dock.ts";
import type { ShareLevel } from "../../src/protocol/terminals.ts";
import { SettingsFile } from "../../src/store/settings-file.ts";
import type { Terminal } from "../../src/terminal/terminal.ts";
import { callTool } from "../../src/tools/toolbox.ts";
import { type HomeOptions, makeHome, RC_FILES, type Shell } from "./home.ts";

export const finished = (output: unknown, exit_code = 0) => ({ status: "finished", exit_code, output });
export const matching = (pattern: RegExp) => expect.stringMatching(pattern);

/** The person's side of a terminal. */
export function person(terminal: Terminal) {
  const screen = () => terminal.lines().join("\n");
  const type = (keys: string) => terminal.type(Buffer.from(keys));
  const free = () =>
    expect
      .poll(() => terminal.shell.prompt.acceptsOffer || [terminal.shell.prompt.state, screen().slice(-300)], {
        interval: 5,
      })
      .toBe(true);
  return {
    terminal,
    screen,
    type,
    free,
    sees: (pattern: RegExp) => expect.poll(screen).toMatch(pattern),
    status: () => expect.poll(() => terminal.activity, { interval: 5 }),
    /** Runs a line at the prompt, to its end. */
    async run(line: string) {
      await free();
      type(`${line}\r`);
      await free();
    },
  };
}

export type OpenDockOptions = HomeOptions & Pick<DockOptions, "platform" | "sandboxSystem"> & { rc?: string };

/** A dock in this process, with real shells, where a test can be both the agent and the person. The sandbox is off unless asked for. */
export function openDock(shell: Shell | "dash", { rc, platform, sandboxSystem, ...options }: OpenDockOptions = {}) {
  const program = `/bin/${shell}`;
  const home = makeHome({
    files: { ...(rc !== undefined && { [RC_FILES[shell]]: rc }), ...options.files },
    programs: options.programs,
    env: { SHELL: program, ...options.env },
    settings: {
      terminal: { ...options.settings?.terminal },
      codeExecution: { shell: program, approvalMode: "auto-all", sandbox: false, ...options.settings?.codeExecution },
    },
  });
  const runFolder = join(home.data, "run");
  mkdirSync(runFolder);
  const settings = new SettingsFile(join(home.data, "settings.json"));
  const dock = new Dock({
    settings,
    env: home.env,
    sandboxSystem,
    platform,
    places: {
      runFolder,
      ownFolders: [home.data],
      cachesFolder: join(home.data, "caches"),
      permissionsFolder: join(home.data, "permissions"),
    },
  });
  const access = new Access(dock, { hasWindow: true });
  onTestFinished(async () => {
    settings.dispose();
    access.dispose();
    await dock.close();
  });
  const conversation = { id: "conversation", folder: home.project };
  const tool = (name: string, input: unknown = {}, signal = new AbortController().signal) =>
    callTool(name, input, access, { conversation, itemId: "row", signal, stop: signal });
  const call = async (name: string, input: unknown = {}, signal?: AbortSignal) =>
    (await tool(name, input, signal)).result as unknown as Record<string, never>;
  return {
    home,
    dock,
    access,
    settings,
    conversation,
    tool,
    call,
    run: (command: string, wait_seconds = 30) => call("shell_execute", { command, wait_seconds }),
    /** Starts a command and returns once it has printed `until`. */
    async begin(command: string, until: string) {
      const started = await call("shell_execute", { command, wait_seconds: 0 });
      expect(started.status).toBe("running");
      if (new RegExp(until, "m").test(started.output)) return;
      expect(await call("terminal_wait", { until, wait_seconds: 30 })).toMatchObject({
        message: matching(/pattern appeared/),
      });
    },
    agentTab: async () => person((await dock.shells.ensure(conversation)).terminal),
    personTab(level: ShareLevel | "none" = "none") {
      const { terminalId: id } = dock.tabs.open(home.project);
      dock.tabs.share(id, level);
      return { id, ...person(dock.tabs.find(id) as Terminal) };
    },
    /** The next card, once it is there. */
    async card() {
      await expect.poll(() => access.approvals.all, { interval: 5 }).toHaveLength(1);
      const [approval] = access.approvals.all;
      return {
        ...approval,
        answer: (approved: boolean, details?: Details) => access.approvals.answer(approval.id, approved, details),
      };
    },
    snapshot: (terminalId: string) => access.snapshot(conversation.id, terminalId),
  };
}
