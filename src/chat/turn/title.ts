import { cut, withoutFencedCode } from "../../common/text.ts";

const TITLE_CHARS = 48;
/** Only the start of a message is looked at, so that a huge one costs nothing. */
const READ_CHARS = 2000;
/** A first sentence that is shorter, such as "Oh no.", says too little by itself. */
const MIN_SENTENCE_CHARS = 16;
const FENCE = /^ *(?:```|~~~).*$/gm;
const LINE_MARKS = /^[ \t]*(?:(?:#{1,6}|[-*+]|\d+[.)]|\[[ xX]\])[ \t]+|>[ \t]*|[-=*_]{3,}[ \t]*$)+/gm;
/** Code is matched first, so that what looks like Markdown inside it stays. `__init__` is more often a name than bold. */
const INLINE = /(`+)(.+?)\1|!?\[([^\]]*)\]\([^)]*\)|(?<![\w*/.])(\*{1,3}|~~|_(?!_))(?![\s*./])(.+?)(?<!\s)\4(?![\w*])/g;
const COURTESY = /^(?:(?:hi|hello|hey)[,!.]\s+)?(?:(?:can|could|would) you\s+)?(?:please,?\s+)?/i;
/** A title that is cut does not end on one of these. */
const LOOSE_END = /(?:\s+(?:a|an|and|at|but|by|for|from|in|is|of|on|or|so|that|the|to|with)|[\s,;:(–—-])+$/i;

function withoutInlineMarks(text: string): string {
  return text.replace(
    INLINE,
    (_all, _ticks, code?: string, label?: string, _mark?: string, stressed?: string) =>
      code ?? withoutInlineMarks(label ?? stressed ?? ""),
  );
}

/** The lines of a message without their Markdown. A block of code counts only if there is nothing else. */
function plainLines(message: string): string[] {
  const start = cut(message.trim(), READ_CHARS);
  const prose = withoutFencedCode(start).trim();
  return (prose ? withoutInlineMarks(prose.replace(LINE_MARKS, "")) : start.replace(FENCE, ""))
    .split("\n")
    .map((line) =>
      line
        .replace(/[`\u202a-\u202e\u2066-\u2069]/g, "")
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim(),
    )
    .filter(Boolean);
}

function shorten(text: string): string {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "grapheme" });
  const characters = Array.from(segmenter.segment(text), ({ segment }) => segment);
  if (characters.length <= TITLE_CHARS) return text;
  const space = characters.lastIndexOf(" ", TITLE_CHARS - 1);
  // A long path, or a script that has no spaces, is cut where the room ends.
  const kept = characters.slice(0, space >= TITLE_CHARS / 4 ? space : TITLE_CHARS - 1);
  return `${kept.join("").replace(LOOSE_END, "")}…`;
}

/** A short title in plain words from a message's first sentence. Empty if the message has none. */
export function titleFrom(message: string): string {
  const sentences = plainLines(message).flatMap((line) => line.split(/(?<=[.?!])(?<!\b(?:e\.g|i\.e|vs)\.) /));
  let opening = "";
  for (const sentence of sentences) if (opening.length < MIN_SENTENCE_CHARS) opening = `${opening} ${sentence}`.trim();
  const request = opening.replace(COURTESY, "");
  const words = request === opening ? opening : request.charAt(0).toUpperCase() + request.slice(1);
  return shorten(words.replace(/(?<=[^\s.])[.:]$/, ""));
}
