import { basename } from "node:path";
import { wordsOfRule } from "../../common/shell-words.ts";
import { cut } from "../../common/text.ts";
import type { CommandLine, Part } from "./command-line.ts";

type Words = Part["words"];

const SHOWN_CHARS = 60;
const MAX_SUGGESTED_RULES = 5;
const MAX_SUGGESTED_CHARS = 200;
/** How far into a command a deny rule looks for the program, past wrappers and their options. */
const MAX_SKIPPED_WORDS = 32;

const named = (names: string): Set<string | undefined> => new Set(names.split(" "));

/** Each starts the program that follows its own options. */
const WRAPPERS = named("sudo doas env command builtin exec time timeout nice nohup setsid stdbuf xargs watch coproc");
/** Their arguments are code, or name any other program, so a few leading words say nothing of what runs. */
const RUNNERS = named("bash sh zsh dash fish eval source . trap alias python python3 node perl ruby php npx ssh");
/** Whatever their arguments, these start nothing and write nothing. */
const READERS = named("ls cat echo pwd cd head tail wc grep which true false sleep stat du df basename dirname");
/** After these the next word is still part of what to do, as in `npm run build` or `python -m pytest`. */
const LEADS_ON = named("run exec compose -m");
/** With -v these assign a variable, or work out a subscript, which can run a command. */
const ASSIGNERS = named("printf print test");

export function quoteWords(text: string): string {
  return `“${text.length > SHOWN_CHARS ? `${cut(text, SHOWN_CHARS)}…` : text}”`;
}

function readable(rules: readonly string[]): { rule: string; leading: string[] }[] {
  return rules.flatMap((rule) => {
    const leading = wordsOfRule(rule);
    return leading ? [{ rule, leading }] : [];
  });
}

/** Where the next word that matters may be: at `from`, or after options, each of which may have a value. */
function pastOptions(words: Words, from: number, isOption = /^-/): number[] {
  const places = new Set([from]);
  for (const place of places)
    if (place < MAX_SKIPPED_WORDS && isOption.test(words[place] ?? "")) {
      places.add(place + 1);
      if (/^-[^=]*$/.test(words[place] ?? "")) places.add(place + 2);
    }
  return [...places];
}

function programPlaces(words: Words): number[] {
  const places = new Set([0]);
  for (const place of places) {
    const onlyLooksUp = words[place] === "command" && /^-[vV]$/.test(words[place + 1] ?? "");
    if (place < MAX_SKIPPED_WORDS && WRAPPERS.has(basename(words[place] ?? "")) && !onlyLooksUp)
      for (const next of pastOptions(words, place + 1, /^(?:-|\d|\w+=)/)) places.add(next);
  }
  return [...places];
}

/** A deny rule also sees through a path, a wrapper such as sudo, and options between the program and the rest. */
function isDenied({ words }: Part, [program = "", ...rest]: string[], countsUnknown: boolean): boolean {
  const goesOnAt = (start: number): boolean => {
    const differs = rest.findIndex((word, index) => words[start + index] !== word);
    const place = start + differs;
    return differs < 0 || (countsUnknown && place < words.length && words[place] === undefined);
  };
  return programPlaces(words).some(
    (place) => basename(words[place] ?? "") === basename(program) && pastOptions(words, place + 1).some(goesOnAt),
  );
}

/** The first rule that denies a part of the command. With `countsUnknown`, a variable or a pattern could be any word. */
export function findDenial(
  { parts }: CommandLine,
  rules: readonly string[],
  countsUnknown = false,
): string | undefined {
  return readable(rules).find(({ leading }) => parts.some((part) => isDenied(part, leading, countsUnknown)))?.rule;
}

function mayAssign({ words: [program, ...rest] }: Part): boolean {
  const options = program === "test" ? rest : rest.slice(0, 1);
  return ASSIGNERS.has(program) && options.some((word) => word === undefined || /^-\w*[vR]/.test(word));
}

function ruleFor({ words }: Part, rules: ReturnType<typeof readable>): string | undefined {
  return rules.find(({ leading }) => leading.every((word, index) => words[index] === word))?.rule;
}

/** The rules that between them allow every part of the command, or else a sentence on why they do not. */
export function findAllowance(line: CommandLine, allow: readonly string[]): { rules: string[] } | { gap: string } {
  const obstacle = line.obstacle ?? (line.parts.some(mayAssign) ? "may change a variable" : undefined);
  if (obstacle) return { gap: `It ${obstacle}, so no rule can allow it.` };
  const rules = readable(allow);
  const used = new Set<string>();
  for (const part of line.parts) {
    const rule = ruleFor(part, rules);
    if (rule === undefined) return { gap: `No rule allows ${quoteWords(part.typed.join(" "))}.` };
    used.add(rule);
  }
  return { rules: [...used] };
}

/** How many leading words name what the part does. Where that cannot be told, all of them. */
function countLeading({ words }: Part): number {
  const [program, second, third] = words;
  const isName = (word = ""): boolean => /^[a-z][\w:-]*$/i.test(word);
  if (READERS.has(program)) return 1;
  if (WRAPPERS.has(program)) return words.length;
  if (LEADS_ON.has(second)) return isName(third) && !RUNNERS.has(third) ? 3 : words.length;
  return isName(second) && !RUNNERS.has(program) ? 2 : words.length;
}

function suggestRule(part: Part): string | undefined {
  const [program = "", ...rest] = part.words;
  const name = basename(program);
  // Such a rule would allow anything at all.
  if ((RUNNERS.has(name) || WRAPPERS.has(name)) && rest.every((word) => word?.startsWith("-"))) return undefined;
  const rule = part.typed.slice(0, countLeading(part)).join(" ");
  return wordsOfRule(rule) && rule.length <= MAX_SUGGESTED_CHARS && !rule.includes("\n") ? rule : undefined;
}

/** The rules that "Always allow" would add, one for each part that lacks one. None if some part cannot have one. */
export function suggestRules(line: CommandLine, allow: readonly string[]): string[] {
  const known = readable(allow);
  const added: string[] = [];
  for (const part of line.parts) {
    if (ruleFor(part, known) ?? ruleFor(part, readable(added))) continue;
    const rule = suggestRule(part);
    if (rule === undefined || added.length === MAX_SUGGESTED_RULES) return [];
    added.push(rule);
  }
  return added;
}
