// What a value looks like, whatever its name.

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PRONOUNCEABLE = /^(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*(?:q[^ul]|[jvx][^aeiouypct]|[^aeiounbdrs][jz]))/i;
/** Of a longer value, the start is enough to judge by. */
const JUDGED_CHARS = 200;
const MIN_RANDOM_CHARS = 8;

const REFERENCES = [
  /^\\?\$(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*)(?:$|[/:$"'])|^\$\d$/,
  /^(?:\$\(|`)[a-z][\w./-]*(?:\s|[)`]$|$)/,
  /^[$#]?\{\{(?:\s|$|[\w.]+\}\})|^[$#]\{[\w.]+(?:[:[(\s-]|$)|[$#]\{[\w.]+\}|\{\{ ?[\w.]+ ?\}\}/,
  /^(?:\{[\w.]*\}|%\w+%|%\(\w+\)s|<[\w .-]+>|<[a-z]+|\[[\w .-]+\])$/,
];
const PLACEHOLDERS = [
  /^(?:[~^]?\d{1,3}\.\d{1,3}\.\d{1,3}|0x[\da-f]{1,8})$/i,
  /^(?:true|false|null|none|undefined|required|optional|string|boolean|number|redacted|change[-_ ]?(?:me|it|this))$/i,
  /^(?:my|the|some)?[-_ ]?(?:secret|token|pass(?:word|wd|phrase)?|pwd|(?:api[-_ ]?)?key)$/i,
  /^your[a-z]*(?:key|token|secret|pass(?:word|phrase)?)(?:here)?$|^(?:your|replace|insert|enter)[-_ ]|[-_ ]here$/i,
  /^(?:[a-z]{1,8}[-_]){0,2}(?:x+|\*+|•+|\.{3}|…)$/i,
];
const PATH = /^(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w./\\@ -]*$|^[\w./-]+\.(?:pem|key|crt|p12|p8|json|txt|pub|jks)$/;
const SURE_PATH = /\.|^~|^\/(?:home|Users|etc|run|var|tmp|usr|opt|srv|mnt|nix)\//;
const ADDRESS = /^[a-z][a-z\d+.-]{1,30}:\/\//;
/** A call, an index or a member. */
const EXPRESSION = /^[!(]*([A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*)(?:[([]|$)/;
/** It has a string or no argument, is still open, or ends in a constant or a secret's name. */
const SURE_EXPRESSION =
  /[([](?:["')]|$)|\W(?:[A-Z]+_[A-Z_]+|[A-Za-z_]*(?:[Kk]ey|KEY|[Tt]oken|TOKEN|[Ss]ecret|SECRET|[Pp]assword|PASSWORD))[)\]]*$/;
const WORDS = /^[\p{L}\p{M}\p{P}\s]+$/u;
/** A capitalised word, a sentence and an identifier. */
const LABELS = [/^[A-Z][a-z]+:?$/, /^[^a-z]\S*\s/, /^[a-z]+(?:[A-Z][a-z]+)+$/];
/** What a form says of its field: HTML's autocomplete value, a list of rules, and a pattern. */
const FIELD_RULES = [
  /^(?:new|current)-password$/,
  /^(?:[a-z_]{3,}(?::[\w,]+)?\|)+[a-z_]{3,}(?::[\w,]+)?$/,
  /^\^.*[\]}+*)]\$$/,
];
/** "Password" in widely used languages: as a word of its own, or anywhere in a script that runs words together. */
const WORD_FOR_PASSWORD = new RegExp(
  String.raw`(?:^|\s)(?:passwords?|passphrase|passwort|kennwort|contraseña|senha|palavra-passe|mot de passe|wachtwoord|` +
    String.raw`lösenord|passord|adgangskode|salasana|hasło|heslo|jelszó|parola|şifre|kata sandi|mật khẩu|пароль)[.:?]?(?:\s|$)|` +
    "密码|密碼|パスワード|비밀번호|รหัสผ่าน|كلمة المرور|סיסמה|पासवर्ड",
  "iu",
);

/** Made by a machine: less than half of it is words, or letters and digits keep taking turns. */
export function isRandom(whole: string): boolean {
  const value = whole.slice(0, JUDGED_CHARS);
  const pieces = value.match(PIECES) ?? [];
  const size = pieces.join("").length;
  if (size < MIN_RANDOM_CHARS || /[^!-~]/.test(value) || !/[a-z]/i.test(value)) return false;
  if (/^[\da-f]{16,}$/i.test(value.replaceAll("-", ""))) return true;
  const turns = value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  if (turns >= 4 && turns * 10 >= size) return true;
  // Short words are as common in names as they are by chance, so they count for neither side.
  const telling = pieces.filter((piece) => !/^(?:\d+|[a-z]?[aeiouy][a-z]?)$/i.test(piece) || piece.length === 1);
  const words = telling.filter((piece) => piece.length >= 3 && PRONOUNCEABLE.test(piece));
  const isBroken = pieces.length > value.split(/[^A-Za-z\d]+/).length + 1 || pieces.some((piece) => piece.length >= 16);
  return isBroken && words.join("").length * 2 < telling.join("").length;
}

/** Too long and too mixed to be a setting's name, though chance may have made it pronounceable. */
export function isJumbled(whole: string): boolean {
  const value = whole.slice(0, JUDGED_CHARS);
  if (!/^\S{20}/.test(value) || /^\W?[a-z]*(?:[A-Z][a-z]+)+$/.test(value)) return false;
  return (value.match(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)|[!#$%&*?@^~<>;]/g)?.length ?? 0) >= 4;
}

/** Says where the secret is, or that there is none yet. */
export function isStandIn(value: string): boolean {
  const start = value.slice(0, JUDGED_CHARS);
  if ([...REFERENCES, ...PLACEHOLDERS].some((form) => form.test(start))) return true;
  // One key in 64 starts with a slash too, and so may a password.
  const mayBeSecret = isRandom(start) || isJumbled(start) || /^\/[^/]*[A-Z\d][^/]*$/.test(start);
  return PATH.test(start) && (SURE_PATH.test(start) || !mayBeSecret);
}

export function isAddress(value: string): boolean {
  return ADDRESS.test(value);
}

/** Code that fetches or makes a value. */
export function isExpression(value: string): boolean {
  const [head, name] = EXPRESSION.exec(value.slice(0, JUDGED_CHARS)) ?? [];
  if (!head || !name || isRandom(name)) return false;
  return /[([]$/.test(head) ? /[([)\]]$|^[^([]*[([]["']/.test(value) : /\W/.test(name);
}

/** An expression that no password is likely to resemble, as "Summer.Rain2024" does a member and "p4ss(word)" a call. */
export function isSureExpression(value: string): boolean {
  return isExpression(value) && SURE_EXPRESSION.test(value.slice(0, JUDGED_CHARS));
}

/** What a program shows or checks where a password is entered: "Contraseña", "new-password", "required|min:8". */
export function isAboutPasswords(value: string): boolean {
  const start = value.slice(0, JUDGED_CHARS);
  const isWording = WORDS.test(start) && /pass|pwd|[^\0-\x7f]/i.test(start);
  return isWording || [...LABELS, ...FIELD_RULES].some((form) => form.test(start));
}

/** The same, without what a person might choose as a password, such as "Sunshine" or "blueHorseStaple". */
export function isSurelyAboutPasswords(value: string): boolean {
  const start = value.slice(0, JUDGED_CHARS);
  const isLabel = isAboutPasswords(start) && /^[^a-z]/.test(start) && WORD_FOR_PASSWORD.test(start);
  return isLabel || FIELD_RULES.some((form) => form.test(start));
}
