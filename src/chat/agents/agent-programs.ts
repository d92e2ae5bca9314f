import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import type { Access } from "../../access/access.ts";
import { type AgentEntry, environmentOf, harnessed, listAgents } from "../../agent/acp/catalogue.ts";
import type { SignIn } from "../../agent/acp/failures.ts";
import type { Deadlines, RunningAgent } from "../../agent/acp/running-agent.ts";
import { AgentUnavailable } from "../../agent/agent.ts";
import { CLI_PROGRAM, MANIFEST } from "../../common/own-files.ts";
import { messageOf } from "../../common/problem.ts";
import type { Dock } from "../../dock/dock.ts";
import { expandHome } from "../../dock/folders.ts";
import { BINDING_VARIABLE } from "../../protocol/agent-calls.ts";
import type { AgentOffer, FoundAgent } from "../../protocol/agents.ts";
import type { Conversation } from "../../protocol/conversations.ts";
import type { TerminalSize } from "../../protocol/terminals.ts";
import type { SettingsFile } from "../../store/settings-file.ts";
import { TOOLS } from "../../tools/toolbox.ts";

type Environment = Record<string, string>;

/** Begins the id of the remedy that allows a project's set-up. The rest is its digest. */
export const ALLOW_SET_UP = "allow-set-up:";

interface ProgramDeps {
  settings: Pick<SettingsFile, "agents">;
  dock: Dock;
  access: Access;
  /** Where `tandem mcp` finds the host. */
  port: number;
  deadlines?: Partial<Deadlines>;
}

/** An agent's program that has been started for a conversation. */
export interface StartedAgent {
  running: RunningAgent;
  /** Opens the socket for this conversation's tool calls, and nothing else. */
  secret: string;
  personsEnv: Environment;
}

const offerOf = ({ name, title, reach }: AgentEntry): AgentOffer => ({ name, title, reach });

const askForLeave = (text: string, digest: string): AgentUnavailable =>
  new AgentUnavailable(text, [{ id: ALLOW_SET_UP + digest, label: "Allow and start" }]);

export function locateAgent(entry: AgentEntry, personsEnv: Environment): Promise<string | null> {
  const env = environmentOf(entry, personsEnv);
  const command = /[/\\]/.test(entry.command) ? resolve(homedir(), expandHome(entry.command)) : entry.command;
  return which(command, { path: env.PATH ?? env.Path, nothrow: true });
}

export function describeMissing({ name, title, command, known }: AgentEntry): string {
  if (command === known?.command)
    return `${title} is not installed: there is no ${command} on your PATH. Install it with “${known.install}”.`;
  const hint = /\s/.test(command) ? ' Its arguments belong in "args".' : "";
  return `${title} is not installed: ${command} does not exist or cannot be run. Check "command" under agents.${name} in settings.json.${hint}`;
}

/** Finds and starts the agents' programs. They run outside the sandbox, so none is taken from where it can write. */
export class AgentPrograms {
  constructor(private readonly deps: ProgramDeps) {}

  get offers(): AgentOffer[] {
    return listAgents(this.deps.settings.agents).map(offerOf);
  }

  entry(name: string): AgentEntry {
    const entries = listAgents(this.deps.settings.agents);
    const entry = entries.find((one) => one.name === name);
    if (entry) return entry;
    const names = entries.map((one) => one.name).join(", ");
    throw new AgentUnavailable(
      `There is no agent “${name}”. Choose one of ${names}, or add it under "agents" in settings.json.`,
    );
  }

  folderOf(conversation: Conversation): string {
    return this.deps.dock.shells.folderFor(conversation);
  }

  async find(conversation: Conversation): Promise<FoundAgent[]> {
    const personsEnv = await this.personsEnvironment(conversation);
    const look = async (entry: AgentEntry): Promise<FoundAgent> => ({
      ...offerOf(entry),
      isInstalled: (await locateAgent(entry, personsEnv)) !== null,
      ...(entry.command === entry.known?.command && { install: entry.known.install }),
    });
    return Promise.all(listAgents(this.deps.settings.agents).map(look));
  }

  async start(conversation: Conversation, entry: AgentEntry): Promise<StartedAgent> {
    const { dock, port } = this.deps;
    const folder = this.folderOf(conversation);
    // The SDK is large, so start-up does without it.
    const [{ DEADLINES_MS, RunningAgent }, personsEnv] = await Promise.all([
      import("../../agent/acp/acp-agent.ts"),
      this.personsEnvironment(conversation),
    ]);
    const program = await this.require(entry, personsEnv);
    await this.requireAllowedSetUp(entry, folder);
    const objection = this.objectToNotes(entry, folder);
    if (objection) throw objection;
    const files = mkdtempSync(join(dock.places.runFolder, "agent-"));
    const removeFiles = (): void => rmSync(files, { recursive: true, force: true });
    try {
      const secret = randomBytes(32).toString("base64url");
      const binding = join(files, "binding.json");
      writeFileSync(binding, JSON.stringify({ port, agentSecret: secret, controlSecret: "" }), { mode: 0o600 });
      const server = {
        command: process.execPath,
        args: [fileURLToPath(CLI_PROGRAM), "mcp"],
        env: { [BINDING_VARIABLE]: binding },
      };
      const harness = entry.known?.harness(server) ?? {};
      const launch = harnessed(entry, harness, { ...environmentOf(entry, personsEnv), PWD: folder }, files);
      const running = new RunningAgent({
        entry,
        program: dock.launcher.startPiped({ ...launch, program, cwd: folder }),
        harness,
        server,
        folder,
        toolNames: TOOLS.map(({ name }) => name),
        version: JSON.parse(readFileSync(MANIFEST, "utf8")).version,
        deadlines: { ...DEADLINES_MS, ...this.deps.deadlines },
      });
      void running.closed.then(removeFiles);
      return { running, secret, personsEnv };
    } catch (error) {
      removeFiles();
      throw new AgentUnavailable(`${entry.title} could not be started: ${messageOf(error)}`);
    }
  }

  /** Asked again before each step of the agent's, since some read their notes anew for each. */
  objectToNotes({ title, known }: AgentEntry, folder: string): AgentUnavailable | undefined {
    const found = this.deps.access.agentSetUps.findUnallowedLinks(folder, known?.notesPaths ?? []);
    const why = `${title} reads a project's notes by itself, and a symlink leads out of this folder`;
    return (
      found && askForLeave(`${why}: ${found.paths.join(", ")}. Allow that if its model may see the file.`, found.digest)
    );
  }

  async openSignIn(
    conversation: Conversation,
    entry: AgentEntry,
    { args, env }: NonNullable<SignIn["terminal"]>,
    size: TerminalSize | undefined,
  ): Promise<{ terminalId: string }> {
    const personsEnv = await this.personsEnvironment(conversation);
    const program = await this.require(entry, personsEnv);
    const launch = {
      program,
      args,
      cwd: this.folderOf(conversation),
      env: { ...environmentOf(entry, personsEnv), ...env },
    };
    return this.deps.dock.tabs.openProgram(entry.title, launch, size);
  }

  private async personsEnvironment(conversation: Conversation): Promise<Environment> {
    const { shells } = this.deps.dock;
    return shells.hostEnvironment(conversation, await shells.environment());
  }

  private async require(entry: AgentEntry, personsEnv: Environment): Promise<string> {
    const program = await locateAgent(entry, personsEnv);
    if (!program) throw new AgentUnavailable(describeMissing(entry));
    return program;
  }

  private async requireAllowedSetUp({ title, known }: AgentEntry, folder: string): Promise<void> {
    const found = await this.deps.access.agentSetUps
      .findUnallowed(folder, known?.setUpPaths ?? [])
      .catch((error: unknown) => {
        throw new AgentUnavailable(`${title} was not started: ${messageOf(error)}`);
      });
    if (!found) return;
    throw askForLeave(
      `This folder has settings that can make ${title} run programs outside the sandbox: ${found.paths.join(", ")}. They are new to Tandem or have changed. Allow them if you trust them.`,
      found.digest,
    );
  }
}
