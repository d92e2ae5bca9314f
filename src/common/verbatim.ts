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
