// Secrets that are known by their shape alone. Every repeat is bounded, to keep a search linear.
import { isStandIn } from "./secret-values.ts";

export type Range = [from: number, to: number];

/** The tokens of services, each known by its prefix. No letter may come before one, or it is the end of a word. */
const TOKENS = {
  "1Password": /ops_ey[\w+/=-]{100,4000}/,
  Anthropic: /sk-ant-[\w-]{90,2000}/,
  GitHub: /gh[opsur]_\w{36,255}|github_pat_\w{82,255}/,
  Linear: /lin_api_\w{32,255}/,
  // Of an exact length, since npm's own environment variables start the same way.
  npm: /npm_\w{36}(?!\w)/,
  // Two parts, which make 69 characters with the prefix.
  SendGrid: /SG\.(?=[\w-]{1,64}\.)[\w.-]{66}(?!\w)/,
  Shopify: /shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,255}/,
  Slack: /(?:xox[abopr]|xapp)(?:-[A-Za-z\d]{1,255}){2,20}/,
};

const KEY_EDGE = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const MAX_KEY_CHARS = 16_000;

/** Where there is a group, it alone is the secret. */
const SHAPES = [
  ...Object.values(TOKENS).map(({ source }) => new RegExp(`(?<![A-Za-z])(?:${source})`, "dg")),
  // OpenAI's keys have its name, in base64, in the middle.
  /sk-[\w-]{20,100}T3BlbkFJ[\w-]{20,2000}/dg,
  // The address of a Slack webhook is all that it takes to post there.
  /https:\/\/hooks\.slack\.com\/services(?:\/[a-z\d]{1,255}){3}/dgi,
  // A token of GitHub's in the place of a user's name.
  /:\/\/([^\s/]{1,256}):x-oauth-basic@/dg,
  // A private key, whole or with its end out of view. Its lines may be numbered or otherwise prefixed.
  new RegExp(
    String.raw`-----BEGIN ${KEY_EDGE}(?:[\s\S]{0,${MAX_KEY_CHARS}}?-----END ${KEY_EDGE}|(?:(?:\n|\\n)[^\n]{0,160}[\w+/=]{20}={0,2}(?=\s|\\n|$)){1,250})`,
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

/** The private keys whose start is out of view. */
function findKeyEnds(text: string): Range[] {
  return [...text.matchAll(KEY_END)].flatMap(({ index, 0: end }): Range[] => {
    const lines = text.slice(Math.max(0, index - MAX_KEY_CHARS), index).split("\n");
    const body = lines.slice(lines.slice(0, -1).findLastIndex((line) => !KEY_LINE.test(line)) + 1).join("\n");
    return body.includes("\n") ? [[index - body.length, index + end.length]] : [];
  });
}

export function findByShape(text: string): Range[] {
  const whole = SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)]
      .filter(({ 1: value }) => value === undefined || !isStandIn(value))
      .map(({ indices }) => (indices?.[1] ?? indices?.[0]) as Range),
  );
  return [...whole, ...findKeyEnds(text)];
}
