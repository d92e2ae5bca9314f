import { EventEmitter } from "node:events";
import type { Agent } from "../agent/agent.ts";
import { ContextSizes } from "../agent/builtin/providers/context-size.ts";
import { checkServer, listModels } from "../agent/builtin/providers/list-models.ts";
import {
  chooseModel,
  type Endpoint,
  findEndpoint,
  isInEnvironment,
  type ModelChoice,
  type ModelSources,
  requireKey,
} from "../agent/builtin/providers/model-choice.ts";
import type { Quirks } from "../agent/builtin/providers/quirks.ts";
import { Problem } from "../common/problem.ts";
import { agentIn } from "../protocol/agents.ts";
import type { CallInput } from "../protocol/calls.ts";
import { type ModelOffer, type ModelStatus, PROVIDER_IDS, PROVIDERS, type ProviderId } from "../protocol/providers.ts";
import type { Keys } from "../store/keys.ts";
import type { SettingsFile } from "../store/settings-file.ts";

/** Takes a stored key's place until a request needs it: reading the keychain can ask the person to unlock it. */
const UNREAD_KEY = "unread";

/** Which model the agent uses, from the environment, the settings and the stored keys. */
export class Models extends EventEmitter<{ change: [] }> {
  private readonly contextSizes = new ContextSizes(() => this.settings.values["models.contextTokens"]);
  /** What has worked with each model, by its origin. */
  private readonly learntQuirks = new Map<string, Quirks>();

  constructor(
    private readonly settings: SettingsFile,
    private readonly keys: Keys,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    super();
  }

  get status(): ModelStatus {
    try {
      const choice = chooseModel(this.sources);
      if (!choice) return { ready: false, problem: null };
      const { provider, model, url, key } = choice;
      const keyPlace = this.keys.placeOf(provider, url) ?? (key ? "environment" : null);
      return { ready: true, provider, model, url, keyPlace };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { ready: false, problem: error.message };
    }
  }

  /** "provider/model" or "agent/NAME". The model is empty where it is the server's first. */
  get defaultChoice(): string | null {
    const named = this.override || this.settings.values["models.default"];
    if (agentIn(named)) return named;
    const { status } = this;
    return status.ready ? `${status.provider}/${status.model}` : null;
  }

  /** The default that the environment names, which no choice changes. */
  get override(): string | undefined {
    return this.env.TANDEM_MODEL?.trim() || undefined;
  }

  /** The built-in agent, with this "provider/model" or the default. */
  async agent(named?: string): Promise<Agent> {
    // The SDK is large, so start-up does without it.
    const [{ BuiltinAgent }, choice] = await Promise.all([
      import("../agent/builtin/builtin-agent.ts"),
      this.choose(named),
    ]);
    const { contextSizes, learntQuirks, settings } = this;
    return new BuiltinAgent({ choice, contextSizes, learntQuirks, maxSteps: settings.values["models.maxSteps"] });
  }

  private async choose(wanted: string | undefined): Promise<ModelChoice> {
    const { sources } = this;
    const named = chooseModel(wanted ? { ...sources, env: { ...sources.env, TANDEM_MODEL: wanted } } : sources);
    if (!named) throw new Problem("No model is connected yet.");
    const endpoint = await this.withKey(named);
    const { models, noList } = named.model ? { models: [named.model] } : await listModels(endpoint);
    const [model] = models;
    if (noList) throw new Problem(`${noList} Check its address, or name a model in Settings.`);
    if (!model)
      throw new Problem(
        `${PROVIDERS[named.provider].name} lists no model. Install one there, or name one in Settings.`,
      );
    return { ...endpoint, model };
  }

  async list({ provider, url, key }: CallInput<"listModels">): Promise<string[]> {
    return (await listModels(await this.withKey(findEndpoint(provider, this.sources, url), key))).models;
  }

  /** The models of each provider that the person has set up. No other is contacted. */
  offers(ask = listModels): Promise<ModelOffer[]> {
    const offer = async (provider: ProviderId): Promise<ModelOffer> => {
      try {
        return { provider, ...(await ask(await this.withKey(findEndpoint(provider, this.sources)))) };
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        return { provider, models: [], problem: error.message };
      }
    };
    return Promise.all(PROVIDER_IDS.filter((provider) => this.isSetUp(provider)).map(offer));
  }

  pick({ provider, model }: CallInput<"pickModel">): void {
    this.settings.set("models.default", this.nameOf(provider, model));
  }

  /** Sets the provider up, and makes the model the default. */
  async connect(input: CallInput<"connectModel">): Promise<void> {
    const named = this.nameOf(input.provider, input.model);
    await this.setUp(input);
    this.settings.set("models.default", named);
  }

  /** Saves nothing unless a model's server answers and does not reject the key. With `anyway`, any answer will do. */
  async setUp({ provider, key, url, anyway }: CallInput<"connectModel">): Promise<void> {
    const endpoint = await this.withKey(findEndpoint(provider, this.sources, url), key);
    await (anyway ? listModels : checkServer)(endpoint);
    if (key) await this.keys.set(provider, endpoint.url, key);
    // A server that needs no key is known to be set up only by its address.
    const address = url || (endpoint.key || isInEnvironment(provider, this.env) ? "" : endpoint.url);
    if (address !== this.settings.values[`models.urls.${provider}`])
      this.settings.set(`models.urls.${provider}`, address);
    this.emit("change");
  }

  forgetKey(provider: ProviderId): Promise<void> {
    return this.keys.forget(provider).finally(() => this.emit("change"));
  }

  private nameOf(provider: ProviderId, model: string): string {
    const named = `${provider}/${model}`;
    const { override } = this;
    if (override && override !== named)
      throw new Problem(`TANDEM_MODEL is set to ${override}, which overrides the choice made here.`);
    return named;
  }

  private isSetUp(provider: ProviderId): boolean {
    const { status } = this;
    return (
      (status.ready && status.provider === provider) ||
      isInEnvironment(provider, this.env) ||
      this.settings.values[`models.urls.${provider}`] !== "" ||
      this.keys.placeOf(provider, PROVIDERS[provider].defaultUrl ?? "") !== undefined
    );
  }

  private async withKey({ provider, url, key }: Endpoint, entered = ""): Promise<Endpoint> {
    const endpoint = { provider, url, key: entered || ((await this.keys.get(provider, url)) ?? key) };
    requireKey(endpoint);
    return endpoint;
  }

  private get sources(): ModelSources {
    const { env, settings } = this;
    // An agent as the default leaves the providers as they are set up.
    const unlessAgent = (named = ""): string => (agentIn(named.trim()) ? "" : named);
    return {
      env: { ...env, TANDEM_MODEL: unlessAgent(env.TANDEM_MODEL) },
      settings: { ...settings.values, "models.default": unlessAgent(settings.values["models.default"]) },
      storedKey: (provider, url) => this.keys.placeOf(provider, url) && UNREAD_KEY,
    };
  }
}
