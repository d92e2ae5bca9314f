/**
 * What a name says of its value. A "password" may be any word that a person chose. A "secret" was usually made by
 * a machine. A "hint" is a name that many harmless values have too, so the value has to speak for itself.
 */
type NameMeaning = "password" | "secret" | "hint";

/** Every telling word holds one of these, so a search need look at no other name. */
export const TELLING_STEMS = "secret|token|pass|pw|key|salt|pepper|cred|auth|pat";

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().replace(/\s+/g, "|")})$`);

const PASSWORD = /pass(word|wd|phrase|code)$/;
/** Alone, or in code, these usually mean something else. */
const SHORT_PASSWORD = anyOf("pass pwd pw dbpass");
const SECRET = /(secret|token|(api|access|secret|private|app|master)key)$/;
const HINT = anyOf("keys secrets tokens salt pepper credentials? creds auth pat");
const SECRET_KEY_KINDS = anyOf(`
  api access secret private app application client encryption encrypt crypt crypto cipher aes signing sign hmac jwt
  master admin root service role account auth license licence deploy subscription shared consumer write`);
const HARMLESS_KEY_KINDS = anyOf(`
  public pub publishable site primary foreign unique sort partition row cache idempotency object gpg translation`);
/** After a telling word, these say which of several secrets it is, or how it is written. */
const VARIANTS = anyOf(`
  prod production live dev development stage staging test testing qa local sandbox old new previous next primary
  secondary backup base data value string hex b base64 plain v \\d+`);
/** After a telling word, these make it something about the secret. */
const ATTRIBUTES = anyOf(`
  files? paths? dir directory folder location url uri endpoint host server port domain sock socket names? ids? arn ref
  type kind mode method format alg algorithm version length len size count limit min max ttl timeout lifetime
  expiry expires expiration age header prefix suffix field param label title text message error hint placeholder
  pattern regexp? re chars characters alphabet policy provider issuer audience scopes? enabled required user username
  fingerprint sha checksum command cmd`);
/** Before "password", these make it a label or an action. */
const ACTIONS = anyOf(`
  forgot forgotten reset change confirm repeat enter show hide invalid wrong incorrect missing weak empty update
  toggle ask has is use require label`);

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function meaningOfWord(word: string, earlier: string[]): NameMeaning | undefined {
  const previous = earlier.at(-1);
  if (PASSWORD.test(word)) return earlier.some((one) => ACTIONS.test(one)) ? "hint" : "password";
  if (SHORT_PASSWORD.test(word)) return previous && !/^(old|first|second|proxy)$/.test(previous) ? "password" : "hint";
  if (SECRET.test(word)) return "secret";
  if (word !== "key") return HINT.test(word) ? "hint" : undefined;
  if (previous === undefined) return "hint";
  return HARMLESS_KEY_KINDS.test(previous) ? undefined : SECRET_KEY_KINDS.test(previous) ? "secret" : "hint";
}

export interface NameVerdict {
  meaning: NameMeaning;
  /** Unknown words follow the telling one. PASSWORD_EU is a password, and PASSWORD_HASHER is not. */
  isQualified: boolean;
}

/** The last telling word decides: PASSWORD_RESET_TOKEN is a token, and TOKEN_URL is no secret. */
export function judgeName(name: string): NameVerdict | undefined {
  const words = wordsOf(name);
  if (ATTRIBUTES.test(words.at(-1) ?? "")) return undefined;
  for (let index = words.length - 1; index >= 0; index--) {
    const meaning = meaningOfWord(words[index] as string, words.slice(0, index));
    if (meaning) return { meaning, isQualified: !words.slice(index + 1).every((word) => VARIANTS.test(word)) };
  }
  return undefined;
}
