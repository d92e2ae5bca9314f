import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { Node, Parser } from "web-tree-sitter";
import { BASH_GRAMMAR } from "../../common/own-files.ts";
import { isInert, literalValue } from "../../common/shell-words.ts";
import { firstUnseen } from "../../common/text.ts";

/** One simple command: a program and its arguments. */
export interface Part {
  /** As written. */
  typed: string[];
  /** As the program gets them. Undefined where that is known only when it runs. */
  words: (string | undefined)[];
}

/** What the rules need to know of a command. */
export interface CommandLine {
  /** Every simple command in it, at any depth. */
  parts: Part[];
  /** If not, `parts` may be incomplete. */
  isParsed: boolean;
  /** What it does besides starting its parts, to follow "It". No rule allows such a command. */
  obstacle?: string;
}

export type ReadCommand = (text: string) => CommandLine;

export const UNPARSED: CommandLine = { parts: [], isParsed: false, obstacle: "could not be parsed" };

const PARSE_TIMEOUT_MS = 1000;
/** How far to follow a script that is given to a shell as an argument. */
const MAX_SCRIPT_DEPTH = 3;

const SIMPLE_COMMANDS = ["command", "declaration_command", "unset_command"];
const JOINING = new Set(["program", "list", "pipeline", "subshell", "redirected_statement", "command"]);
const OPERATORS = new Set([";", "&", "&&", "||", "|", "|&", "(", ")"]);
/** These touch no file. */
const HARMLESS_REDIRECT = /^(?:[12]?>&[12]|(?:[12&]?>>?|<) ?\/dev\/null)$/;
const BETWEEN_WORDS = /^(?:\\\n)*[ \t](?:[ \t]|\\\n)*$/;
const BLANK = /^(?:[ \t\n]|[ \t]\\\n)*$/;

const OBSTACLES: [types: string[], words: string][] = [
  [["function_definition"], "defines a function"],
  [["heredoc_redirect", "herestring_redirect"], "has a here-document"],
  [["command_substitution"], "has a command substitution"],
  [["process_substitution"], "has a process substitution"],
  [["variable_assignment", "declaration_command", "unset_command"], "changes a variable"],
];
const UNCOVERED = "uses shell syntax that rules do not cover";

function wordNodes({ children }: Node): Node[] {
  const named = children.findIndex(({ type }) => type === "command_name");
  return children.slice(Math.max(named, 0)).filter(({ type }) => !type.endsWith("_redirect"));
}

/** The grammar now and then joins two lines into one command, or splits a word that goes on in the next line. */
function isMisread({ children }: Node, text: string): boolean {
  return children.some((child, index) => {
    const gap = text.slice(children[index - 1]?.endIndex ?? child.startIndex, child.startIndex);
    return text[child.startIndex] === "\n" || (gap !== "" && !BETWEEN_WORDS.test(gap));
  });
}

interface Token {
  kind: "program" | "argument" | "redirect" | "operator" | "comment" | "other";
  node: Node;
}

function tokensOf(root: Node): Token[] {
  const tokens: Token[] = [];
  const stack = [{ node: root, isInCommand: false }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, isInCommand } = next;
    const { type } = node;
    if (type === "file_redirect") tokens.push({ kind: "redirect", node });
    else if (isInCommand) tokens.push({ kind: type === "command_name" ? "program" : "argument", node });
    else if (!JOINING.has(type))
      tokens.push({ kind: OPERATORS.has(type) ? "operator" : type === "comment" ? type : "other", node });
    else for (const child of node.children.toReversed()) stack.push({ node: child, isInCommand: type === "command" });
  }
  return tokens;
}

/** Whether a shell would read this token as the grammar has. `gap` is the text since the token before it. */
function isAsItSeems({ kind, node: { text } }: Token, gap: string, previous: Token | undefined): boolean {
  const followsWord = previous !== undefined && previous.kind !== "operator" && previous.kind !== "comment";
  switch (kind) {
    case "program": {
      const startsLine = gap.replaceAll("\\\n", "").includes("\n");
      return BLANK.test(gap) && (!followsWord || startsLine) && literalValue(text) !== undefined;
    }
    case "argument":
      return followsWord && BETWEEN_WORDS.test(gap) && isInert(text);
    case "redirect":
      return (followsWord || previous?.node.type === ")") && BETWEEN_WORDS.test(gap);
    case "operator":
      // Two opening brackets begin arithmetic.
      return BLANK.test(gap) && !(text === "(" && previous?.node.type === "(");
    case "comment":
      return BLANK.test(gap) && (gap !== "" || !followsWord);
    case "other":
      return false;
  }
}

/**
 * The grammar is made for editors, and forgives much. So every character has to be accounted for: in a word that
 * expands harmlessly, in an operator, or as a blank between them.
 */
function findObstacle(root: Node, text: string): string | undefined {
  if (firstUnseen(text.replace(/[\n\t]/g, ""))) return "has a control or invisible character";
  const known = OBSTACLES.find(([types]) => root.descendantsOfType(types).length > 0);
  if (known) return known[1];
  let previous: Token | undefined;
  for (const token of tokensOf(root)) {
    const { kind, node } = token;
    if (kind === "redirect" && !HARMLESS_REDIRECT.test(node.text)) return "redirects to or from a file";
    if (!isAsItSeems(token, text.slice(previous?.node.endIndex ?? 0, node.startIndex), previous)) return UNCOVERED;
    previous = token;
  }
  return BLANK.test(text.slice(previous?.node.endIndex ?? 0)) ? undefined : UNCOVERED;
}

/** The script in `bash -c '…'` or `eval '…'`. */
function scriptIn({ words }: Part): string | undefined {
  if (words[0] === "eval") return words.includes(undefined) ? undefined : words.slice(1).join(" ");
  const shell = words.findIndex((word) => /^(?:ba|da|z)?sh$/.test(basename(word ?? "")));
  const option = words.findIndex((word, index) => index > shell && /^-[a-z]*c$/.test(word ?? ""));
  return shell >= 0 && option >= 0 ? words[option + 1] : undefined;
}

function read(parser: Parser, text: string, depth = 0): CommandLine {
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  // After a parse that was cut short, the next would otherwise resume it.
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return UNPARSED;
  try {
    const root = tree.rootNode;
    const commands = root.descendantsOfType(SIMPLE_COMMANDS);
    const own = commands
      .map((command) => wordNodes(command).map((word) => word.text))
      .map((typed) => ({ typed, words: typed.map(literalValue) }));
    const scripts = depth < MAX_SCRIPT_DEPTH ? own.flatMap((part) => scriptIn(part) ?? []) : [];
    const inner = scripts.map((script) => read(parser, script, depth + 1));
    const parts = [...own, ...inner.flatMap((line) => line.parts)];
    const isParsed = !root.hasError && !commands.some((command) => isMisread(command, text));
    if (!isParsed || inner.some((line) => !line.isParsed)) return { ...UNPARSED, parts };
    const obstacle = findObstacle(root, text) ?? inner.find((line) => line.obstacle)?.obstacle;
    return { parts, isParsed, obstacle: parts.length > 0 ? obstacle : (obstacle ?? "starts no program") };
  } finally {
    tree.delete();
  }
}

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init();
  return new Parser().setLanguage(await Language.load(await readFile(BASH_GRAMMAR)));
}

let loading: Promise<Parser> | undefined;

/** Loads bash's grammar, once. With no rules and nothing to ask, a command has no need of it. */
export async function loadCommandReader(): Promise<ReadCommand> {
  loading ??= loadParser();
  const parser = await loading;
  return (text) => read(parser, text);
}
