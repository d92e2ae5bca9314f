#!/usr/bin/env node
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError } from "commander";
import { Problem } from "./common/problem.ts";
import { type Paths, preparePaths } from "./store/paths.ts";
import { requireSupportedMachine } from "./store/supported-machine.ts";

// Each command imports its own parts, so that the small ones start fast.

const { version }: { version: string } = createRequire(import.meta.url)("../package.json");
const paths = (): Paths => preparePaths(process.env.TANDEM_HOME);

function quitSignal(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"]) process.on(name, resolve);
  });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError("It must be a number from 0 to 65535.");
  return Number(text);
}

function parseFolder(text: string): string {
  // As from a variable that is not set.
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

const program = new Command("tandem")
  .description("A chat app in which you and an AI agent share one real shell.")
  .version(version)
  .hook("preAction", (_, command) => {
    if (!command.opts().remove) requireSupportedMachine(process);
  })
  .argument("[folder]", "start a new conversation in this folder")
  .option("--no-open", "open no window; print a one-time link instead")
  .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", parsePort)
  .action(async (folder: string | undefined, { open, port = 0 }: { open: boolean; port?: number }) => {
    const quit = quitSignal();
    const { runApp } = await import("./app.ts");
    await runApp(paths(), { folder, open, port }, quit);
  });

program
  .command("link")
  .description("print a new one-time link to the running app")
  .action(async () => {
    const { printLink } = await import("./running-app.ts");
    await printLink(paths());
  });

interface McpFlags {
  headless?: boolean;
  textOnly?: boolean;
  folder?: string;
  printConfig?: string;
}

program
  .command("mcp")
  .description("serve the running app's tools over MCP on standard input and output")
  .option("--headless", "with no app or window: the agent's own shell only, in the current folder")
  .option("--text-only", "leave structuredContent out of results, for a client that shows it in place of the text")
  .option(
    "--folder <dir>",
    "work in this folder (default: the current one; from / or home, the client's roots)",
    parseFolder,
  )
  .option(
    "--print-config <client>",
    "print the set-up, with the other options given, for claude, codex, gemini or opencode",
  )
  .action(async ({ headless, textOnly, folder: typed, printConfig }: McpFlags) => {
    const folder =
      typed === undefined ? undefined : (await import("./chat/folder-choice.ts")).resolveFolder(".", typed);
    if (printConfig !== undefined) {
      const { configFor } = await import("./mcp/client-config.ts");
      const flags = [headless ? "--headless" : [], textOnly ? "--text-only" : [], folder ? ["--folder", folder] : []];
      const args = [fileURLToPath(import.meta.url), "mcp", ...flags.flat()];
      const { text, advice } = configFor(printConfig, args, process.env);
      console.log(text);
      return console.error(`\n${advice}`);
    }
    const options = { version, quit: quitSignal(), textOnly, folder };
    const { BINDING_VARIABLE } = await import("./protocol/agent-calls.ts");
    const binding = process.env[BINDING_VARIABLE];
    if (binding && !headless) return (await import("./mcp/attached.ts")).serveBound(binding, options);
    const serve = headless
      ? (await import("./mcp/headless.ts")).serveHeadless
      : (await import("./mcp/attached.ts")).serveAttached;
    await serve(paths(), options);
  });

program
  .command("doctor")
  .description("check the settings, database, window, shells, sandbox and providers; exit with 1 on a fault")
  .option(
    "--self-test",
    "instead, put real shells and the sandbox through their work; the report holds nothing private",
  )
  .action(async ({ selfTest }: { selfTest?: boolean }) => {
    const quit = quitSignal();
    const machine = { system: process.platform, paths: paths(), env: process.env };
    const isSound = selfTest
      ? await (await import("./doctor/self-test/self-test.ts")).runSelfTest(machine, version, quit)
      : await (await import("./doctor/doctor.ts")).runDoctor(machine.paths, version, quit);
    if (!isSound) process.exitCode = 1;
  });

program
  .command("install-launcher")
  .description("add Tandem to the desktop's list of applications")
  .option("--remove", "take it out again")
  .action(async ({ remove }: { remove?: boolean }) => {
    const { installLauncher, removeLauncher } = await import("./window/launcher/install.ts");
    console.log(remove ? removeLauncher(process) : installLauncher(process));
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Problem ? `tandem: ${error.message}` : error);
  process.exitCode = 1;
}
// Standard input and idle connections would keep the process alive.
process.stdout.write("", () => process.exit());
