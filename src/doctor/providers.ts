import { listAgents } from "../agent/acp/catalogue.ts";
import { smallContextWarning } from "../agent/builtin/providers/context-size.ts";
import { checkServer } from "../agent/builtin/providers/list-models.ts";
import { describeMissing, locateAgent } from "../chat/agents/agent-programs.ts";
import { Models } from "../chat/models.ts";
import { shellEnvironment } from "../dock/environment.ts";
import { loginShell } from "../dock/shell-choice.ts";
import { agentIn } from "../protocol/agents.ts";
import { type ModelOffer, type ModelStatus, OLLAMA_ADVICE, PROVIDERS } from "../protocol/providers.ts";
import { withHostPath } from "../sandbox/sandbox.ts";
import { Keys } from "../store/keys.ts";
import { readLoginEnvironment } from "../terminal/terminal.ts";
import { type CheckDeps, type Finding, fault, note, ok } from "./finding.ts";

const IN_SETTINGS = "in Settings, under Models";

function judgeOffer({ provider, models, problem, noList }: ModelOffer): Finding {
  const { name, keyVariable, urlVariable } = PROVIDERS[provider];
  const variables = [keyVariable, urlVariable].filter(Boolean).join(" or ");
  if (problem)
    return fault(
      `${name}: ${problem}`,
      `Correct its key or address ${IN_SETTINGS}${variables && `, or in ${variables}`}.`,
    );
  return models.length > 0
    ? ok(`${name} answers, and lists ${models.length === 1 ? "1 model" : `${models.length} models`}.`)
    : note(
        `${name} answers, but lists no models.${noList ? ` ${noList}` : ""}`,
        "If messages fail, check its address and the model's name.",
      );
}

function judgeChoice(status: ModelStatus, offers: ModelOffer[]): Finding {
  if (!status.ready) {
    return status.problem
      ? fault(status.problem, `Choose a model ${IN_SETTINGS}, or correct the environment.`)
      : note("No model is connected. The dock works without one.", `Connect one ${IN_SETTINGS}.`);
  }
  const { provider, model, url } = status;
  const listed = offers.find((offer) => offer.provider === provider)?.models ?? [];
  const text = `Messages go to ${model ? `${provider}/${model}` : "the first model"} at ${url}`;
  // Only a note: servers accept aliases that they do not list.
  return model && listed.length > 0 && !listed.includes(model)
    ? note(`${text}, which does not list that model.`, `If messages fail, choose another ${IN_SETTINGS}.`)
    : ok(`${text}.`);
}

/** It is looked for, and not started. */
async function judgeAgent(name: string, { settings, env, signal }: CheckDeps): Promise<Finding> {
  const remedy = `Or choose another agent or a model ${IN_SETTINGS}.`;
  const entry = listAgents(settings.agents).find((one) => one.name === name);
  if (!entry) return fault(`There is no agent “${name}”. Add it under "agents" in settings.json.`, remedy);
  const started = shellEnvironment(env);
  const program = await locateAgent(
    entry,
    withHostPath(await readLoginEnvironment(loginShell(started), started, signal)),
  );
  return program ? ok(`Messages go to ${entry.title}, at ${program}.`) : fault(describeMissing(entry), remedy);
}

/** Asks each provider that is set up for its list of models, which costs nothing. No other is contacted. */
export async function checkProviders(deps: CheckDeps): Promise<Finding[]> {
  const { settings, paths, env } = deps;
  const models = new Models(settings, new Keys(paths.keys), env);
  const offers = await models.offers(checkServer);
  const { status } = models;
  const listed = offers.find(({ provider }) => provider === "ollama")?.models[0] ?? "";
  const warning =
    status.ready && (await smallContextWarning({ ...status, model: status.model || listed, key: undefined }));
  const agent = agentIn(models.defaultChoice);
  const choice = agent ? await judgeAgent(agent, deps) : judgeChoice(status, offers);
  return [choice, ...offers.map(judgeOffer), ...(warning ? [note(warning, OLLAMA_ADVICE)] : [])];
}
