import { BINDING_VARIABLE } from "../../protocol/agent-calls.ts";
import { KEY_VARIABLES } from "../../protocol/providers.ts";

/** Listed, since a start-up file may export one that the environment does not hold yet. */
const SIGN_INS = `ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK CODEX_API_KEY CODEX_ACCESS_TOKEN
  CODEX_CONFIG GOOGLE_API_KEY GOOGLE_CLOUD_ACCESS_TOKEN GOOGLE_GENERATIVE_AI_API_KEY OPENCODE_API_KEY`.split(/\s+/);

/** The agents add such names with most releases, and make some of the tokens themselves as they start. */
const OF_AN_AGENT =
  /^(?:ANTHROPIC|CLAUDE|CODEX|GEMINI|OPENCODE|MCP)_(?:\w+_)?(?:TOKEN|KEY|SECRET|PASSWORD|HEADERS|CONTENT)$/;
/** opencode signs in to any of its many providers by such a name, and hands them all to its MCP servers. */
const OF_ANY_PROVIDER = /^\w+_API_KEY$/;

/** The variables that no shell of an agent's gets: what Tandem and the outside agents sign in with. */
export function privateVariables(env: Record<string, string>): string[] {
  const found = Object.keys(env).filter(
    (name) => OF_AN_AGENT.test(name) || (env.OPENCODE && OF_ANY_PROVIDER.test(name)),
  );
  return [...new Set([...KEY_VARIABLES, ...SIGN_INS, BINDING_VARIABLE, ...found])];
}
