/** What is special to an MCP client, as seen by running it. */
interface ClientTraits {
  /** Given `structuredContent`, it shows its model that in place of the text, which alone has the untrusted marking. */
  needsTextOnly?: boolean;
}

/** By the name that each gives when it connects. */
const CLIENTS = new Map<string, ClientTraits>([
  ["claude-code", { needsTextOnly: true }],
  ["codex-mcp-client", { needsTextOnly: true }],
]);

export function needsTextOnly(client: string): boolean {
  return CLIENTS.get(client)?.needsTextOnly ?? false;
}
