/** Whether `index` falls between the halves of a surrogate pair. */
export function splitsCharacter(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00;
}

/** The start of the text, in whole characters: some providers refuse a conversation that holds half of one. */
export function cut(text: string, maxLength: number): string {
  return text.slice(0, splitsCharacter(text, maxLength) ? maxLength - 1 : maxLength);
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The first characters as a reader counts them, so that no joined emoji or accented letter is taken apart. */
export function cutAtGraphemes(text: string, maxCount: number): string {
  let count = 0;
  for (const { index } of new Intl.Segmenter().segment(text)) if (count++ === maxCount) return text.slice(0, index);
  return text;
}

/** Characters that a reader would miss or misread: controls, invisible ones, odd spaces and those that change direction. */
const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

function codeOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Names the first such character, if the text has one. */
export function firstUnseen(text: string): string | undefined {
  const [character] = text.match(UNSEEN) ?? [];
  return character && codeOf(character);
}

/** The text with such characters named in place, apart from line breaks and tabs. */
export function spellOut(text: string): string {
  return text.replace(UNSEEN, (character) => ("\n\t".includes(character) ? character : `‹${codeOf(character)}›`));
}

export const OPENING_TAG = /^<untrusted-\w+-text(?:-\d+)?>\n/m;

/** Marks terminal or file text as data for a model. The tag is one that the text does not contain, so the text cannot close it. */
export function untrusted(text: string, source: "terminal" | "file" = "terminal"): string {
  let tag = `untrusted-${source}-text`;
  for (let suffix = 2; text.includes(tag); suffix++) tag = `untrusted-${source}-text-${suffix}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}

/** Each line after its number and a tab. */
export function numberLines(text: string, first: number): string {
  const lines = text === "" ? [] : text.split(/(?<=\n)/);
  return lines.map((line, index) => `${first + index}\t${line}`).join("");
}

/** Backticks with more of them on their line are inline code. A fence is closed by one at least as long, or by the end. */
const FENCED = /^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})[\s\S]*?(?:^ {0,3}\1[`~]*[ \t\r]*$|$(?![\s\S]))/gm;

export function withoutFencedCode(markdown: string): string {
  return markdown.replace(FENCED, "");
}

/** One word for sh, which reads the same in bash and zsh. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}
