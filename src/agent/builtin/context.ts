import { OPENING_TAG } from "../../common/text.ts";
import type { Item } from "../../protocol/conversations.ts";
import { imagesIn, messageParts } from "../message-parts.ts";

/** On the safe side for code and for scripts other than Latin. */
export const BYTES_PER_TOKEN = 3;
/** About what providers count for a large one, which they scale down. */
const IMAGE_TOKENS = 1600;
const ITEM_OVERHEAD_TOKENS = 12;
/** The history is cut in steps of this share of the budget. Between steps its start stays the same, and stays cached. */
const STEP_SHARE = 0.2;
const SHORT_TEXT_CHARS = 200;
const DROPPED: Item = {
  kind: "note",
  id: "dropped",
  text: "[The start of this conversation has been left out to fit the context.]",
};

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Each step goes over the whole history several times, so what is worked out from a row is kept with that row. */
function oncePerRow<Value>(derive: (item: Item) => Value): (item: Item) => Value {
  const known = new WeakMap<Item, Value>();
  return (item) => {
    // A reply's text grows in place. Any other row is replaced when it changes.
    if (item.kind === "assistant" || item.kind === "reasoning") return derive(item);
    const value = known.get(item) ?? derive(item);
    known.set(item, value);
    return value;
  };
}

const tokensOf = oncePerRow(countTokens);
const shortest = oncePerRow((item) => shorten(item, SHORT_TEXT_CHARS));

function countTokens(item: Item): number {
  if (item.kind === "notice") return 0;
  if (item.kind === "user") {
    const texts = messageParts(item).map(({ text }) => text);
    return ITEM_OVERHEAD_TOKENS + estimateTokens(texts.join("")) + imagesIn(item).length * IMAGE_TOKENS;
  }
  const text = item.kind === "tool" ? JSON.stringify(item.input ?? {}) + (item.outcome?.text ?? "") : item.text;
  return ITEM_OVERHEAD_TOKENS + estimateTokens(text) + imagesIn(item).length * IMAGE_TOKENS;
}

export function historyTokens(items: readonly Item[]): number {
  return items.reduce((sum, item) => sum + tokensOf(item), 0);
}

/** Keeps both ends: a result starts with its status, and ends with the tag that closes its untrusted text. */
export function cutMiddle(text: string, chars: number): string {
  if (text.length <= chars + SHORT_TEXT_CHARS) return text;
  let [start, end] = [text.slice(0, chars / 2), text.slice(-chars / 2)];
  const tag = OPENING_TAG.exec(text);
  // Without its opening tag, what is left of the output would no longer be marked as untrusted.
  if (tag && !start.includes(tag[0])) {
    start = start.slice(0, tag.index).trimEnd();
    end = tag[0] + text.slice(tag.index + tag[0].length).slice(-chars / 2);
  }
  // Half of a surrogate pair is not valid JSON to some providers.
  return `${start}\n[${text.length - chars} characters left out to fit the context]\n${end}`.toWellFormed();
}

/** The item with its output, its snapshot, its attached texts and any long argument cut to about `chars`. What was said stays whole. */
export function shorten(item: Item, chars: number): Item {
  if (item.kind === "user" && (item.snapshot || item.attachments)) {
    const snapshot = item.snapshot && { ...item.snapshot, text: cutMiddle(item.snapshot.text, chars) };
    const attachments = item.attachments?.map((one) =>
      "text" in one ? { ...one, text: cutMiddle(one.text, chars) } : one,
    );
    return { ...item, snapshot, attachments };
  }
  if (item.kind !== "tool") return item;
  const input: unknown = JSON.parse(
    JSON.stringify(item.input ?? {}, (_name, value) => (typeof value === "string" ? cutMiddle(value, chars) : value)),
  );
  return { ...item, input, outcome: item.outcome && { ...item.outcome, text: cutMiddle(item.outcome.text, chars) } };
}

function roundUp(tokens: number, step: number): number {
  return Math.ceil(tokens / step) * step;
}

/** Where the reply that holds the last item starts. The model has to see that one's results. */
export function lastStepStart(items: readonly Item[]): number {
  const last = items.findLast((item) => item.kind !== "notice" && item.kind !== "note");
  return items.findIndex(
    (item) => item === last || ("step" in item && last && "step" in last && item.step === last.step),
  );
}

function shortenOldOutput(items: readonly Item[], budget: number, step: number): Item[] {
  const total = historyTokens(items);
  const recentFrom = roundUp(total - 2 * step, step);
  const lastStep = lastStepStart(items);
  let toSave = roundUp(total - budget, step);
  let passed = 0;
  return items.map((item, index) => {
    if (toSave <= 0 || index >= lastStep) return item;
    const tokens = tokensOf(item);
    passed += tokens;
    if (passed > recentFrom) return item;
    const short = shortest(item);
    toSave -= tokens - tokensOf(short);
    return short;
  });
}

/** Drops whole replies, so that no call is parted from its result. The person's latest message and a summary always stay. */
function dropOldest(items: Item[], budget: number, step: number): Item[] {
  const request = items.findLast((item) => item.kind === "user");
  const lastStep = lastStepStart(items);
  let toSave = roundUp(historyTokens(items) + tokensOf(DROPPED) - budget, step);
  let droppedStep: string | undefined;
  const kept = items.filter((item, index) => {
    const isRestOfStep = "step" in item && item.step === droppedStep;
    if (item === request || item.kind === "summary" || index >= lastStep || (toSave <= 0 && !isRestOfStep)) return true;
    // A notice may stand between the parts of one reply.
    if ("step" in item) droppedStep = item.step;
    toSave -= tokensOf(item);
    return false;
  });
  return kept.length < items.length ? [DROPPED, ...kept] : items;
}

/** Whether it fits once old output has given way, so that no message has to. */
export function fitsShortened(items: readonly Item[], budget: number): boolean {
  return historyTokens(shortenOldOutput(items, budget, Math.ceil(budget * STEP_SHARE))) <= budget;
}

/** The transcript within `budget` tokens, as far as can be. Old output gives way first, then old messages, then new output. */
export function fitHistory(items: readonly Item[], budget: number): readonly Item[] {
  if (historyTokens(items) <= budget) return items;
  const step = Math.ceil(budget * STEP_SHARE);
  const shortened = shortenOldOutput(items, budget, step);
  if (historyTokens(shortened) <= budget) return shortened;
  const recent = dropOldest(shortened, budget, step);
  let fitted = recent;
  for (let chars = budget * BYTES_PER_TOKEN; historyTokens(fitted) > budget && chars > SHORT_TEXT_CHARS; ) {
    chars = 2 * Math.floor(chars * 0.35);
    fitted = recent.map((item) => shorten(item, chars));
  }
  return fitted;
}
