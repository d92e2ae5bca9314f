import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, Problem } from "../../common/problem.ts";
import type { AgentOffer, AgentSetting } from "../../protocol/agents.ts";
import { KEY_VARIABLES } from "../../protocol/providers.ts";
import { type Harness, KNOWN_AGENTS, type KnownAgent } from "./known-agents.ts";

type Environment = Record<string, string>;

/** An agent that the person can choose. */
export interface AgentEntry extends AgentOffer, Required<AgentSetting> {
  known: KnownAgent | undefined;
}

/** Such as "acp", "--acp" or "--experimental-acp". */
const isProtocolWord = (word: string): boolean => /(^|-)acp$/.test(word);

/** An argument such as "opencode" may be another agent's provider. It is the program only if the protocol's word follows. */
function isStartedBy({ pattern, args: needed }: KnownAgent, command: string, args: string[]): boolean {
  const isProgram = (word: string, index: number): boolean =>
    pattern.test(word) &&
    !/^--?(m|model|provider)$/.test(args[index - 1] ?? "") &&
    (needed.length === 0 || args.slice(index + 1).some(isProtocolWord));
  return pattern.test(command) || args.some(isProgram);
}

function entryFor(name: string, setting: AgentSetting = { env: {}, keepEnv: [] }): AgentEntry {
  const named = KNOWN_AGENTS.find((agent) => agent.name === name);
  const command = setting.command ?? named?.command ?? name;
  const given = setting.args ?? [];
  const known = KNOWN_AGENTS.find((agent) => isStartedBy(agent, command, given)) ?? named;
  // A wrapper's arguments are its own.
  const needsWord = known && (!setting.args || known.pattern.test(command)) && !given.some(isProtocolWord);
  const args = needsWord ? [...known.args, ...given] : given;
  return { ...setting, name, title: named?.title ?? name, reach: known?.reach ?? "unknown", command, args, known };
}

/** The known agents, installed or not, and those in the settings. */
export function listAgents(settings: ReadonlyMap<string, AgentSetting>): AgentEntry[] {
  const names = new Set([...KNOWN_AGENTS.map(({ name }) => name), ...settings.keys()]);
  return [...names].map((name) => entryFor(name, settings.get(name)));
}

/** The person's environment without Tandem's keys, so that no agent bills a key when it has an account. */
export function environmentOf({ env, keepEnv }: AgentEntry, persons: Environment): Environment {
  const isGiven = (name: string): boolean => !KEY_VARIABLES.includes(name) || keepEnv.includes(name);
  return { ...Object.fromEntries(Object.entries(persons).filter(([name]) => isGiven(name))), ...env };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What `over` names comes last, since of two rules opencode follows the later. */
function overlay(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over;
  const kept = Object.entries(under).filter(([name]) => !Object.hasOwn(over, name));
  return Object.fromEntries([
    ...kept,
    ...Object.entries(over).map(([name, value]) => [name, overlay(under[name], value)]),
  ]);
}

/** The arguments and environment that start an agent in its harness. `folder` takes the harness's file. */
export function harnessed(
  { args }: AgentEntry,
  { env: plain, jsonEnv = {}, file }: Harness,
  base: Environment,
  folder: string,
): { args: string[]; env: Environment } {
  const env = { ...base, ...plain };
  for (const [name, value] of Object.entries(jsonEnv)) {
    const persons: unknown = attempt(() => JSON.parse(base[name]?.trim() || "{}"));
    if (!isRecord(persons)) throw new Problem(`${name} must hold one { … } object of JSON.`);
    env[name] = JSON.stringify(overlay(persons, value));
  }
  if (!file) return { args, env };
  const path = join(folder, file.name);
  writeFileSync(path, file.text);
  return { args: [...args, file.flag, path], env };
}

/** The arguments that run the agent's program for the person, and not for the protocol. */
export function terminalArgs({ args, known }: AgentEntry, added: string[]): string[] {
  return [...args.filter((word) => !known?.args.includes(word)), ...added];
}
