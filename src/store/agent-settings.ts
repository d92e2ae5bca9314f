import { homedir } from "node:os";
import { getNodeValue, type Node } from "jsonc-parser";
import { z } from "zod";
import { cut } from "../common/text.ts";
import type { AgentSetting } from "../protocol/agents.ts";

const MAX_AGENTS = 100;
const MAX_NAME_CHARS = 100;

const word = z
  .union([z.string(), z.number(), z.boolean()])
  .transform((value) => String(value).replace(/^~(?=\/)/, homedir))
  .refine((text) => !text.includes("\0"));
/** One word counts as a list of one. With a space in it, it could be one or several. */
const words = z.union([z.array(word), word.pipe(z.string().regex(/^\S+$/)).transform((one) => [one])]);
const AGENT = z.object({
  command: word.pipe(z.string().trim().min(1)).optional(),
  args: words.optional(),
  env: z.record(z.string().regex(/^[^=\0]+$/), word).default({}),
  keepEnv: words.default([]),
});
const ALLOWED: Record<string, string> = {
  command: "a program's name or path",
  args: 'a list with one text for each argument, such as ["--acp"]',
  env: "a { … } object of names and texts",
  keepEnv: "a list of variables' names",
};
/** Entries that are copied from an editor's settings have a "type". */
const KNOWN_FIELDS = [...Object.keys(ALLOWED), "type"];
const DOTTED_KEY = /^agents\.(.+?)(?:\.(command|args|env|keepEnv))?$/;

function membersOf(object: Node | undefined): [name: string, value: Node][] {
  return (object?.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[name.value, value]] : [],
  );
}

/** Each agent's fields, whether they stand in sections or under dotted keys. The last one wins, and null unsets. */
function gatherFields(root: Node | undefined, problems: string[]): Map<string, Map<string, unknown>> {
  const agents = new Map<string, Map<string, unknown>>();
  const visit = (key: string, node: Node): void => {
    const [, name, field] = DOTTED_KEY.exec(key) ?? [];
    if (key !== "agents" && !name) return;
    if (!field && node.type === "null") return;
    if (!field && node.type !== "object") return void problems.push(`${cut(key, 200)} must be a { … } object.`);
    if (!name) {
      for (const [inner, value] of membersOf(node)) visit(`agents.${inner}`, value);
      return;
    }
    const fields = agents.get(name) ?? new Map<string, unknown>();
    for (const [inner, value] of field ? [[field, node] as const] : membersOf(node))
      fields.set(inner, getNodeValue(value) ?? undefined);
    agents.set(name, fields);
  };
  for (const [key, node] of membersOf(root)) visit(key, node);
  return agents;
}

/** The "agents" of settings.json. A problem never quotes a value, which may be a key. */
export function readAgents(root: Node | undefined): { agents: Map<string, AgentSetting>; problems: string[] } {
  const problems: string[] = [];
  const agents = new Map<string, AgentSetting>();
  const gathered = [...gatherFields(root, problems)];
  if (gathered.length > MAX_AGENTS) problems.push(`only the first ${MAX_AGENTS} of "agents" are used.`);
  for (const [name, fields] of gathered.slice(0, MAX_AGENTS)) {
    const place = `agents.${cut(name, MAX_NAME_CHARS)}`;
    const unknown = [...fields.keys()].find((field) => !KNOWN_FIELDS.includes(field));
    if (unknown !== undefined)
      problems.push(`${place}.${cut(unknown, 100)} is not a setting. An agent has ${Object.keys(ALLOWED).join(", ")}.`);
    const { data, error } = AGENT.safeParse(Object.fromEntries(fields));
    const field = String(error?.issues[0]?.path[0]);
    if (name.length > MAX_NAME_CHARS || name !== name.trim())
      problems.push(
        `the name in “${place}” must have no space at either end, and at most ${MAX_NAME_CHARS} characters.`,
      );
    else if (data) agents.set(name, data);
    else problems.push(`${place}.${field} must be ${ALLOWED[field]}. That entry is ignored.`);
  }
  return { agents, problems: problems.slice(0, MAX_AGENTS).map((problem) => `settings.json: ${problem}`) };
}
