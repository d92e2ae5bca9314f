import type { Access } from "../../access/access.ts";
import type { AgentEntry } from "../../agent/acp/catalogue.ts";
import type { Agent } from "../../agent/agent.ts";
import { attempt, messageOf, Problem } from "../../common/problem.ts";
import { agentIn, choiceOfAgent } from "../../protocol/agents.ts";
import type { CallInput } from "../../protocol/calls.ts";
import type { Conversation } from "../../protocol/conversations.ts";
import type { TerminalSize } from "../../protocol/terminals.ts";
import type { SettingsFile } from "../../store/settings-file.ts";
import type { Conversations } from "../conversations.ts";
import type { Models } from "../models.ts";
import type { Turns } from "../turns.ts";
import type { AcpAgents } from "./acp-agents.ts";
import { ALLOW_SET_UP } from "./agent-programs.ts";

interface ChoiceDeps {
  settings: SettingsFile;
  conversations: Conversations;
  models: Models;
  agents: AcpAgents;
  turns: Turns;
  access: Access;
}

/** Who answers in each conversation, and what the person can ask of its agent apart from a message. */
export class Choices {
  /** By conversation. An agent that cannot be opened is ended, and its sign-in would end with it. */
  private readonly signingIn = new Set<string>();

  constructor(private readonly deps: ChoiceDeps) {
    const endOutdated = (): void => deps.agents.endOutdated((one) => attempt(() => this.entryOf(one)));
    deps.settings.on("change", endOutdated);
    deps.conversations.on("change", endOutdated);
    deps.turns.on("change", endOutdated);
  }

  async agentFor(conversation: Conversation): Promise<Agent> {
    const { models, agents } = this.deps;
    const entry = this.entryOf(conversation);
    if (!entry) return models.agent(conversation.choice?.model);
    // From now on the agent holds this conversation's history, whatever becomes of the default.
    if (!conversation.choice) this.pin(conversation, choiceOfAgent(entry.name));
    return agents.agent(conversation, entry);
  }

  pickModel(input: CallInput<"pickModel">): void {
    if (input.conversationId) this.choose(input.conversationId, `${input.provider}/${input.model}`);
    else this.deps.models.pick(input);
  }

  async connectModel(input: CallInput<"connectModel">): Promise<void> {
    const { models } = this.deps;
    if (!input.conversationId) return models.connect(input);
    await models.setUp(input);
    this.pickModel(input);
  }

  pickAgent(conversationId: string, name: string): void {
    this.choose(conversationId, choiceOfAgent(this.deps.agents.programs.entry(name).name));
    this.prepare(conversationId);
  }

  /** A failure shows with the next message, which starts the agent again. */
  prepare(conversationId: string): void {
    const { conversations, agents, turns } = this.deps;
    const conversation = conversations.get(conversationId);
    const isBusy = turns.isWorking(conversationId) || this.signingIn.has(conversationId);
    const entry = isBusy ? undefined : attempt(() => this.entryOf(conversation));
    if (entry) agents.open(conversation, entry).catch(() => {});
  }

  async setOption(conversationId: string, optionId: string, value: string): Promise<void> {
    const { conversations, agents } = this.deps;
    const { conversation, entry } = this.requireAgent(conversationId);
    await asProblem(entry, async () => {
      const { running } = await agents.open(conversation, entry);
      await running.choose(optionId, value);
    });
    const options = { ...conversation.choice?.options, [optionId]: value };
    if (this.entryOf(conversation)?.name === entry.name)
      conversations.update(conversationId, { choice: { model: choiceOfAgent(entry.name), options } });
  }

  /** Carries out a notice's remedy. A sign-in that needs a terminal gets a tab, and the person retries after it. */
  async applyRemedy(
    conversationId: string,
    remedyId: string,
    size?: TerminalSize,
  ): Promise<{ terminalId: string } | null> {
    const { agents, access, turns } = this.deps;
    const { conversation, entry } = this.requireAgent(conversationId);
    if (remedyId.startsWith(ALLOW_SET_UP)) access.agentSetUps.allow(remedyId.slice(ALLOW_SET_UP.length));
    else {
      this.signingIn.add(conversationId);
      const terminal = await asProblem(entry, async () => {
        const { running } = await agents.start(conversation, entry);
        return running.signIn(remedyId).catch(async (error: unknown) => {
          await running.close();
          throw error;
        });
      }).finally(() => this.signingIn.delete(conversationId));
      // A running program may not notice a sign-in in a terminal. One that it did itself may hold for that run alone.
      if (terminal) {
        await agents.end(conversationId);
        return agents.programs.openSignIn(conversation, entry, terminal, size);
      }
    }
    turns.resume(conversationId);
    return null;
  }

  private entryOf({ choice }: Conversation): AgentEntry | undefined {
    const { models, agents } = this.deps;
    const name = agentIn(choice?.model ?? models.defaultChoice);
    return name === undefined ? undefined : agents.programs.entry(name);
  }

  private requireAgent(conversationId: string): { conversation: Conversation; entry: AgentEntry } {
    const conversation = this.deps.conversations.get(conversationId);
    const entry = this.entryOf(conversation);
    if (!entry) throw new Problem("This conversation has a model now, and no agent.");
    return { conversation, entry };
  }

  /** The choice also becomes the default for new conversations. Those that have begun keep what they had. */
  private choose(conversationId: string, model: string): void {
    const { conversations, models, settings } = this.deps;
    const conversation = conversations.get(conversationId);
    const { defaultChoice, override } = models;
    if (!override) {
      // "The server's first model" has no name to keep.
      if (defaultChoice && defaultChoice !== model && !defaultChoice.endsWith("/"))
        conversations.fillChoices({ model: defaultChoice });
      settings.set("models.default", model);
    }
    if (conversation.choice?.model !== model) this.pin(conversation, model);
  }

  private pin({ id }: Conversation, model: string): void {
    this.deps.conversations.update(id, { choice: { model } });
  }
}

/** An agent's refusal is for the person to read, and no bug. */
async function asProblem<T>({ title }: AgentEntry, ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(`${title} answered: ${messageOf(error)}`);
  }
}
