import type * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import { cut } from "../../common/text.ts";
import type { AgentOption, SlashCommand } from "../../protocol/agents.ts";
import type { KnownAgent } from "./known-agents.ts";

const MAX_LABEL_CHARS = 200;
/** opencode lists every model of every provider that it can reach. */
const MAX_LISTED = 2000;

const label = z
  .string()
  .catch("")
  .transform((text) => cut(text, MAX_LABEL_CHARS));
const named = z.object({ name: label, description: label });
const choice = named.extend({ value: z.string() });
const group = z.object({ options: z.array(choice) }).transform(({ options }) => options);
const select = z.object({
  id: z.string(),
  name: label,
  category: label,
  currentValue: z.string(),
  options: z.array(z.union([choice, group])),
});
/** The SDK checks what an agent sends unasked, but not its answers. */
const OFFERED = z
  .object({
    configOptions: z.array(z.unknown()).catch([]),
    modes: z
      .object({ currentModeId: z.string(), availableModes: z.array(named.extend({ id: z.string() })) })
      .optional()
      .catch(undefined),
    models: z
      .object({ currentModelId: z.string(), availableModels: z.array(named.extend({ modelId: z.string() })) })
      .optional()
      .catch(undefined),
  })
  .catch({ configOptions: [] });

/** An agent that has no such option may still offer its modes and models, each with a request of its own. */
export const PLAIN_MODE = "tandem:mode";
export const PLAIN_MODEL = "tandem:model";

const ASKING_MODE = {
  name: "Ask Tandem",
  description: "It asks before each edit of its own. Tandem's rules and your approval mode answer.",
};

/** The choices in an agent's answer or update. */
export function optionsIn(answer: unknown, known: KnownAgent | undefined): AgentOption[] {
  const { configOptions, modes, models } = OFFERED.parse(answer);
  const options = configOptions
    .flatMap((option) => select.safeParse(option).data ?? [])
    .map(({ currentValue: value, options: all, ...rest }): AgentOption => ({ ...rest, value, choices: all.flat() }));
  const lacks = (wanted: string): boolean => !options.some(({ category }) => category === wanted);
  if (models && lacks("model")) {
    const choices = models.availableModels.map(({ modelId: value, ...rest }) => ({ ...rest, value }));
    options.push({ id: PLAIN_MODEL, name: "Model", category: "model", value: models.currentModelId, choices });
  }
  if (modes && lacks("mode")) {
    const choices = modes.availableModes.map(({ id: value, ...rest }) => ({ ...rest, value }));
    options.push({ id: PLAIN_MODE, name: "Mode", category: "mode", value: modes.currentModeId, choices });
  }
  return options.map((option) => ({
    ...option,
    choices: option.choices
      .slice(0, MAX_LISTED)
      // Its own name for that mode is "Read-only", which here it is not.
      .map((one) => (option.category === "mode" && one.value === known?.askingMode ? { ...one, ...ASKING_MODE } : one)),
  }));
}

/** A new list of options says nothing of the modes and models that came beside the first. */
export function withNewOptions(old: AgentOption[], fresh: AgentOption[]): AgentOption[] {
  const isKept = ({ id, category }: AgentOption): boolean =>
    (id === PLAIN_MODE || id === PLAIN_MODEL) && !fresh.some((option) => option.category === category);
  return [...fresh, ...old.filter(isKept)];
}

export function commandsIn(commands: acp.AvailableCommand[]): SlashCommand[] {
  return commands.slice(0, MAX_LISTED).map(({ name, description, input }) => ({
    name: label.parse(name),
    description: label.parse(description),
    hint: label.parse(input?.hint),
  }));
}
