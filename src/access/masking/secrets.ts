import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { findAssigned } from "./assignments.ts";
import type { TextKind } from "./file-kinds.ts";
import { isStandIn } from "./secret-values.ts";

export type Range = [from: number, to: number];

/**
 * secretlint knows the services' token formats. Its other rules mask a whole URL, need a whole file,
 * or let the text itself switch masking off.
 */
const SERVICES = /-(github|npm|slack|sendgrid|shopify|linear|1password|openai|anthropic)$/;

const KEY_EDGE = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";

/** Secrets known by their shape. Where there is a group, it alone is the secret. Repeats are bounded, to keep a search linear. */
const SHAPES = [
  // A private key, whole or with its end out of view. Its lines may be numbered or otherwise prefixed.
  new RegExp(
    String.raw`-----BEGIN ${KEY_EDGE}(?:[\s\S]{0,16000}?-----END ${KEY_EDGE}|(?:(?:\n|\\n)[^\n]{0,160}[\w+/=]{20}={0,2}(?=\s|\\n|$)){1,250})`,
    "dg",
  ),
  /\b[a-z][a-z0-9+.-]{0,30}:\/\/[^\s:/?#@]{0,200}:(?!\$\{?\w+\}?@|\d{1,5}[/?#])([^\s"']{1,200}?)@(?![^\s/"']{0,200}@)/dgi,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg,
  /\b(?:sk-(?=[\w-]{0,200}[A-Za-z0-9]{16})|[sr]k_(?:live|test)_|AIza|ya29\.|glpat-|pypi-AgE|AGE-SECRET-KEY-|hf_(?=[A-Za-z]{30}))[\w-]{20,2000}/dg,
  /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,2000}/dg,
  /\bauthorization["']?: ?["']?(?:bearer|basic|token) ([\w.~+/=-]{8,4000})/dgi,
];
const KEY_END = new RegExp(`-----END ${KEY_EDGE}`, "g");
const KEY_LINE = /^\s*[\w+/=]{1,100}\s*$/;

function findByService(content: string): Range[] {
  const ranges: Range[] = [];
  const context = { report: ({ range }: { range: Range }) => ranges.push(range), createTranslator: () => () => ({}) };
  // The rules are called directly: secretlint's own runner is asynchronous, and the door decides and reads in one step.
  for (const rule of rules.filter(({ meta }) => SERVICES.test(meta.id))) {
    void rule.create(context as unknown as SecretLintRuleContext, {}).file?.({ content } as SecretLintSourceCode);
  }
  return ranges;
}

function findKeyEnds(text: string): Range[] {
  return [...text.matchAll(KEY_END)].flatMap(({ index, 0: end }): Range[] => {
    const lines = text.slice(Math.max(0, index - 16_000), index).split("\n");
    const body = lines.slice(lines.slice(0, -1).findLastIndex((line) => !KEY_LINE.test(line)) + 1).join("\n");
    return body.includes("\n") ? [[index - body.length, index + end.length]] : [];
  });
}

/** Where the recognisable secrets in a text are, in order and without overlaps. */
export function findSecrets(text: string, kind: TextKind): Range[] {
  const byShape = SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)]
      .filter(({ 1: value }) => value === undefined || !isStandIn(value))
      .map(({ indices }) => (indices?.[1] ?? indices?.[0]) as Range),
  );
  const merged: Range[] = [];
  for (const [from, to] of [...findByService(text), ...byShape, ...findAssigned(text, kind), ...findKeyEnds(text)].sort(
    (a, b) => a[0] - b[0],
  )) {
    const last = merged.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}
