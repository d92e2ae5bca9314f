import type { AssistantContent, ModelMessage, ToolResultPart } from "ai";
import type { Item, TextItem, ToolItem } from "../protocol/conversations.ts";

type AssistantPart = Exclude<AssistantContent, string>[number];

function assistantPart(item: TextItem | ToolItem): AssistantPart[] {
  const providerOptions = item.providerData;
  if (item.kind === "tool") {
    // Providers reject a history whose arguments are not an object, even if their own model wrote them.
    const input = typeof item.input === "object" && item.input !== null && !Array.isArray(item.input) ? item.input : {};
    return [{ type: "tool-call", toolCallId: item.callId, toolName: item.name, input, providerOptions }];
  }
  if (item.kind === "reasoning") return [{ type: "reasoning", text: item.text, providerOptions }];
  return item.text.trim() ? [{ type: "text", text: item.text, providerOptions }] : [];
}

function resultPart({ callId, name, outcome }: ToolItem): ToolResultPart {
  const value = outcome?.text.toWellFormed() ?? "The call was interrupted, and its result is not known.";
  return { type: "tool-result", toolCallId: callId, toolName: name, output: { type: "text", value } };
}

function stepMessages(parts: (TextItem | ToolItem)[]): ModelMessage[] {
  const content = parts.flatMap(assistantPart);
  if (content.every(({ type }) => type === "reasoning")) return [];
  const results = parts.filter((part) => part.kind === "tool").map(resultPart);
  const reply: ModelMessage = { role: "assistant", content };
  return results.length > 0 ? [reply, { role: "tool", content: results }] : [reply];
}

/** The chat templates of some local models refuse two user messages in a row. */
function addUserText(messages: ModelMessage[], said: string): void {
  const text = said.toWellFormed();
  const last = messages.at(-1);
  if (last?.role === "user") last.content = `${last.content}\n\n${text}`;
  else messages.push({ role: "user", content: text });
}

/**
 * The transcript as a model reads it. Every tool call gets a result, whatever became of its turn.
 * Half of a character is mended, since some providers would refuse every later request for it.
 */
export function toModelMessages(items: readonly Item[]): ModelMessage[] {
  const messages: ModelMessage[] = [];
  let step: (TextItem | ToolItem)[] = [];
  for (const item of items) {
    if (step[0] && !("step" in item && item.step === step[0].step)) {
      messages.push(...stepMessages(step));
      step = [];
    }
    if (item.kind === "user")
      addUserText(messages, item.snapshot ? `${item.snapshot.text}\n\n${item.text}` : item.text);
    else if (item.kind === "note" || item.kind === "news") addUserText(messages, item.text);
    else if (item.kind !== "notice") step.push(item);
  }
  messages.push(...stepMessages(step));
  // The person has joined a conversation that an outside agent began.
  if (messages[0]?.role === "assistant")
    messages.unshift({ role: "user", content: "[Another agent made the calls that follow.]" });
  // A request has to end with something to answer.
  if (messages.at(-1)?.role === "assistant") {
    messages.push({ role: "user", content: "[Your reply was cut off. Go on from where it stopped.]" });
  }
  return messages;
}
