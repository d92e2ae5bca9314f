// Words whose meaning bash and zsh agree on. Commands and the person's rules are both held to these patterns.

const BARE = String.raw`[\p{L}\p{N}\p{M}_@%+=:,./#^~-]`;
const ESCAPED = String.raw`\\[^\n]`;
const SINGLE_QUOTED = "'[^']*'";
const IN_DOUBLE_QUOTES = `[^"\\\\$\`]|${ESCAPED}|\\$(?=")`;
/** zsh would work out a subscript after the name, and that can assign. */
const VARIABLE = String.raw`\$(?:[A-Za-z_]\w*|\?|\{[A-Za-z_]\w*\})(?![\w[])`;

const LITERAL_PIECE = `${BARE}|${ESCAPED}|${SINGLE_QUOTED}|"(?:${IN_DOUBLE_QUOTES})*"`;
const LITERAL = new RegExp(`^(?![#^~])(?:${LITERAL_PIECE})+$`, "u");
/** No braces: a range such as {Z..a} yields a backquote, which bash goes on to act on. */
const INERT = new RegExp(
  String.raw`^(?!#)(?:${BARE}|[*?[\]]|${ESCAPED}|${SINGLE_QUOTED}|${VARIABLE}|"(?:${IN_DOUBLE_QUOTES}|${VARIABLE})*")+$`,
  "u",
);

/** What a program gets for this word. Undefined if that depends on anything but the word. */
export function literalValue(word: string): string | undefined {
  if (!LITERAL.test(word)) return undefined;
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gsu,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
  );
}

/** Whether expanding the word runs nothing and changes nothing. It may hold patterns and plain variables. */
export function isInert(word: string): boolean {
  return INERT.test(word);
}

/** The leading words that a rule names. Undefined if it is anything but a program and literal arguments. */
export function wordsOfRule(rule: string): string[] | undefined {
  const typed = rule.match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^ \t])+/gsu) ?? [];
  const words = typed.flatMap((word) => literalValue(word) ?? []);
  const [program] = words;
  return words.length === typed.length && program && !program.includes("=") ? words : undefined;
}
