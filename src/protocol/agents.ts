/** A conversation's choice is "provider/model", or this and an agent's name. */
const AGENT_PREFIX = "agent/";

export const choiceOfAgent = (name: string): string => AGENT_PREFIX + name;

export function agentIn(choice: string | null | undefined): string | undefined {
  return choice?.startsWith(AGENT_PREFIX) ? choice.slice(AGENT_PREFIX.length) : undefined;
}

/** One entry of "agents" in settings.json. */
export interface AgentSetting {
  command?: string;
  args?: string[];
  env: Record<string, string>;
  /** Provider keys in the environment that this agent is to get all the same. */
  keepEnv: string[];
}

/** An agent as the picker offers it. */
export interface AgentOffer {
  name: string;
  title: string;
  /** How much it does outside Tandem: no command or file, only edits, or whatever it likes. */
  reach: "held" | "edits" | "unknown";
}

export interface FoundAgent extends AgentOffer {
  isInstalled: boolean;
  /** The command that installs it, if that is known. */
  install?: string;
}

/** A mode, a model or another choice that a running agent offers. */
export interface AgentOption {
  id: string;
  name: string;
  category: string;
  value: string;
  choices: { value: string; name: string; description: string }[];
}

export interface SlashCommand {
  name: string;
  description: string;
  /** What may follow it. */
  hint: string;
}

/** What a running agent adds to the message box. */
export interface AgentControls {
  options: AgentOption[];
  commands: SlashCommand[];
}

export interface PermissionTerms {
  /** The only yes that the agent offers holds for later requests too. */
  isLasting: boolean;
  /** It asks before its edits only because Tandem has told it to. */
  wasMadeToAsk: boolean;
}

/**
 * Such a message has to reach an agent alone, or it is read as plain text. Once the agent has `offered` commands, only
 * those count, since "/tmp is full" has the same shape.
 */
export function isSlashCommand(message: string, offered: readonly SlashCommand[] = []): boolean {
  const word = /^\/([\w$][\w:.-]*)(?:\s|$)/.exec(message)?.[1];
  return word !== undefined && (offered.length === 0 || offered.some(({ name }) => name.split(" ")[0] === word));
}

/** What follows "/compact", which asks the built-in agent for a summary. Undefined for any other message. */
export function compactFocus(message: string): string | undefined {
  return /^\/compact(\s.*|)$/s.exec(message)?.[1]?.trim();
}
