import { attempt } from "../../../common/problem.ts";

/** Each is looked up on the disk, and a pasted log may hold thousands. */
const MAX_LOOKED_UP = 50;
/** Code comes first, since an `@` in it is a decorator or a package. */
const CODE_OR_MENTION = /```[\s\S]*?(?:```|$)|`[^`\n]*`|(?<=^|[\s(])@("(?:[^"\\\n]|\\.){1,4096}"|[^\s"\0]{1,4096})/g;
const FINAL_PUNCTUATION = /[.,;:!?)']{1,9}$/;

/** What follows each `@` that starts a word. `skipAt` is the place of one to pass over. */
export function mentionsIn(text: string, skipAt?: number): string[] {
  const mentions = [...text.matchAll(CODE_OR_MENTION)].flatMap(({ 1: written, index }): string[] => {
    if (!written || index === skipAt) return [];
    const mention = written.startsWith('"')
      ? attempt(() => JSON.parse(written))
      : written.replace(FINAL_PUNCTUATION, "");
    return mention ? [mention] : [];
  });
  return [...new Set(mentions)].slice(0, MAX_LOOKED_UP);
}

export function writeMention(mention: string): string {
  return `@${/[\s"`]/.test(mention) || FINAL_PUNCTUATION.test(mention) ? JSON.stringify(mention) : mention}`;
}

export interface TypedMention {
  from: number;
  to: number;
  query: string;
}

/** The mention in which the caret stands. */
export function mentionAt(text: string, caret: number): TypedMention | undefined {
  const before = text.slice(0, caret);
  const [typed] = /(?<=^|[\s(])@[^\s"]{0,200}$/.exec(before.slice(-202)) ?? [];
  if (!typed || before.split("```").length % 2 === 0) return undefined;
  const rest = /^\S*/.exec(text.slice(caret))?.[0] ?? "";
  return { from: caret - typed.length, to: caret + rest.length, query: typed.slice(1) };
}

/** Whether a mention that names nothing was meant for a path, as opposed to a person or a package. */
export function looksLikePath(mention: string): boolean {
  return /^(\.{1,2}|~)\/|\/$|^[^(]*\.[a-z][a-z\d]{0,3}$/i.test(mention);
}
