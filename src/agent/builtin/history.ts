import type { AssistantContent, ModelMessage, ToolResultPart, UserContent } from "ai";
import { type Item, isAside, type TextItem, type ToolItem } from "../../protocol/conversations.ts";
import type { ToolOutcome } from "../../protocol/results.ts";
import { type Content, contentOf, type ImageSource } from "../message-parts.ts";
import { summaryText } from "../retelling.ts";

type AssistantPart = Exclude<AssistantContent, string>[number];
export type ReplyPart = TextItem | ToolItem;
/** Whether the reply with this part goes back with its reasoning and signatures, after the messages `before`. */
export type KeepsReasoning = (part: ReplyPart, before: readonly ModelMessage[]) => boolean;

const GO_ON = "[Your reply was cut off. Go on from where it stopped.]";
const OTHER_AGENT = "[Another agent made the calls that follow.]";
const MAX_TOOL_NAME_CHARS = 64;

export function isReasoning(item: Item): boolean {
  return item.kind === "reasoning" || (item.kind === "assistant" && item.isUpdate === true);
}

/** A model may call a tool that does not exist, by a name that its own provider then refuses. */
function toolNameOf({ name }: ToolItem): string {
  return name.replace(/[^\w-]|^[\d-]|^$/g, "_").slice(0, MAX_TOOL_NAME_CHARS);
}

/** Providers reject a history whose arguments are not an object, even if their own model wrote them. */
function inputOf({ input }: ToolItem): unknown {
  if (typeof input !== "object" || input === null || Array.isArray(input)) return {};
  return JSON.parse(JSON.stringify(input), (_name, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

function assistantPart(item: ReplyPart): AssistantPart[] {
  const providerOptions = item.providerData;
  if (item.kind === "tool") {
    const call = { toolCallId: item.callId, toolName: toolNameOf(item), input: inputOf(item) };
    return [{ type: "tool-call", ...call, providerOptions }];
  }
  const text = item.text.toWellFormed();
  if (isReasoning(item)) return [{ type: "reasoning", text, providerOptions }];
  return text.trim() ? [{ type: "text", text, providerOptions }] : [];
}

/** A result goes with every later request, and need be searched for half characters only once. */
const mendedTexts = new WeakMap<ToolOutcome, string>();

function mendedText(outcome: ToolOutcome): string {
  const text = mendedTexts.get(outcome) ?? outcome.text.toWellFormed();
  mendedTexts.set(outcome, text);
  return text;
}

function resultPart(item: ToolItem): ToolResultPart {
  const value = item.outcome ? mendedText(item.outcome) : "The call was interrupted, and its result is not known.";
  return { type: "tool-result", toolCallId: item.callId, toolName: toolNameOf(item), output: { type: "text", value } };
}

function saysSomething(part: ReplyPart): boolean {
  return part.kind === "tool" || (!isReasoning(part) && part.text.trim() !== "");
}

/**
 * A reply's parts as the model wrote them; the transcript has the calls last. It lacks those that never ran,
 * and providers refuse reasoning that came after a missing part or that nothing follows.
 */
function inWrittenOrder(parts: ReplyPart[]): ReplyPart[] {
  const sorted = parts.toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0));
  return sorted
    .slice(0, sorted.findLastIndex(saysSomething) + 1)
    .filter((part, index) => !isReasoning(part) || (part.position ?? index) === index);
}

function withoutReasoning(parts: ReplyPart[]): ReplyPart[] {
  return parts.filter(saysSomething).map((part) => ({ ...part, providerData: undefined }));
}

/** The chat templates of some local models refuse two user messages in a row. */
function addUserText(messages: ModelMessage[], said: string): void {
  const text = said.trim() ? said.toWellFormed() : "[An empty message.]";
  const last = messages.at(-1);
  if (last?.role !== "user") messages.push({ role: "user", content: text });
  else if (typeof last.content === "string") last.content = `${last.content}\n\n${text}`;
  else last.content.push({ type: "text", text });
}

/** A message stays one text unless it has an image, since some servers take no list of parts. Each follows its caption. */
function addUserContent(messages: ModelMessage[], content: Content[]): void {
  for (const part of content) {
    const last = messages.at(-1);
    if (typeof part === "string") addUserText(messages, part);
    else if (last?.role === "user") {
      const before: UserContent =
        typeof last.content === "string" ? [{ type: "text", text: last.content }] : last.content;
      last.content = [...before, { type: "image", image: part.base64, mediaType: part.mediaType }];
    }
  }
}

/** The items, with the parts of each reply gathered in one array. */
function gatherReplies(items: readonly Item[]): (Exclude<Item, ReplyPart> | ReplyPart[])[] {
  const entries: ReturnType<typeof gatherReplies> = [];
  for (const item of items) {
    if (item.kind === "changes" || (item.kind === "notice" && isAside(item))) continue;
    const last = entries.at(-1);
    if (!("step" in item)) entries.push(item);
    else if (Array.isArray(last) && last[0]?.step === item.step) last.push(item);
    else entries.push([item]);
  }
  return entries;
}

/**
 * The transcript as a model reads it. A longer transcript gives the same messages and then more, and every tool call
 * gets a result. Half of a character is mended, since some providers would refuse every later request for it.
 */
export function toModelMessages(
  items: readonly Item[],
  keepsReasoning: KeepsReasoning = () => true,
  images?: ImageSource,
): ModelMessage[] {
  const messages: ModelMessage[] = [];
  let wasCut = false;
  for (const entry of gatherReplies(items)) {
    if (!Array.isArray(entry)) {
      if (entry.kind === "notice") wasCut = messages.length > 0;
      else if (entry.kind === "user") addUserContent(messages, contentOf(entry, images));
      else if (entry.kind === "summary") addUserText(messages, summaryText(entry.text));
      else if (entry.text) addUserText(messages, entry.text);
      continue;
    }
    const parts = inWrittenOrder(entry);
    if (!parts[0]) continue;
    if ((messages.at(-1)?.role ?? "assistant") === "assistant") addUserText(messages, wasCut ? GO_ON : OTHER_AGENT);
    wasCut = false;
    const sent = keepsReasoning(parts[0], messages) ? parts : withoutReasoning(parts);
    const results = parts.filter((part) => part.kind === "tool").map(resultPart);
    messages.push({ role: "assistant", content: sent.flatMap(assistantPart) });
    if (results.length > 0) messages.push({ role: "tool", content: results });
    // Chat Completions has no place for an image in a tool's result.
    for (const part of parts) addUserContent(messages, contentOf(part, images));
  }
  // A request has to end with something to answer.
  if (messages.at(-1)?.role === "assistant") addUserText(messages, GO_ON);
  return messages;
}
