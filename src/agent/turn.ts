import { randomUUID } from "node:crypto";
import { jsonSchema, type ToolSet, tool } from "ai";
import type { ToolItem } from "../protocol/conversations.ts";
import { OLLAMA_ADVICE } from "../protocol/providers.ts";
import { smallContextWarning } from "./context-size.ts";
import { languageModel } from "./language-model.ts";
import { usesResponses } from "./model-choice.ts";
import type { Ending } from "./reply.ts";
import { type Step, takeStep } from "./step.ts";

const MAX_STEPS = 50;

export interface Turn extends Step {
  /** Carries out the call, and records it with its outcome. */
  callTool(call: ToolItem): Promise<void>;
}

/** No `execute`: the SDK would run a reply's calls at once and while it still streams. They share one shell. */
function declareTools({ tools, choice }: Turn): ToolSet {
  // Unless told, the Responses API makes a schema strict, and the model then has to fill in every optional argument.
  const strict = usesResponses(choice) ? false : undefined;
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      tool({ description, inputSchema: jsonSchema(inputSchema), strict }),
    ]),
  );
}

/** Once in a conversation for each model and size. */
async function warnOfSmallContext({ choice, transcript }: Turn): Promise<void> {
  const warning = await smallContextWarning(choice);
  const text = `${warning} ${OLLAMA_ADVICE}`;
  if (warning && !transcript.items.some((item) => item.kind === "notice" && item.text === text))
    transcript.put({ kind: "notice", id: randomUUID(), cause: "small-context", text });
}

/** Lets the model reply and use tools until it is done or stopped. Returns why, if it ended any other way. */
export async function runTurn(turn: Turn): Promise<Ending | undefined> {
  const model = await languageModel(turn.choice);
  const tools = declareTools(turn);
  await warnOfSmallContext(turn);
  for (let step = 0; step < MAX_STEPS && !turn.signal.aborted; step++) {
    const calls = await takeStep(turn, model, tools);
    if (turn.signal.aborted) break;
    // Ollama tells the context only of a model that it has loaded, which the first request makes it do.
    if (step === 0) await warnOfSmallContext(turn);
    if (!Array.isArray(calls)) return calls;
    if (calls.length === 0) return undefined;
    for (const call of calls) if (!turn.signal.aborted) await turn.callTool(call);
  }
  if (turn.signal.aborted) return undefined;
  return { cause: "step-limit", text: `The agent has taken ${MAX_STEPS} steps in this turn.` };
}
