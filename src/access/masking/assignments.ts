import { judgeName, type NameVerdict, TELLING_STEMS } from "./secret-names.ts";
import {
  isAboutPasswords,
  isAddress,
  isExpression,
  isJumbled,
  isRandom,
  isStandIn,
  isSureExpression,
  isSurelyAboutPasswords,
} from "./secret-values.ts";
import type { Range } from "./shapes.ts";
import { isCode, type TextKind } from "./text-kinds.ts";

const MIN_VALUE_CHARS = 6;
/** Alone, a hint in the name needs a value as long as a real key. */
const MIN_HINTED_CHARS = 16;
/** How far before a telling word its name and the start of its line are looked for. */
const LEAD_CHARS = 200;
/** A harmless value up to this long is searched in turn. Searching longer ones again and again would be quadratic. */
const SEARCHED_AGAIN_CHARS = 300;

const SEPARATORS = [
  // With a type between, as in `key: str = "…"`; plain; an XML element; define("NAME", "…"); a Kubernetes variable.
  String.raw`: ?&?\w{1,20} = (?=["'])`,
  String.raw`[ \t]{0,40}(?:(?<!\w)=>|:=|[:=])[ \t]{0,40}`,
  String.raw`>(?=[^<\n]{1,200}</)`,
  `(?<=["']), {0,20}(?=["'])`,
  String.raw`\r?\n {1,40}value: `,
];
/** From a telling word to the start of its value. Repeats are bounded, to keep a search linear. */
const NAME_AND_SEPARATOR = new RegExp(
  String.raw`((?:${TELLING_STEMS})[\w.-]{0,60})(?:\\?["']\]?)?(${SEPARATORS.join("|")})`,
  "gi",
);
const QUOTED =
  /[bru]?(?:"((?:[^"\\\n]|\\.){0,8000})"|'([^'\n]{0,8000})'|`([^`\n]{0,8000})`|\\"([^"\\\n]{0,8000})\\")/dy;
/** Where a value without quotes ends. */
const BARE = {
  line: /(?:[^\s]|[ \t]{1,20}(?=[^\s#])){1,8000}/y,
  word: /\S{1,8000}/y,
  inQuotes: /[^\s"'`\\]{1,8000}/y,
  inText: /[^\s"'`\\,;()&<>[\]{}|]{1,8000}/y,
  inList: /[^\s"'`;]{1,8000}/y,
  element: /[^<\n]{1,200}/y,
};
/** Indentation, and what grep, diff, cat -n, a comment or a list put before a line. */
const LINE_START = /^(?:\S*[:-]\d+[:-]|\S+:(?=\S)|\S+:$)?[\s\d#+<>-]*(?:(?:export|ENV|ARG|declare -x|name:) +)?$/;
const STRING_END = /["'`][\s+,).;]/y;
const ENTRY_END = /[;,"']| ?\}/y;
const LINE_END = /[ \t\r]{0,200}(?:\n|$|#)/y;

interface Assignment extends NameVerdict {
  name: string;
  value: string;
  range: Range;
  isQuoted: boolean;
  /** Written as an environment variable is, so that the value is text whatever it looks like. */
  isVariable: boolean;
  /** Nothing else is on its line, as in a settings file. */
  isWholeLine: boolean;
  /** Punctuation around it says that it is part of a statement. */
  isInStatement: boolean;
  /** It ends as an entry of a connection string or of a map on one line does. */
  isInList: boolean;
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** The whole name around a telling word, and what is before it on its line. */
function nameAt(
  text: string,
  { index, 1: end = "" }: RegExpExecArray,
): { name: string; lead: string; startsLine: boolean } {
  const floor = Math.max(0, index - LEAD_CHARS);
  let start = index;
  while (start > floor && /[\w.-]/.test(text.charAt(start - 1))) start--;
  while (text[start] === "-") start++;
  const before = text.slice(floor, start);
  const lead = before.slice(before.lastIndexOf("\n") + 1);
  const isWholeLead = floor === 0 || lead.length < before.length;
  return { name: text.slice(start, index) + end, lead, startsLine: isWholeLead && LINE_START.test(lead) };
}

/** Where a value ends that has neither quotes nor a line to itself. */
function extentAfter(lead: string, separator: string, isVariable: boolean): RegExp {
  if (separator === ">") return BARE.element;
  if (separator === "=" && /\w;$/.test(lead)) return BARE.inList;
  if (isVariable) return /["'`]$/.test(lead) ? BARE.inQuotes : BARE.word;
  return separator === "=" && lead.endsWith("--") ? BARE.inQuotes : BARE.inText;
}

function readAssignment(text: string, match: RegExpExecArray, kind: TextKind): Assignment | undefined {
  const { name, lead, startsLine } = nameAt(text, match);
  const verdict = judgeName(isCode(kind) ? name.slice(name.lastIndexOf(".") + 1) : name);
  const separator = match[2] as string;
  if (!verdict || (separator.startsWith(",") && !/define\( ?["']$/.test(lead))) return undefined;
  if (separator === ">" && !lead.endsWith("<")) return undefined;

  const from = match.index + match[0].length;
  const isEnvLine = kind === "variables" && startsLine;
  const isShellWord = separator === "=" && (startsLine || /[\s"'`]$/.test(lead));
  // In code, only a string holds a shell's words.
  const mayBeShell = !isCode(kind) || (kind === "code" && /["'`]$/.test(lead));
  const isVariable =
    isEnvLine || (/^[A-Z][A-Z\d_]*$/.test(name) && (kind === "settings" || (isShellWord && mayBeShell)));
  const placing = { isQuoted: false, isWholeLine: false, isInStatement: false, isInList: false };
  const common = { ...verdict, name, isVariable, ...placing };
  // In "token=" + value, the quote ends a string, and "==", "::" and "=>" assign nothing.
  const endsString = separator === "=" && !startsLine && matchAt(STRING_END, text, from);
  if (endsString || (!isVariable && /[=:>]/.test(text.charAt(from)))) return undefined;
  const quoted = matchAt(QUOTED, text, from)?.indices?.slice(1).find(Boolean);
  if (quoted) return { ...common, value: text.slice(...quoted), range: quoted, isQuoted: true };

  const valueBy = (extent: RegExp): string => matchAt(extent, text, from)?.[0] ?? "";
  const word = startsLine && separator !== ">" && !isCode(kind) ? valueBy(isEnvLine ? BARE.line : BARE.word) : "";
  const isWholeLine =
    word !== "" && matchAt(LINE_END, text, from + word.length) !== null && (isVariable || !/[,;{(]$/.test(word));
  const value = isWholeLine ? word : valueBy(extentAfter(lead, separator, isVariable)).replace(/[.,:;]$/, "");
  const range: Range = [from, from + value.length];
  const next = text.charAt(range[1]);
  const isInStatement =
    !isWholeLine && (/[,()[\]}]/.test(next) || (separator !== "=" && (next === ";" || separator.includes("="))));
  return { ...common, value, range, isWholeLine, isInStatement, isInList: matchAt(ENTRY_END, text, range[1]) !== null };
}

/** An environment variable holds text, so under a secret's name nearly any value is the secret. */
function isSecretVariable({ meaning, isQualified, value }: Assignment): boolean {
  const isKeyLike = value.length >= MIN_HINTED_CHARS && !isAddress(value) && (isRandom(value) || isJumbled(value));
  if (meaning === "hint" || (meaning === "secret" && isQualified)) return isKeyLike;
  if (isQualified) return !/^(?:[a-z]{1,9}\d{0,3}[a-z]{0,2}|\d+[a-z]{0,7})$/.test(value) && !isAddress(value);
  return meaning === "password" || !/^\d{1,15}$/.test(value);
}

/** Elsewhere the value may be code, a label or the name of a secret. */
function isSecretLiteral(assignment: Assignment, kind: TextKind): boolean {
  const { name, meaning, isQualified, value, isQuoted, isWholeLine, isInStatement, isInList } = assignment;
  if (isAddress(value)) return false;
  const hasDigit = /\d/.test(value);
  const isLong = value.length >= MIN_HINTED_CHARS;
  const mayBeName = !isQuoted && (isCode(kind) || isInStatement);
  // A plain "key" is nearly always that of a map or a cache.
  if (meaning === "hint" || isQualified)
    return !/(^|\.)keys?$/i.test(name) && isLong && (isQuoted || hasDigit) && isRandom(value);
  // A terminal may be showing a settings file, though there only quotes tell a value from a name.
  const isSetting = kind === "settings" ? isQuoted || isWholeLine || isInList : kind === "unknown" && isQuoted;
  if (meaning === "password" && isSetting && !isSurelyAboutPasswords(value)) return true;
  if (isRandom(value)) return !mayBeName || (isLong && hasDigit);
  if (mayBeName || kind === "tests" || isAboutPasswords(value)) return false;
  const isLiteral = kind !== "wording" && (isQuoted || (kind === "settings" && isWholeLine));
  const isInCapitals = isWholeLine && name === name.toUpperCase();
  if (meaning === "secret")
    return isJumbled(value) || (hasDigit && (isInCapitals || (/key$/i.test(name) && /^[a-z\d]+$/i.test(value))));
  return kind === "code" ? !/\s/.test(value) : isLiteral || hasDigit || isInCapitals;
}

function isSecret(assignment: Assignment, kind: TextKind): boolean {
  const { value, isQuoted, isVariable } = assignment;
  if (value.length < MIN_VALUE_CHARS || isStandIn(value)) return false;
  if (!isQuoted && kind !== "variables" && (isVariable ? isSureExpression(value) : isExpression(value))) return false;
  return isVariable ? isSecretVariable(assignment) : isSecretLiteral(assignment, kind);
}

/** The values that are secrets, going by their names, their looks and the kind of text together. */
export function findAssigned(text: string, kind: TextKind): Range[] {
  const ranges: Range[] = [];
  for (let position = 0; ; ) {
    const match = matchAt(NAME_AND_SEPARATOR, text, position);
    if (!match) return ranges;
    position = match.index + match[0].length;
    const assignment = readAssignment(text, match, kind);
    if (!assignment) continue;
    const isFound = isSecret(assignment, kind);
    if (isFound) ranges.push(assignment.range);
    if (isFound || assignment.value.length > SEARCHED_AGAIN_CHARS) position = assignment.range[1];
  }
}
