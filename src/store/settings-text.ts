import { isUtf8 } from "node:buffer";
import { distance } from "fastest-levenshtein";
import {
  applyEdits,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { wordsOfRule } from "../common/shell-words.ts";
import { cut } from "../common/text.ts";
import type { AgentSetting } from "../protocol/agents.ts";
import { SETTING_FIELDS, SETTING_KEYS, type SettingKey, type Settings } from "../protocol/settings.ts";
import { readAgents } from "./agent-settings.ts";

/** What is wrong with each setting that has fallen back on another value. */
export type Faults = Map<SettingKey, string>;

export type ParsedSettings =
  | { readable: true; values: Settings; agents: Map<string, AgentSetting>; problems: string[]; faults: Faults }
  | { readable: false; fault: string };

const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

function mapKeys(valueFor: (key: SettingKey) => unknown): Settings {
  return Object.fromEntries(SETTING_KEYS.map((key) => [key, valueFor(key)])) as Settings;
}

function fallback(key: SettingKey): unknown {
  return SETTING_FIELDS[key].strictest ?? SETTING_FIELDS[key].initial;
}

/** For when the file says something, but it is not known what. */
export function strictestSettings(): Settings {
  return mapKeys(fallback);
}

/** Windows editors save UTF-16, UTF-8 with a byte-order mark, or their legacy code page. */
export function decodeSettings(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  const unmarked = isUtf8(bytes) ? "utf-8" : "windows-1252";
  return new TextDecoder(mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : unmarked).decode(bytes);
}

/** Every value by its dotted path, so that VS Code's dotted keys work and a section may stand twice. The last one wins. */
function nodesByPath(object: Node | undefined, prefix = "", nodes = new Map<string, Node>()): Map<string, Node> {
  for (const { children: [name, value] = [] } of object?.children ?? []) {
    if (!name || !value) continue;
    nodes.set(prefix + name.value, value);
    if (value.type === "object") nodesByPath(value, `${prefix}${name.value}.`, nodes);
  }
  return nodes;
}

/** The sections around a key, from the outermost: "a" and "a.b" for "a.b.c". */
function sectionsOf(key: SettingKey): string[] {
  return [...key.matchAll(/\./g)].map(({ index }) => key.slice(0, index));
}

/** A slip of the pen, or a safety setting outside its section. Any other unknown key is left alone. */
function isNearMiss(path: string, key: SettingKey): boolean {
  if (Object.hasOwn(SETTING_FIELDS, path)) return false;
  return `codeExecution.${path}` === key || distance(path.replace(/[-_ ]/g, "").toLowerCase(), key.toLowerCase()) <= 1;
}

function readValue(key: SettingKey, nodes: Map<string, Node>, faults: Faults): unknown {
  const field = SETTING_FIELDS[key];
  const node = nodes.get(key);
  if (!node) {
    const broken = sectionsOf(key).find((path) => !["object", "null", undefined].includes(nodes.get(path)?.type));
    const misspelt = [...nodes.keys()].find((path) => isNearMiss(path, key));
    if (broken) faults.set(key, `settings.json: ${broken} must be a { … } object.`);
    else if (misspelt) faults.set(key, `settings.json: ${misspelt} is not a setting. Write ${key}.`);
    return broken || misspelt ? fallback(key) : field.initial;
  }
  const value: unknown = getNodeValue(node);
  if (value === null) return field.initial;
  const parsed = field.schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const using = fallback(key) === "" ? "It is ignored" : `Using ${JSON.stringify(fallback(key))}`;
  faults.set(key, `settings.json: ${key} must be ${field.allowed}, not ${cut(JSON.stringify(value), 80)}. ${using}.`);
  return fallback(key);
}

/** One bad rule leaves the others as they are. */
function problemsOfRules(values: Settings): string[] {
  const effects = { allow: "It allows nothing.", deny: "Until it is mended, every command asks." };
  return (["allow", "deny"] as const).flatMap((list) =>
    values[`codeExecution.rules.${list}`]
      .filter((rule) => !wordsOfRule(rule))
      .map(
        (rule) =>
          `settings.json: the ${list} rule ${cut(JSON.stringify(rule), 80)} cannot be read. A rule is a command's leading words, such as "npm test", with no patterns or operators. ${effects[list]}`,
      ),
  );
}

export function parseSettings(text: string): ParsedSettings {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, PARSE_OPTIONS);
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    const what = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return { readable: false, fault: `${what} on line ${line}` };
  }
  if (root && root.type !== "object") return { readable: false, fault: "it must hold one { … } object" };
  const nodes = nodesByPath(root);
  const faults: Faults = new Map();
  const values = mapKeys((key) => readValue(key, nodes, faults));
  const { agents, problems } = readAgents(root);
  const all = new Set([...faults.values(), ...problemsOfRules(values), ...problems]);
  return { readable: true, values, agents, problems: [...all], faults };
}

function replaceNode(text: string, { offset, length }: Node, content: string): string {
  return applyEdits(text, [{ offset, length, content }]);
}

/** Changes one value and leaves the rest of the text, comments included, as it is. */
export function editSettings(text: string, key: SettingKey, value: unknown): string {
  const nodes = nodesByPath(parseTree(text, [], PARSE_OPTIONS));
  const node = nodes.get(key);
  if (node) return replaceNode(text, node, JSON.stringify(value));
  const empty = sectionsOf(key)
    .map((path) => nodes.get(path))
    .find((section) => section?.type === "null");
  if (empty) return editSettings(replaceNode(text, empty, "{}"), key, value);
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: 2, insertFinalNewline: true };
  // At the front: added at the end, it would come between the last value and that value's comment.
  return applyEdits(text, modify(text, key.split("."), value, { formattingOptions, getInsertionIndex: () => 0 }));
}
