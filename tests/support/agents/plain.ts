import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startApp } from "../app.ts";
import { type Home, type HomeOptions, makeHome } from "../home.ts";
import { connectWindow } from "../window-client.ts";

const PROGRAM = fileURLToPath(new URL("plain-agent.mjs", import.meta.url));

/** The entry of "agents" for `plain-agent.mjs`. */
export const plainAgent = (...flags: string[]) => ({
  command: process.execPath,
  args: [PROGRAM, ...flags.map((flag) => `--${flag}`)],
});

export function homeWithPlainAgent(flags: string[] = [], { settings, ...options }: HomeOptions = {}) {
  return makeHome({
    ...options,
    settings: { models: { default: "agent/plain" }, agents: { plain: plainAgent(...flags) }, ...settings },
  });
}

/** What the agent has noted under this name: a request's parameters, "start", a tool's "result" or a request's "answer". */
export function heardBy(home: Home, wanted: string) {
  const lines = existsSync(join(home.path, "agent.log")) ? home.read("agent.log").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).flatMap(({ method, params }) => (method === wanted ? [params] : []));
}

/** The product on this home, and a window without a browser. */
export async function connectTo(home: Home, args?: string[]) {
  const app = await startApp(home, args);
  const window = await connectWindow(app.link);
  const drawn = (items) => items.filter(({ kind }) => kind !== "note");
  return {
    ...window,
    app,
    home,
    heard: (name: string) => heardBy(home, name),
    /** The texts of the latest prompt. */
    prompted: () =>
      heardBy(home, "session/prompt")
        .at(-1)
        .prompt.map(({ text }) => text),
    begin: (...steps: object[]) => window.send(JSON.stringify(steps)),
    /** Has the agent play these steps, and returns the rows after the message. */
    async play(...steps: object[]) {
      const items = drawn(await window.ask(JSON.stringify(steps)));
      return items.slice(items.findLastIndex(({ kind }) => kind === "user") + 1);
    },
    lastRow: async () => drawn(await window.transcript()).at(-1),
  };
}

export const startPlain = (flags?: string[], options?: HomeOptions) => connectTo(homeWithPlainAgent(flags, options));
