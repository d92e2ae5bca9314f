import { gemini, openAiResponses } from "../models/own-wires.ts";
import { demand, type Sent } from "../models/rules.ts";
import { anthropicMessages, type Call, chatCompletions, event, type Wire } from "../models/wires.ts";

/** One request of a real agent's. They use more of each API than Tandem does, so only names and order are checked. */
export interface Dialogue {
  wire: Wire;
  tools(): string[];
  toolResults(): string[];
  check(): void;
  /** It is asked on the side, though it has tools. */
  isAside?: boolean;
  /** The text for a request that has no tools. */
  aside(): string;
  /** The answer to a request that is not streamed. */
  whole?: object;
}

const TANDEM = "tandem:";

const textOf = (content): string =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("\n");

/** Has the wire call Tandem's tools by the agent's names for them. */
function naming(wire: Wire, tools: () => string[]): Wire {
  const nameOf = ({ name }: Call) =>
    (name.startsWith(TANDEM) &&
      tools().find((tool) => /tandem/.test(tool) && tool.endsWith(name.slice(TANDEM.length)))) ||
    name.replace(":", "_");
  return { ...wire, call: (call, ...place) => wire.call({ ...call, name: nameOf(call) }, ...place) };
}

function demandAnswers(calls: string[], answers: string[], tools: string[]): void {
  for (const name of tools) demand(/^[\w.:-]{1,128}$/.test(name), `The tool name ${name} is not valid.`);
  for (const id of calls) demand(answers.includes(id), `No result was sent for the call ${id}.`);
  for (const id of answers) demand(calls.includes(id), `A result was sent for ${id}, which was not called.`);
}

function anthropic(sent: Sent): Dialogue {
  const { body, path, headers } = sent;
  const tools = () => (body.tools ?? []).filter((tool) => !tool.defer_loading).map(({ name }) => name);
  const blocks = (type: string) =>
    body.messages.flatMap(({ content }) => (Array.isArray(content) ? content : [])).filter((one) => one.type === type);
  // The signing of thinking expects messages in the shape that Tandem sends.
  const wire = anthropicMessages({ ...sent, body: { ...body, messages: [] } });
  return {
    wire: naming(
      {
        ...wire,
        key: wire.key ?? headers.authorization?.replace("Bearer ", ""),
        // Claude Code joins the messages that share an id.
        begin: () => wire.begin().replace("msg_1", `msg_${sent.signature}`),
      },
      tools,
    ),
    tools,
    toolResults: () => blocks("tool_result").map(({ content }) => textOf(content)),
    check: () =>
      demandAnswers(
        blocks("tool_use").map(({ id }) => id),
        blocks("tool_result").map(({ tool_use_id }) => tool_use_id),
        tools(),
      ),
    aside: () => "A title",
    whole: path.includes("count_tokens") ? { input_tokens: 1 } : undefined,
  };
}

function chat(sent: Sent): Dialogue {
  const { messages, tools: declared = [] } = sent.body;
  const tools = () => declared.map((tool) => tool.function.name);
  const answers = messages.filter(({ role }) => role === "tool");
  return {
    wire: naming(chatCompletions(sent), tools),
    tools,
    toolResults: () => answers.map(({ content }) => textOf(content)),
    check: () =>
      demandAnswers(
        messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
        answers.map(({ tool_call_id }) => tool_call_id),
        tools(),
      ),
    aside: () => "A title",
  };
}

function google(sent: Sent): Dialogue {
  const { body, path } = sent;
  const tools = () =>
    (body.tools ?? []).flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name));
  const parts = (kind: string) => body.contents.flatMap((content) => content.parts.flatMap((part) => part[kind] ?? []));
  const names = (kind: string) => parts(kind).map(({ name }) => name);
  // Gemini CLI asks a small model which model to use, and who speaks next.
  const verdict = {
    complexity_reasoning: "",
    complexity_score: 1,
    reasoning: "",
    model_choice: "flash",
    next_speaker: "user",
  };
  const content = { role: "model", parts: [{ text: JSON.stringify(verdict) }] };
  return {
    wire: naming({ ...gemini(sent), begin: () => "" }, tools),
    tools,
    toolResults: () =>
      parts("functionResponse").map(({ response }) => response.output ?? response.error ?? JSON.stringify(response)),
    check: () => demandAnswers(names("functionCall"), names("functionResponse"), tools()),
    aside: () => "A title",
    whole: path.includes(":stream") ? undefined : { totalTokens: 1, candidates: [{ content, finishReason: "STOP" }] },
  };
}

function responses(sent: Sent): Dialogue {
  const { body } = sent;
  const wire = openAiResponses(sent);
  const declared = [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])];
  const tools = () => declared.flatMap((tool) => (tool.tools ?? [tool]).map(({ name, type }) => name ?? type));
  const items = (pattern: RegExp) => body.input.filter(({ type = "" }) => pattern.test(type));
  const ids = (pattern: RegExp) => items(pattern).map(({ call_id }) => call_id);
  let said = "";
  const done = (item: object) => event("response.output_item.done", { item });
  const message = { type: "message", role: "assistant", id: `msg_${sent.signature}` };
  const closeMessage = () => {
    const closing = said && done({ ...message, content: [{ type: "output_text", text: said }] });
    said = "";
    return closing;
  };
  const usage = { input_tokens: 1, output_tokens: 2, total_tokens: 3 };
  return {
    wire: {
      ...wire,
      think: () => {
        const item = { type: "reasoning", id: `rs_${sent.signature}`, encrypted_content: sent.signature };
        return (
          event("response.output_item.added", { item: { ...item, summary: [] } }) +
          event("response.reasoning_summary_text.delta", { item_id: item.id, summary_index: 0, delta: "Hm." }) +
          done({ ...item, summary: [{ type: "summary_text", text: "Hm." }] })
        );
      },
      text: (delta) => {
        const opening = said ? "" : event("response.output_item.added", { item: { ...message, content: [] } });
        said += delta;
        return opening + event("response.output_text.delta", { item_id: message.id, delta });
      },
      // Codex's default model calls every tool from JavaScript, and reads what that prints. Others call directly.
      call: ({ name, input }, _index, call_id) => {
        if (!tools().includes("exec")) {
          const tool = name.startsWith(TANDEM)
            ? { namespace: "mcp__tandem", name: name.slice(TANDEM.length) }
            : { name };
          return closeMessage() + done({ type: "function_call", ...tool, call_id, arguments: JSON.stringify(input) });
        }
        const called = `await tools.${name.replace(TANDEM, "mcp__tandem__")}(${JSON.stringify(input)})`;
        const script = name === "exec" ? input : `text(${called});`;
        return closeMessage() + done({ type: "custom_tool_call", name: "exec", call_id, input: script });
      },
      end: () => closeMessage() + event("response.completed", { response: { id: `resp_${sent.signature}`, usage } }),
    },
    tools,
    toolResults: () => items(/_call_output$/).map(({ output }) => textOf(output)),
    check: () => demandAnswers(ids(/_call$/), ids(/_call_output$/), tools()),
    isAside: body.text?.format?.type === "json_schema",
    aside: () => "A title",
  };
}

export function dialogueFor(sent: Sent): Dialogue | undefined {
  const { path } = sent;
  if (path.startsWith("/v1/messages")) return anthropic(sent);
  if (path.startsWith("/v1beta/")) return google(sent);
  if (path === "/v1/responses") return responses(sent);
  return path === "/v1/chat/completions" ? chat(sent) : undefined;
}
