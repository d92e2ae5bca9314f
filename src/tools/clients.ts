import type { ResultLimit } from "../protocol/agent-calls.ts";

/** What is special to an MCP client, as seen by running it. */
interface ClientTraits {
  /** Given `structuredContent`, it shows its model that in place of the text, which alone has the untrusted marking. */
  needsTextOnly?: boolean;
  resultLimit?: ResultLimit;
}

/** By the name that each gives when it connects. */
const CLIENTS = new Map<string, ClientTraits>([
  // It puts a longer result in a file, which only its own tools could read.
  ["claude-code", { needsTextOnly: true, resultLimit: { bytes: 50_000 } }],
  // It cuts out the middle. Its newer models get more, but a call does not say how much.
  ["codex-mcp-client", { needsTextOnly: true, resultLimit: { bytes: 12_000 } }],
  // These two keep only the start.
  ["gemini-cli-mcp-client", { resultLimit: { bytes: 65_536 } }],
  ["opencode", { resultLimit: { bytes: 51_200, lines: 2000 } }],
]);

export function traitsOf(client: string): ClientTraits {
  return CLIENTS.get(client) ?? {};
}
